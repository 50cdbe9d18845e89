//! The reductions: what each starts from, and how it combines two partial results.

use super::Op;
use crate::types::{Number, Type};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reduction {
    Sum,
    /// A sum that keeps its rounding errors, and adds them at the end.
    KahanSum,
    Prod,
    /// A NaN is passed over.
    Min,
    Max,
    /// A NaN is the result.
    MinNan,
    MaxNan,
}

/// In the order of the variants.
const REDUCTIONS: [(Reduction, &str, Op); 7] = [
    (Reduction::Sum, "sum", Op::Add),
    (Reduction::KahanSum, "kahan_sum", Op::Add),
    (Reduction::Prod, "prod", Op::Mul),
    (Reduction::Min, "min", Op::Minimum),
    (Reduction::Max, "max", Op::Maximum),
    (Reduction::MinNan, "min_nan", Op::MinimumNan),
    (Reduction::MaxNan, "max_nan", Op::MaximumNan),
];

impl Reduction {
    pub fn named(name: &str) -> Option<Self> {
        let row = REDUCTIONS.iter().find(|row| row.1 == name)?;
        Some(row.0)
    }

    pub fn name(self) -> &'static str {
        REDUCTIONS[self as usize].1
    }

    /// What combines two partial results.
    pub fn op(self) -> Op {
        REDUCTIONS[self as usize].2
    }

    pub fn supports(self, ty: Type) -> bool {
        match self {
            Self::KahanSum => ty.real().is_float(),
            other => other.op().supports(ty),
        }
    }

    /// The value that changes nothing when it is combined with another.
    pub fn identity(self, ty: Type) -> Number {
        match self {
            Self::Sum | Self::KahanSum => Number::integer(ty, 0),
            Self::Prod => Number::integer(ty, 1),
            Self::Min | Self::Max if ty.is_float() => Number::float(ty, f64::NAN),
            Self::Min | Self::MinNan => Number::limit(ty, true),
            Self::Max | Self::MaxNan => Number::limit(ty, false),
        }
    }
}
