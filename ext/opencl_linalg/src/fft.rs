//! Discrete Fourier transforms of any length.

use crate::Result;
use crate::matrix::filled;
use crate::threads::with_threads;
use faer::Par;
use rayon::prelude::{ParallelIterator, ParallelSliceMut};
use rustfft::num_complex::Complex;
use rustfft::num_traits::Zero;
use rustfft::{Fft, FftDirection, FftNum, FftPlannerScalar};
use std::sync::{Arc, Mutex};

/// Planning takes as long as transforming, so the latest plans are kept.
const MAX_PLANS: usize = 8;
/// Elements that are not neighbours are gathered for this many transforms at once, to use whole cache lines.
const GATHERED: usize = 8;
/// An element takes about as long as this many of a factorisation's multiplications.
const WORK_PER_ELEMENT: usize = 256;

/// The most recently used last. Nobody waits for the lock, which a fork may have left taken.
type Plans<T> = Mutex<Vec<Arc<dyn Fft<T>>>>;

/// Transforms a row-major array along some axes, in place. The inverse divides by their lengths.
pub fn fft_doubles(
    elements: &mut [Complex<f64>],
    shape: &[usize],
    axes: &[usize],
    inverse: bool,
) -> Result<()> {
    static PLANS: Plans<f64> = Mutex::new(Vec::new());
    fft(&PLANS, elements, shape, axes, inverse)
}

/// As [`fft_doubles`]. Converting singles would take longer than transforming them.
pub fn fft_singles(
    elements: &mut [Complex<f32>],
    shape: &[usize],
    axes: &[usize],
    inverse: bool,
) -> Result<()> {
    static PLANS: Plans<f32> = Mutex::new(Vec::new());
    fft(&PLANS, elements, shape, axes, inverse)
}

fn fft<T: FftNum>(
    plans: &Plans<T>,
    elements: &mut [Complex<T>],
    shape: &[usize],
    axes: &[usize],
    inverse: bool,
) -> Result<()> {
    with_threads(elements.len() * WORK_PER_ELEMENT, |par| {
        for &axis in axes {
            let plan = plan(plans, shape[axis], inverse);
            let stride: usize = shape[axis + 1..].iter().product();
            let outer: usize = shape[..axis].iter().product();
            if par == Par::Seq {
                along_axis(&*plan, elements, stride)?;
            } else {
                let share = outer.div_ceil(par.degree()) * plan.len() * stride;
                let shares = elements.par_chunks_mut(share);
                shares.try_for_each(|share| along_axis(&*plan, share, stride))?;
            }
        }
        Ok(())
    })
}

fn along_axis<T: FftNum>(
    plan: &dyn Fft<T>,
    elements: &mut [Complex<T>],
    stride: usize,
) -> Result<()> {
    let length = plan.len();
    let divisor = T::from_usize(length).expect("a float holds any length");
    let mut scratch = filled(plan.get_inplace_scratch_len(), Complex::zero())?;
    let mut transform = |rows: &mut [Complex<T>]| {
        plan.process_with_scratch(rows, &mut scratch);
        if plan.fft_direction() == FftDirection::Inverse {
            for element in rows {
                *element = *element / divisor;
            }
        }
    };
    if stride == 1 {
        transform(elements);
        return Ok(());
    }

    let mut rows = filled(GATHERED.min(stride) * length, Complex::zero())?;
    for matrix in elements.chunks_mut(length * stride) {
        for first in (0..stride).step_by(GATHERED) {
            let count = GATHERED.min(stride - first);
            for (index, line) in matrix.chunks(stride).enumerate() {
                for (row, element) in line[first..first + count].iter().enumerate() {
                    rows[row * length + index] = *element;
                }
            }
            transform(&mut rows[..count * length]);
            for (index, line) in matrix.chunks_mut(stride).enumerate() {
                for (row, element) in line[first..first + count].iter_mut().enumerate() {
                    *element = rows[row * length + index];
                }
            }
        }
    }
    Ok(())
}

fn plan<T: FftNum>(plans: &Plans<T>, length: usize, inverse: bool) -> Arc<dyn Fft<T>> {
    let direction = if inverse {
        FftDirection::Inverse
    } else {
        FftDirection::Forward
    };
    let known = plans.try_lock().ok().and_then(|mut plans| {
        let index = plans
            .iter()
            .position(|plan| plan.len() == length && plan.fft_direction() == direction)?;
        Some(plans.remove(index))
    });
    let plan = known.unwrap_or_else(|| FftPlannerScalar::new().plan_fft(length, direction));
    if let Ok(mut plans) = plans.try_lock() {
        if plans.len() == MAX_PLANS {
            plans.remove(0);
        }
        plans.push(plan.clone());
    }
    plan
}
