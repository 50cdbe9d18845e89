//! Why a computation has no result.

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Error {
    /// An element that the computation reads is NaN or infinite.
    NotFinite,
    /// A pivot is exactly zero.
    Singular,
    /// The leading minor of this order is not positive.
    NotPositiveDefinite(usize),
    NoConvergence,
    /// An eigenvalue lacks so many eigenvectors that solving for them overflowed.
    Defective,
    OutOfMemory,
}
