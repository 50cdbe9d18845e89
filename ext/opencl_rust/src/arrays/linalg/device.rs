//! The factorisations that run on a GPU, and the rule for when they do.

use super::exception;
use crate::arrays::object::ArrayArg;
use crate::arrays::session::with_session;
use crate::ruby::error::Result;
use magnus::Ruby;
use opencl_arrays::algorithms::linalg::{Failure, Matrix, Solver};
use opencl_arrays::{Array, Place, Session, Type};
use opencl_linalg::{Error, Vectors};

/// How many multiplications count as one element towards the host limit. A factorisation takes hundreds of launches, so
/// by default the device starts at order 512.
const MULTIPLICATIONS_PER_ELEMENT: usize = 1 << 12;
/// A matrix with fewer rows than this for each column is not worth reducing to a square.
const MIN_TALL_RATIO: usize = 2;

/// Whether a GPU should do that many multiplications. It does not count where the operands are: moving them is quick
/// beside a factorisation.
fn takes(ruby: &Ruby, a: &ArrayArg, multiplications: usize) -> Result<bool> {
    let ty = a.array.ty();
    if ty.is_complex() {
        return Ok(false);
    }
    with_session(ruby, |session| {
        // Reading an array brings the session into its context.
        a.array.operand(session)?;
        let work = multiplications / MULTIPLICATIONS_PER_ELEMENT;
        let place = session.place(work, || true, ty.needs_doubles())?;
        Ok(place == Place::Device && !session.stream()?.limits().is_cpu)
    })
}

pub fn takes_square(ruby: &Ruby, a: &ArrayArg) -> Result<bool> {
    match *a.array.shape() {
        [rows, columns] if rows == columns => takes(ruby, a, rows.saturating_pow(3)),
        _ => Ok(false),
    }
}

pub fn takes_system(ruby: &Ruby, a: &ArrayArg, b: &ArrayArg) -> Result<bool> {
    match (a.array.shape(), b.array.shape()) {
        (&[order, _], &[_, sides]) => {
            takes(ruby, a, (order * order).saturating_mul(order.max(sides)))
        }
        _ => Ok(false),
    }
}

pub fn takes_tall(ruby: &Ruby, a: &ArrayArg) -> Result<bool> {
    match *a.array.shape() {
        [rows, columns] if rows >= MIN_TALL_RATIO * columns => {
            takes(ruby, a, (rows * columns).saturating_mul(columns))
        }
        _ => Ok(false),
    }
}

/// Runs `work` on the operands, and waits to see whether it failed.
fn run<T>(
    ruby: &Ruby,
    arrays: &[&ArrayArg],
    work: impl Fn(&Session, &Solver, &[Matrix]) -> opencl_arrays::Result<T>,
) -> Result<T> {
    let ty = arrays[0].array.ty();
    let (result, failure) = with_session(ruby, |session| {
        let mut matrices = Vec::new();
        for ArrayArg { array, .. } in arrays {
            let block = session.contiguous(&array.operand(session)?, ty)?;
            matrices.push(Matrix::row_major(block, array.shape()[0], array.shape()[1]));
        }
        let stream = session.stream()?;
        stream.retrying(|| {
            let solver = Solver::new(stream, ty)?;
            let result = work(session, &solver, &matrices)?;
            Ok((result, solver.failure()?))
        })
    })?;
    let error = match failure {
        None => return Ok(result),
        Some(Failure::NotFinite) => Error::NotFinite,
        Some(Failure::Singular) => Error::Singular,
        Some(Failure::NotPositiveDefinite(order)) => Error::NotPositiveDefinite(order),
    };
    Err(exception(ruby, error))
}

/// A result in the type of `like`.
fn to_array(session: &Session, like: &ArrayArg, matrix: Matrix) -> opencl_arrays::Result<Array> {
    let ty = like.array.ty();
    let operand = session.device_operand(matrix.block, ty, &[matrix.rows, matrix.columns])?;
    Array::new(session, &operand, ty)
}

pub fn lu(ruby: &Ruby, a: &ArrayArg) -> Result<(Array, Array)> {
    run(ruby, &[a], |session, solver, matrices| {
        let (factors, pivots) = solver.lu(&matrices[0])?;
        let pivots = session.device_operand(pivots, Type::Int32, &[factors.rows])?;
        let pivots = Array::new(session, &pivots, Type::Int32)?;
        Ok((to_array(session, a, factors)?, pivots))
    })
}

pub fn solve(ruby: &Ruby, a: &ArrayArg, b: &ArrayArg) -> Result<Array> {
    run(ruby, &[a, b], |session, solver, matrices| {
        to_array(session, a, solver.solve(&matrices[0], &matrices[1])?)
    })
}

pub fn solve_triangular(
    ruby: &Ruby,
    a: &ArrayArg,
    b: &ArrayArg,
    lower: bool,
    unit: bool,
) -> Result<Array> {
    run(ruby, &[a, b], |session, solver, matrices| {
        let solution = solver.solve_triangular(&matrices[0], &matrices[1], lower, unit)?;
        to_array(session, a, solution)
    })
}

pub fn cholesky(ruby: &Ruby, a: &ArrayArg) -> Result<Array> {
    run(ruby, &[a], |session, solver, matrices| {
        to_array(session, a, solver.cholesky(&matrices[0])?)
    })
}

pub fn qr(ruby: &Ruby, a: &ArrayArg, vectors: Vectors) -> Result<(Option<Array>, Array)> {
    run(ruby, &[a], |session, solver, matrices| {
        let matrix = &matrices[0];
        let q_columns = match vectors {
            Vectors::None => 0,
            Vectors::Thin => matrix.columns,
            Vectors::Full => matrix.rows,
        };
        let (q, r) = solver.qr(matrix, q_columns)?;
        let q = q.map(|q| to_array(session, a, q)).transpose()?;
        Ok((q, to_array(session, a, r)?))
    })
}
