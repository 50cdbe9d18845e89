//! The singular value decomposition.

use crate::matrix::{Scalar, check_finite, copy, normalize, row_major, scratch, view, zeros};
use crate::qr::Qr;
use crate::threads::with_threads;
use crate::{Error, Matrix, Result, Vectors};
use faer::dyn_stack::MemStack;
use faer::linalg::svd::{ComputeSvdVectors, SvdParams, svd_scratch};
use faer::traits::math_utils::{conj, one, real};
use faer::{Mat, MatRef, Par, Spec};

/// A matrix with more rows than this for each column is first reduced to the square of its QR factorisation.
const MAX_DIRECT_RATIO: usize = 2;

pub struct Svd {
    /// In falling order.
    pub values: Vec<f64>,
    /// `u` and `vᴴ`.
    pub vectors: Option<[Matrix; 2]>,
}

pub fn svd(mut a: Matrix, vectors: Vectors) -> Result<Svd> {
    let columns = a.columns;
    with_threads(
        a.work(),
        |par| with_elements!(a => decompose(a, columns, vectors, par)),
    )
}

fn decompose<T: Scalar>(a: &mut [T], columns: usize, vectors: Vectors, par: Par) -> Result<Svd> {
    check_finite(a)?;
    let scale = normalize(a);
    let a = view(a, columns);
    let is_wide = a.nrows() < columns;
    let tall = if is_wide { a.transpose() } else { a };
    let Factors { values, u, mut v } = if tall.nrows() > MAX_DIRECT_RATIO * tall.ncols() {
        Factors::through_qr(tall, vectors, par)?
    } else {
        Factors::direct(tall, vectors, par)?
    };
    let values = values.iter().map(|value| value * scale).collect();
    if vectors == Vectors::None {
        return Ok(Svd {
            values,
            vectors: None,
        });
    }
    for column in 0..v.ncols() {
        for element in v.col_as_slice_mut(column) {
            *element = conj(element);
        }
    }
    let (left, right) = if is_wide { (v, u) } else { (u, v) };
    Ok(Svd {
        values,
        vectors: Some([row_major(left.as_ref())?, row_major(right.transpose())?]),
    })
}

/// Of a matrix that is not wide. Vectors that are not wanted have no columns.
struct Factors<T> {
    values: Vec<f64>,
    u: Mat<T>,
    v: Mat<T>,
}

fn count(vectors: Vectors, rows: usize, columns: usize) -> usize {
    match vectors {
        Vectors::None => 0,
        Vectors::Thin => columns,
        Vectors::Full => rows,
    }
}

impl<T: Scalar> Factors<T> {
    fn direct(a: MatRef<T>, vectors: Vectors, par: Par) -> Result<Self> {
        let (rows, columns) = a.shape();
        let wanted = match vectors {
            Vectors::None => ComputeSvdVectors::No,
            Vectors::Thin => ComputeSvdVectors::Thin,
            Vectors::Full => ComputeSvdVectors::Full,
        };
        // faer's own reduction by QR loses small singular values; see `Qr::new`.
        let mut params = Spec::<SvdParams, T>::default();
        params.qr_ratio_threshold = f64::INFINITY;
        let mut values = zeros::<T>(columns, 1)?;
        let mut u = zeros(rows, count(vectors, rows, columns))?;
        let mut v = zeros(columns, count(vectors, columns, columns))?;
        let mut memory = scratch(svd_scratch::<T>(rows, columns, wanted, wanted, par, params))?;
        faer::linalg::svd::svd(
            a,
            values.col_mut(0).as_diagonal_mut(),
            (vectors != Vectors::None).then_some(u.as_mut()),
            (vectors != Vectors::None).then_some(v.as_mut()),
            par,
            MemStack::new(&mut memory),
            params,
        )
        .map_err(|_| Error::NoConvergence)?;
        let values = values.col_as_slice(0).iter().map(real).collect();
        Ok(Self { values, u, v })
    }

    fn through_qr(a: MatRef<T>, vectors: Vectors, par: Par) -> Result<Self> {
        let (rows, columns) = a.shape();
        let mut u = zeros(rows, count(vectors, rows, columns))?;
        let qr = Qr::new(a, par)?;
        let square = Self::direct(qr.r(columns)?.as_ref(), vectors, par)?;
        if vectors != Vectors::None {
            copy(u.submatrix_mut(0, 0, columns, columns), square.u.as_ref());
            for index in columns..u.ncols() {
                u[(index, index)] = one();
            }
            qr.multiply(u.as_mut(), par)?;
        }
        Ok(Self { u, ..square })
    }
}
