//! The reductions: what each starts from, and how it combines two partial results.

use crate::error::{Error, Kind, Result};
use crate::operations::Op;
use crate::types::{Number, Type};

#[derive(Clone, Hash)]
pub enum Combine {
    Op(Op),
    /// Keeps the value that wins the comparison, with its position; the first of equals. NaN wins or loses against all.
    Locate {
        comparison: &'static str,
        nan_wins: bool,
    },
    /// Adds, and keeps the rounding errors beside the sum.
    Compensated,
}

pub struct Reducer {
    pub combine: Combine,
    /// Combining with it changes nothing.
    pub identity: Number,
}

enum Identity {
    Number(i128),
    Greatest,
    Least,
}

/// A reduction's name, its element-wise operation, its identity, and whether it skips NaN.
const REDUCERS: [(&str, &str, Identity, bool); 6] = [
    ("sum", "+", Identity::Number(0), false),
    ("prod", "*", Identity::Number(1), false),
    ("min", "minimum", Identity::Greatest, true),
    ("max", "maximum", Identity::Least, true),
    ("min_nan", "minimum_nan", Identity::Greatest, false),
    ("max_nan", "maximum_nan", Identity::Least, false),
];

impl Reducer {
    pub fn named(name: &str, ty: Type) -> Result<Self> {
        if name == "kahan_sum" && ty.is_float() {
            return Ok(Self {
                combine: Combine::Compensated,
                identity: Number::integer(ty, 0),
            });
        }
        let missing = || Error::new(Kind::Type, format!("{ty:?} has no reduction {name}"));
        let (_, operation, identity, skips_nan) = REDUCERS
            .iter()
            .find(|row| row.0 == name)
            .ok_or_else(missing)?;
        let op = Op::named(operation)?;
        op.code(ty).ok_or_else(missing)?;
        let identity = match identity {
            _ if *skips_nan && ty.is_float() => Number::float(ty, f64::NAN),
            Identity::Number(value) => Number::integer(ty, *value),
            Identity::Greatest => Number::limit(ty, true),
            Identity::Least => Number::limit(ty, false),
        };
        Ok(Self {
            combine: Combine::Op(op),
            identity,
        })
    }

    /// The reduction that finds where the one of that name, a minimum or a maximum, has its result.
    pub fn locating(name: &str, ty: Type) -> Result<Self> {
        let comparison = if name.starts_with("min") { "<" } else { ">" };
        let combine = Combine::Locate {
            comparison,
            nan_wins: name.ends_with("_nan"),
        };
        Ok(Self {
            combine,
            ..Self::named(name, ty)?
        })
    }
}
