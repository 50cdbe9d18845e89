//! Factorisations in doubles with faer, and Fourier transforms with RustFFT, on the host. It knows neither Ruby nor
//! OpenCL.
//!
//! No public function is generic, so that faer's code, which is slow to compile, is compiled in this crate alone. The
//! callers check shapes; one that does not fit is a panic.

#![forbid(unsafe_code)]

mod error;
#[macro_use]
mod matrix;
mod threads;

mod triangular;

mod cholesky;
mod eigen;
mod fft;
mod lu;
mod qr;
mod svd;

pub use cholesky::cholesky;
pub use eigen::{Eigen, eig, eigh};
pub use error::{Error, Result};
pub use fft::{fft_doubles, fft_singles};
pub use lu::{lu, solve};
pub use matrix::{Complex, Elements, Matrix};
pub use qr::{qr, qr_reflectors};
pub use svd::{Svd, svd};
pub use triangular::{Triangle, solve_triangular};

/// Which columns of a unitary factor are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Vectors {
    None,
    /// As many as the shorter side of the matrix has.
    Thin,
    Full,
}
