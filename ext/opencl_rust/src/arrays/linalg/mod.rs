//! The factorisations of `Arrays::Linalg`. Ruby has checked the shapes, and given the operands one floating type.

mod device;
pub mod host;

use super::classes::ARRAYS;
use super::object::ArrayArg;
use crate::convert::values::FromRuby;
use crate::ruby::error::{Error, Result};
use crate::runtime::method::Defined;
use host::{from_buffer, from_elements, from_matrix, from_optional, from_reals, run, to_matrix};
use magnus::{ExceptionClass, Module, RModule, Ruby, Symbol, TryConvert, Value};
use opencl_arrays::Array;
use opencl_linalg::{Complex, Elements, Matrix, Triangle, Vectors};

/// From `:none`, `:thin` or `:full`.
impl FromRuby for Vectors {
    fn from_ruby(value: Value, _: &str) -> Result<Self> {
        match &*Symbol::try_convert(value)?.name()? {
            "none" => Ok(Self::None),
            "thin" => Ok(Self::Thin),
            "full" => Ok(Self::Full),
            _ => Err(Error::wrong_type(value, ":none, :thin or :full")),
        }
    }
}

fn exception(ruby: &Ruby, error: opencl_linalg::Error) -> Error {
    use opencl_linalg::Error::*;
    let text = match error {
        OutOfMemory => {
            return Error::new(ruby.exception_no_mem_error(), "failed to allocate memory");
        }
        NotFinite => "the input array has a NaN or infinite entry".into(),
        Singular => "The matrix is singular, and the inverse matrix could not be computed.".into(),
        NotPositiveDefinite(order) => format!(
            "the leading principal minor of order {order} is not positive, and the factorization could not be completed."
        ),
        NoConvergence => "the decomposition did not converge".into(),
        Defective => "the matrix is defective, and its eigenvectors could not be computed".into(),
    };
    let class = ruby
        .get_inner(&ARRAYS)
        .const_get::<_, RModule>("Linalg")
        .and_then(|linalg| linalg.const_get::<_, ExceptionClass>("LapackError"));
    class.map_or_else(Error::from, |class| Error::new(class, text))
}

fn lu(ruby: &Ruby, a: ArrayArg) -> Result<(Array, Array)> {
    if device::takes_square(ruby, &a)? {
        return device::lu(ruby, &a);
    }
    let matrix = to_matrix(ruby, &a)?;
    let (factors, pivots) = run(ruby, matrix.work(), || opencl_linalg::lu(matrix))?;
    let shape = [pivots.len()];
    let pivots: Vec<i32> = pivots.into_iter().map(|row| row as i32 + 1).collect();
    let pivots = from_buffer(ruby, &a, &shape, pivots.into())?;
    Ok((from_matrix(ruby, &a, factors)?, pivots))
}

fn solve(ruby: &Ruby, a: ArrayArg, b: ArrayArg) -> Result<Array> {
    if device::takes_system(ruby, &a, &b)? {
        return device::solve(ruby, &a, &b);
    }
    let matrix = to_matrix(ruby, &a)?;
    let right = to_matrix(ruby, &b)?;
    let work = matrix.work().max(right.work());
    let solution = run(ruby, work, || opencl_linalg::solve(matrix, right))?;
    from_matrix(ruby, &a, solution)
}

fn solve_triangular(
    ruby: &Ruby,
    a: ArrayArg,
    b: ArrayArg,
    lower: bool,
    unit: bool,
) -> Result<Array> {
    if device::takes_system(ruby, &a, &b)? {
        return device::solve_triangular(ruby, &a, &b, lower, unit);
    }
    let matrix = to_matrix(ruby, &a)?;
    let right = to_matrix(ruby, &b)?;
    let work = matrix.rows.saturating_mul(right.rows * right.columns);
    let job = move || opencl_linalg::solve_triangular(matrix, right, Triangle { lower, unit });
    from_matrix(ruby, &a, run(ruby, work, job)?)
}

fn cholesky(ruby: &Ruby, a: ArrayArg) -> Result<Array> {
    if device::takes_square(ruby, &a)? {
        return device::cholesky(ruby, &a);
    }
    let matrix = to_matrix(ruby, &a)?;
    let factor = run(ruby, matrix.work(), || opencl_linalg::cholesky(matrix))?;
    from_matrix(ruby, &a, factor)
}

/// Full factors are as large as the square of the longer side.
fn work_with(matrix: &Matrix, vectors: Vectors) -> usize {
    match vectors {
        Vectors::None | Vectors::Thin => matrix.work(),
        Vectors::Full => {
            (matrix.rows * matrix.columns).saturating_mul(matrix.rows.max(matrix.columns))
        }
    }
}

fn qr(ruby: &Ruby, a: ArrayArg, vectors: Vectors) -> Result<(Option<Array>, Array)> {
    if device::takes_tall(ruby, &a)? {
        return device::qr(ruby, &a, vectors);
    }
    let matrix = to_matrix(ruby, &a)?;
    let work = work_with(&matrix, vectors);
    let (q, r) = run(ruby, work, move || opencl_linalg::qr(matrix, vectors))?;
    Ok((from_optional(ruby, &a, q)?, from_matrix(ruby, &a, r)?))
}

fn qr_reflectors(ruby: &Ruby, a: ArrayArg) -> Result<(Array, Array)> {
    let matrix = to_matrix(ruby, &a)?;
    let (factors, taus) = run(ruby, matrix.work(), || opencl_linalg::qr_reflectors(matrix))?;
    let shape = [taus.len()];
    let taus = if a.array.ty().is_complex() {
        Elements::Complex(taus.into_iter().map(Complex::from).collect())
    } else {
        Elements::Real(taus)
    };
    Ok((
        from_matrix(ruby, &a, factors)?,
        from_elements(ruby, &a, &shape, taus)?,
    ))
}

fn svd(ruby: &Ruby, a: ArrayArg, vectors: Vectors) -> Result<Vec<Option<Array>>> {
    let matrix = to_matrix(ruby, &a)?;
    let work = work_with(&matrix, vectors);
    let svd = run(ruby, work, move || opencl_linalg::svd(matrix, vectors))?;
    let [u, vt] = svd.vectors.map_or([None, None], |pair| pair.map(Some));
    Ok(vec![
        Some(from_reals(ruby, &a, svd.values)?),
        from_optional(ruby, &a, u)?,
        from_optional(ruby, &a, vt)?,
    ])
}

fn eigh(ruby: &Ruby, a: ArrayArg, with_vectors: bool) -> Result<(Array, Option<Array>)> {
    let matrix = to_matrix(ruby, &a)?;
    let work = matrix.work();
    let (values, vectors) = run(ruby, work, move || {
        opencl_linalg::eigh(matrix, with_vectors)
    })?;
    Ok((
        from_reals(ruby, &a, values)?,
        from_optional(ruby, &a, vectors)?,
    ))
}

fn eig(ruby: &Ruby, a: ArrayArg, left: bool, right: bool) -> Result<Vec<Option<Array>>> {
    let matrix = to_matrix(ruby, &a)?;
    let work = matrix.work();
    let eigen = run(ruby, work, move || opencl_linalg::eig(matrix, left, right))?;
    let shape = [eigen.values.len()];
    Ok(vec![
        Some(from_elements(
            ruby,
            &a,
            &shape,
            Elements::Complex(eigen.values),
        )?),
        from_optional(ruby, &a, eigen.left)?,
        from_optional(ruby, &a, eigen.right)?,
    ])
}

pub fn define(ruby: &Ruby) -> Defined {
    functions!(ruby,
        "lu" => lu,
        "solve" => solve,
        "solve_triangular" => solve_triangular,
        "cholesky" => cholesky,
        "qr" => qr,
        "qr_on_device?" => |ruby: &Ruby, a: ArrayArg| device::takes_tall(ruby, &a),
        "qr_reflectors" => qr_reflectors,
        "svd" => svd,
        "eigh" => eigh,
     "eig" => eig,
    )
}
