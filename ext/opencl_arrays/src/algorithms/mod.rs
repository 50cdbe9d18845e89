//! The algorithms that are neither element-wise nor reductions. Each evaluates its operands, and launches at the call.

mod bincount;
mod kernels;
mod median;
mod positions;
mod product;
mod random;
mod scan;
mod sort;

pub use bincount::bincount;
pub use median::median;
pub use positions::positions_where;
pub use product::product;
pub use random::{Distribution, random};
pub use scan::{Combine, scan};
pub use sort::{argsort, sort};

use crate::{Error, Kind, Operand, Result, Type};

/// The type as which kernels read and write elements that they compute with. Overflow of C's signed types is undefined.
fn storage(ty: Type) -> Type {
    if ty.is_float() { ty } else { ty.unsigned() }
}

/// The type of that arithmetic. C would turn a narrower one into `int`.
fn wrapping(ty: Type) -> Type {
    if ty.size() < 4 {
        Type::UInt32
    } else {
        storage(ty)
    }
}

/// The length of the last axis, and the other axes.
fn split_last_axis(operand: &Operand) -> Result<(usize, &[usize])> {
    let (length, others) = operand
        .shape()
        .split_last()
        .ok_or_else(|| Error::new(Kind::Dimension, "the array has no axis"))?;
    Ok((*length, others))
}

fn refuse_bits(ty: Type, purpose: &str) -> Result<()> {
    if ty == Type::Bit {
        return Err(Error::new(
            Kind::Type,
            format!("{purpose} needs numbers, not bits"),
        ));
    }
    Ok(())
}
