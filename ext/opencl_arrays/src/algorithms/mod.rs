//! The hand-written kernels, for what is neither element-wise nor a reduction. docs/array-algorithms.md describes them.
//!
//! They work on row-major blocks whose sizes are never zero. The caller has checked the types and the shapes.

mod bincount;
mod fft;
pub mod linalg;
mod median;
mod positions;
mod product;
mod random;
mod scan;
mod sort;
mod template;

pub use bincount::bincount;
pub use fft::fft;
pub use median::median;
pub use positions::positions_where;
pub use product::{Matrices, Product, ProductKernel, ProductPlan};
pub use random::random;
pub use scan::{Combine, scan};
pub use sort::{argsort, sort};

use crate::Type;

/// The type as which kernels read and write elements that they compute with. Overflow of C's signed types is undefined.
fn storage_type(ty: Type) -> Type {
    if ty.is_integer() { ty.unsigned() } else { ty }
}

/// The type of that arithmetic. C would turn a narrower one into `int`.
fn arithmetic_type(ty: Type) -> Type {
    if ty.size() < 4 {
        Type::UInt32
    } else {
        storage_type(ty)
    }
}
