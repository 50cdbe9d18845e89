//! The Cholesky factorisation.

use crate::matrix::{Scalar, check_finite, clear_lower, scratch, view_mut};
use crate::threads::with_threads;
use crate::{Error, Matrix, Result};
use faer::Par;
use faer::dyn_stack::MemStack;
use faer::linalg::cholesky::llt::factor::{LltError, cholesky_in_place, cholesky_in_place_scratch};
use faer::traits::math_utils::as_real;

/// The upper triangular `u` with `a = uᴴ u`. It reads the upper triangle of `a`.
pub fn cholesky(mut a: Matrix) -> Result<Matrix> {
    let order = a.rows;
    with_threads(a.work(), |par| with_elements!(a => factor(a, order, par)))?;
    Ok(a)
}

fn factor<T: Scalar>(a: &mut [T], order: usize, par: Par) -> Result<()> {
    clear_lower(a, order);
    check_finite(a)?;
    let mut memory = scratch(cholesky_in_place_scratch::<T>(
        order,
        par,
        Default::default(),
    ))?;
    // The lower factor of the transpose is the transpose of the upper factor.
    cholesky_in_place(
        view_mut(a, order).transpose_mut(),
        Default::default(),
        par,
        MemStack::new(&mut memory),
        Default::default(),
    )
    .map_err(|LltError::NonPositivePivot { index }| Error::NotPositiveDefinite(index + 1))?;
    clear_lower(a, order);
    for element in a.iter_mut().step_by(order + 1) {
        *element = as_real(element);
    }
    Ok(())
}
