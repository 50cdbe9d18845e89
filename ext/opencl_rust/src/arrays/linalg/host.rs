//! Taking arrays to `opencl_linalg` as doubles, running it, and bringing its results back.

use super::exception;
use crate::arrays::object::ArrayArg;
use crate::arrays::session::with_session;
use crate::ruby::error::{Error, Result};
use crate::runtime::{compiler, wait};
use magnus::Ruby;
use num_complex::Complex32;
use opencl_arrays::host::Buffer;
use opencl_arrays::types::Element;
use opencl_arrays::{Array, Type};
use opencl_linalg::{Complex, Elements, Matrix};
use std::sync::Arc;

/// Work of fewer multiplications than this is over before a thread would be worth starting.
const MAX_INLINE_WORK: usize = 1 << 18;

/// Runs a job of about `work` multiplications. A long one gets a thread, which goes on if the wait is interrupted.
pub fn run<T: Send + 'static>(
    ruby: &Ruby,
    work: usize,
    job: impl FnOnce() -> opencl_linalg::Result<T> + Send + 'static,
) -> Result<T> {
    let outcome = if work <= MAX_INLINE_WORK {
        job()
    } else {
        let thread = compiler::with_large_stack(ruby, move || Ok(job()))?;
        wait::until(ruby, || thread.is_finished())?;
        compiler::join(thread)?
    };
    outcome.map_err(|error| exception(ruby, error))
}

fn converted<T: Copy, U>(ruby: &Ruby, values: &[T], convert: impl Fn(T) -> U) -> Result<Vec<U>> {
    let mut results = Vec::new();
    results
        .try_reserve_exact(values.len())
        .map_err(|_| exception(ruby, opencl_linalg::Error::OutOfMemory))?;
    results.extend(values.iter().copied().map(convert));
    Ok(results)
}

/// The elements in row-major order, which must have that Rust type. They are copied only if the array has them too.
pub fn to_vec<T: Element>(ruby: &Ruby, array: &ArrayArg) -> Result<Vec<T>> {
    with_session(ruby, |session| {
        let buffer = Arc::try_unwrap(array.array.to_host(session)?);
        Ok(buffer.or_else(|shared| shared.try_clone())?.into_vec())
    })
}

fn to_elements(ruby: &Ruby, array: &ArrayArg) -> Result<Elements> {
    let widen = |value: Complex32| Complex::new(value.re.into(), value.im.into());
    Ok(match array.array.ty() {
        Type::SFloat => Elements::Real(converted(ruby, &to_vec::<f32>(ruby, array)?, f64::from)?),
        Type::DFloat => Elements::Real(to_vec(ruby, array)?),
        Type::SComplex => Elements::Complex(converted(ruby, &to_vec(ruby, array)?, widen)?),
        Type::DComplex => Elements::Complex(to_vec(ruby, array)?),
        _ => {
            return Err(Error::wrong_type(
                array.value,
                "an array of a floating type",
            ));
        }
    })
}

pub fn to_matrix(ruby: &Ruby, array: &ArrayArg) -> Result<Matrix> {
    let [rows, columns] = *array.array.shape() else {
        return Err(Error::wrong_type(array.value, "a matrix"));
    };
    Ok(Matrix {
        rows,
        columns,
        elements: to_elements(ruby, array)?,
    })
}

/// An array in the context of `like`.
pub fn from_buffer(ruby: &Ruby, like: &ArrayArg, shape: &[usize], buffer: Buffer) -> Result<Array> {
    with_session(ruby, |session| {
        // Reading an array brings the session into its context.
        like.array.operand(session)?;
        Array::from_host(session, buffer, shape)
    })
}

/// An array in the precision and the context of `like`.
pub fn from_elements(
    ruby: &Ruby,
    like: &ArrayArg,
    shape: &[usize],
    elements: Elements,
) -> Result<Array> {
    let is_single = like.array.ty().real() == Type::SFloat;
    let narrow = |value: Complex| Complex32::new(value.re as f32, value.im as f32);
    let buffer = match elements {
        Elements::Real(values) if is_single => {
            converted(ruby, &values, |value| value as f32)?.into()
        }
        Elements::Complex(values) if is_single => converted(ruby, &values, narrow)?.into(),
        Elements::Real(values) => values.into(),
        Elements::Complex(values) => values.into(),
    };
    from_buffer(ruby, like, shape, buffer)
}

pub fn from_matrix(ruby: &Ruby, like: &ArrayArg, matrix: Matrix) -> Result<Array> {
    from_elements(ruby, like, &[matrix.rows, matrix.columns], matrix.elements)
}

pub fn from_optional(
    ruby: &Ruby,
    like: &ArrayArg,
    matrix: Option<Matrix>,
) -> Result<Option<Array>> {
    matrix
        .map(|matrix| from_matrix(ruby, like, matrix))
        .transpose()
}

pub fn from_reals(ruby: &Ruby, like: &ArrayArg, values: Vec<f64>) -> Result<Array> {
    from_elements(ruby, like, &[values.len()], Elements::Real(values))
}
