//! The factorisations of `Arrays::Linalg`. Ruby has checked the shapes, and given the operands one floating type.

use super::classes::ARRAYS;
use super::object::ArrayArg;
use super::session::with_session;
use crate::convert::values::FromRuby;
use crate::ruby::error::{Error, Result};
use crate::runtime::method::Defined;
use crate::runtime::{compiler, wait};
use magnus::{ExceptionClass, Module, RModule, Ruby, Symbol, TryConvert, Value};
use opencl_arrays::{Array, Type};
use opencl_core::HostMemory;
use opencl_linalg::{Elements, Matrix, Triangle, Vectors};

/// Work of fewer multiplications than this is over before a thread would be worth starting.
const MAX_INLINE_WORK: usize = 1 << 18;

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

/// Runs a job of about `work` multiplications. A long one gets a thread, which goes on if the wait is interrupted.
fn run<T: Send + 'static>(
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

fn to_matrix(ruby: &Ruby, ArrayArg { array, .. }: &ArrayArg) -> Result<Matrix> {
    let [rows, columns] = *array.shape() else {
        return Err(Error::new(ruby.exception_arg_error(), "expected a matrix"));
    };
    let size = rows * columns * array.ty().size();
    let host = HostMemory::owned(vec![0; size]);
    with_session(ruby, |session| array.download(session, host.clone()))?;
    let bytes = host.read(size)?;
    let elements = if array.ty() == Type::SFloat {
        let singles = bytes.as_chunks().0.iter();
        singles
            .map(|single| f32::from_ne_bytes(*single).into())
            .collect()
    } else {
        let doubles = bytes.as_chunks().0.iter();
        doubles.map(|double| f64::from_ne_bytes(*double)).collect()
    };
    Ok(Matrix {
        rows,
        columns,
        elements: Elements::Real(elements),
    })
}

fn from_bytes(
    ruby: &Ruby,
    like: &ArrayArg,
    ty: Type,
    shape: &[usize],
    bytes: Vec<u8>,
) -> Result<Array> {
    with_session(ruby, |session| {
        like.array.operand(session)?;
        Array::from_host(
            session,
            opencl_arrays::host::Buffer::from_bytes(ty, &bytes)?,
            shape,
        )
    })
}

/// An array in the precision and the context of `like`.
fn from_elements(
    ruby: &Ruby,
    like: &ArrayArg,
    shape: &[usize],
    elements: Elements,
) -> Result<Array> {
    let Elements::Real(values) = elements else {
        unreachable!("real matrices have real factors")
    };
    let ty = like.array.ty();
    let values = values.into_iter();
    let bytes = if ty == Type::SFloat {
        values
            .flat_map(|value| (value as f32).to_ne_bytes())
            .collect()
    } else {
        values.flat_map(f64::to_ne_bytes).collect()
    };
    from_bytes(ruby, like, ty, shape, bytes)
}

fn from_matrix(ruby: &Ruby, like: &ArrayArg, matrix: Matrix) -> Result<Array> {
    from_elements(ruby, like, &[matrix.rows, matrix.columns], matrix.elements)
}

fn from_optional(ruby: &Ruby, like: &ArrayArg, matrix: Option<Matrix>) -> Result<Option<Array>> {
    matrix
        .map(|matrix| from_matrix(ruby, like, matrix))
        .transpose()
}

fn from_reals(ruby: &Ruby, like: &ArrayArg, values: Vec<f64>) -> Result<Array> {
    from_elements(ruby, like, &[values.len()], Elements::Real(values))
}

fn lu(ruby: &Ruby, a: ArrayArg) -> Result<(Array, Array)> {
    let matrix = to_matrix(ruby, &a)?;
    let (factors, pivots) = run(ruby, matrix.work(), || opencl_linalg::lu(matrix))?;
    let bytes = pivots
        .iter()
        .flat_map(|&row| (row as i32 + 1).to_ne_bytes());
    let pivots = from_bytes(ruby, &a, Type::Int32, &[pivots.len()], bytes.collect())?;
    Ok((from_matrix(ruby, &a, factors)?, pivots))
}

fn solve(ruby: &Ruby, a: ArrayArg, b: ArrayArg) -> Result<Array> {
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
    let matrix = to_matrix(ruby, &a)?;
    let right = to_matrix(ruby, &b)?;
    let work = matrix.rows.saturating_mul(right.rows * right.columns);
    let job = move || opencl_linalg::solve_triangular(matrix, right, Triangle { lower, unit });
    from_matrix(ruby, &a, run(ruby, work, job)?)
}

fn cholesky(ruby: &Ruby, a: ArrayArg) -> Result<Array> {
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
    let matrix = to_matrix(ruby, &a)?;
    let work = work_with(&matrix, vectors);
    let (q, r) = run(ruby, work, move || opencl_linalg::qr(matrix, vectors))?;
    Ok((from_optional(ruby, &a, q)?, from_matrix(ruby, &a, r)?))
}

fn qr_reflectors(ruby: &Ruby, a: ArrayArg) -> Result<(Array, Array)> {
    let matrix = to_matrix(ruby, &a)?;
    let (factors, taus) = run(ruby, matrix.work(), || opencl_linalg::qr_reflectors(matrix))?;
    Ok((from_matrix(ruby, &a, factors)?, from_reals(ruby, &a, taus)?))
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

pub fn define(ruby: &Ruby) -> Defined {
    functions!(ruby,
        "lu" => lu,
        "solve" => solve,
        "solve_triangular" => solve_triangular,
        "cholesky" => cholesky,
        "qr" => qr,
        "qr_reflectors" => qr_reflectors,
        "svd" => svd,
        "eigh" => eigh,
    )
}
