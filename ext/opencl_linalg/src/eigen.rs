//! Eigenvalues and eigenvectors.

use crate::matrix::{
    Scalar, check_finite, clear_lower, normalize, row_major, scratch, view, view_mut, zeros,
};
use crate::threads::with_threads;
use crate::{Complex, Elements, Error, Matrix, Result};
use faer::dyn_stack::MemStack;
use faer::linalg::evd::{
    ComputeEigenvectors, evd_cplx, evd_real, evd_scratch, self_adjoint_evd,
    self_adjoint_evd_scratch,
};
use faer::traits::math_utils::{abs, as_real, conj, mul, mul_real, real};
use faer::{Mat, MatMut, MatRef, Par, unzip, zip};

/// Balancing converges in a few sweeps, except on a nilpotent matrix, which it would shrink for ever.
const MAX_SWEEPS: usize = 32;
/// A row and its column are rescaled if that brings the sum of their norms under this share.
const MIN_GAIN: f64 = 0.95;
/// No row is scaled by more than this in all, nor by less than its reciprocal.
const MAX_SCALE: f64 = 1e100;
/// faer's real solver compares the square of a conjugate pair's distance with ε, so it gets the vectors of a close pair
/// wrong. Under this imaginary part, relative to the largest element, the complex solver takes over.
const MIN_IMAGINARY: f64 = 1e-3;

/// The eigenvalues in rising order, and the eigenvectors as columns. It reads the upper triangle of `a`.
pub fn eigh(mut a: Matrix, vectors: bool) -> Result<(Vec<f64>, Option<Matrix>)> {
    let order = a.rows;
    with_threads(
        a.work(),
        |par| with_elements!(a => hermitian(a, order, vectors, par)),
    )
}

fn hermitian<T: Scalar>(
    a: &mut [T],
    order: usize,
    vectors: bool,
    par: Par,
) -> Result<(Vec<f64>, Option<Matrix>)> {
    clear_lower(a, order);
    check_finite(a)?;
    let scale = normalize(a);
    // faer reads the lower triangle, so it gets the adjoint.
    for element in a.iter_mut() {
        *element = conj(element);
    }
    for element in a.iter_mut().step_by(order + 1) {
        *element = as_real(element);
    }
    let mut values = zeros::<T>(order, 1)?;
    let mut u = square_if::<T>(vectors, order)?;
    let size = self_adjoint_evd_scratch::<T>(order, compute(vectors), par, Default::default());
    self_adjoint_evd(
        view(a, order).transpose(),
        values.col_mut(0).as_diagonal_mut(),
        u.as_mut().map(Mat::as_mut),
        par,
        MemStack::new(&mut scratch(size)?),
        Default::default(),
    )
    .map_err(|_| Error::NoConvergence)?;
    let values = values.col_as_slice(0).iter();
    Ok((
        values.map(|value| real(value) * scale).collect(),
        u.map(|u| row_major(u.as_ref())).transpose()?,
    ))
}

/// The vectors are columns of norm 1. Those of a real matrix are real if all its eigenvalues are.
pub struct Eigen {
    pub values: Vec<Complex>,
    pub left: Option<Matrix>,
    pub right: Option<Matrix>,
}

pub fn eig(mut a: Matrix, left: bool, right: bool) -> Result<Eigen> {
    let order = a.rows;
    let (scales, scale) = with_elements!(a => {
        check_finite(a)?;
        (balance(view_mut(a, order)), normalize(a))
    });
    let (values, [left, right]) = with_threads(a.work(), |par| match &a.elements {
        Elements::Real(a) => eig_real(view(a, order), [left, right], par),
        Elements::Complex(a) => eig_complex(view(a, order), [left, right], par),
    })?;
    let is_real =
        matches!(a.elements, Elements::Real(_)) && values.iter().all(|value| value.im == 0.0);
    let reciprocals: Vec<f64> = scales.iter().map(|scale| scale.recip()).collect();
    let finish = |vectors: Option<Mat<Complex>>, scales: &[f64]| {
        vectors
            .map(|vectors| unbalance(vectors, scales, is_real))
            .transpose()
    };
    Ok(Eigen {
        values: values.iter().map(|value| value * scale).collect(),
        left: finish(left, &reciprocals)?,
        right: finish(right, &scales)?,
    })
}

/// The values, and the left and right vectors.
type Decomposition = (Vec<Complex>, [Option<Mat<Complex>>; 2]);

fn eig_complex(a: MatRef<Complex>, [left, right]: [bool; 2], par: Par) -> Result<Decomposition> {
    let order = a.nrows();
    let size = evd_scratch::<Complex>(
        order,
        compute(left),
        compute(right),
        par,
        Default::default(),
    );
    let mut values = zeros::<Complex>(order, 1)?;
    let mut left = square_if(left, order)?;
    let mut right = square_if(right, order)?;
    evd_cplx(
        a,
        values.col_mut(0).as_diagonal_mut(),
        left.as_mut().map(Mat::as_mut),
        right.as_mut().map(Mat::as_mut),
        par,
        MemStack::new(&mut scratch(size)?),
        Default::default(),
    )
    .map_err(|_| Error::NoConvergence)?;
    Ok((values.col_as_slice(0).to_vec(), [left, right]))
}

fn eig_real(a: MatRef<f64>, [left, right]: [bool; 2], par: Par) -> Result<Decomposition> {
    let order = a.nrows();
    let size = evd_scratch::<f64>(
        order,
        compute(left),
        compute(right),
        par,
        Default::default(),
    );
    let mut real_parts = zeros::<f64>(order, 1)?;
    let mut imaginary_parts = zeros::<f64>(order, 1)?;
    let mut left = square_if(left, order)?;
    let mut right = square_if(right, order)?;
    evd_real(
        a,
        real_parts.col_mut(0).as_diagonal_mut(),
        imaginary_parts.col_mut(0).as_diagonal_mut(),
        left.as_mut().map(Mat::as_mut),
        right.as_mut().map(Mat::as_mut),
        par,
        MemStack::new(&mut scratch(size)?),
        Default::default(),
    )
    .map_err(|_| Error::NoConvergence)?;

    let mut values = Vec::with_capacity(order);
    while values.len() < order {
        let at = (values.len(), 0);
        let value = Complex::new(real_parts[at], imaginary_parts[at].abs());
        values.push(value);
        if value.im != 0.0 {
            values.push(value.conj());
        }
    }
    let is_close = |value: &Complex| value.im > 0.0 && value.im < MIN_IMAGINARY;
    let wanted = [left.is_some(), right.is_some()];
    if wanted.contains(&true) && values.iter().any(is_close) {
        let mut complex = zeros(order, order)?;
        zip!(&mut complex, a).for_each(|unzip!(to, from)| *to = Complex::from(from));
        return eig_complex(complex.as_ref(), wanted, par);
    }
    let unpack = |vectors: Option<Mat<f64>>| {
        vectors
            .map(|vectors| unpack_pairs(&vectors, &values))
            .transpose()
    };
    let vectors = [unpack(left)?, unpack(right)?];
    Ok((values, vectors))
}

/// The two columns of a conjugate pair hold the real and the imaginary parts of its first vector.
fn unpack_pairs(packed: &Mat<f64>, values: &[Complex]) -> Result<Mat<Complex>> {
    let mut vectors = zeros(values.len(), values.len())?;
    for (column, value) in values.iter().enumerate() {
        for (row, element) in vectors.col_as_slice_mut(column).iter_mut().enumerate() {
            *element = if value.im > 0.0 {
                Complex::new(packed[(row, column)], packed[(row, column + 1)])
            } else if value.im < 0.0 {
                Complex::new(packed[(row, column - 1)], -packed[(row, column)])
            } else {
                Complex::new(packed[(row, column)], 0.0)
            };
        }
    }
    Ok(vectors)
}

/// Replaces `a` by `d⁻¹ a d`, whose rows and columns have like norms, and gives the diagonal `d`. LAPACK does this and
/// faer does not; without it the roots of a polynomial with large coefficients lose most of their digits.
fn balance<T: Scalar>(mut a: MatMut<T>) -> Vec<f64> {
    let order = a.nrows();
    let mut scales = vec![1.0; order];
    for _ in 0..MAX_SWEEPS {
        let mut changed = false;
        for (index, scale) in scales.iter_mut().enumerate() {
            let row_norm = a.as_ref().row(index).norm_l2();
            let column_norm = a.as_ref().col(index).norm_l2();
            let factor = ((row_norm.log2() - column_norm.log2()) / 2.0)
                .round()
                .exp2();
            let gains =
                column_norm * factor + row_norm / factor < MIN_GAIN * (column_norm + row_norm);
            if gains && (MAX_SCALE.recip()..MAX_SCALE).contains(&(*scale * factor)) {
                for other in (0..order).filter(|&other| other != index) {
                    a[(other, index)] = mul_real(&a[(other, index)], &factor);
                    a[(index, other)] = mul_real(&a[(index, other)], &factor.recip());
                }
                *scale *= factor;
                changed = true;
            }
        }
        if !changed {
            break;
        }
    }
    scales
}

/// Scales the rows, and then gives each vector norm 1 and a real largest element, as LAPACK does.
fn unbalance(mut vectors: Mat<Complex>, scales: &[f64], is_real: bool) -> Result<Matrix> {
    let order = scales.len();
    for column in 0..order {
        let vector = vectors.col_as_slice_mut(column);
        normalize(vector);
        for (element, scale) in vector.iter_mut().zip(scales) {
            *element *= scale;
        }
        normalize(vector);
        check_finite(vector).map_err(|_| Error::Defective)?;
        let norm = vector.iter().map(Complex::norm_sqr).sum::<f64>().sqrt();
        let largest = (0..order)
            .max_by(|&a, &b| vector[a].norm_sqr().total_cmp(&vector[b].norm_sqr()))
            .expect("no matrix is empty");
        let mut factor = Complex::from(norm.recip());
        if vector[largest].im != 0.0 {
            factor *= vector[largest].conj() / abs(&vector[largest]);
        }
        for element in vector.iter_mut() {
            *element = mul(element, &factor);
        }
        vector[largest].im = 0.0;
    }
    let mut matrix = row_major(vectors.as_ref())?;
    if is_real && let Elements::Complex(elements) = &matrix.elements {
        matrix.elements = Elements::Real(elements.iter().map(|element| element.re).collect());
    }
    Ok(matrix)
}

fn square_if<T: Scalar>(wanted: bool, order: usize) -> Result<Option<Mat<T>>> {
    wanted.then(|| zeros(order, order)).transpose()
}

fn compute(wanted: bool) -> ComputeEigenvectors {
    if wanted {
        ComputeEigenvectors::Yes
    } else {
        ComputeEigenvectors::No
    }
}
