//! Discrete Fourier transforms of any length.

use crate::matrix::filled;
use crate::{Complex, Result};
use rustfft::{Fft, FftDirection, FftPlannerScalar};
use std::sync::{Arc, Mutex};

/// Planning takes as long as transforming, so the latest plans are kept.
const MAX_PLANS: usize = 8;
/// Elements that are not neighbours are gathered for this many transforms at once, to use whole cache lines.
const GATHERED: usize = 8;

/// The most recently used last. Nobody waits for the lock, which a fork may have left taken.
static PLANS: Mutex<Vec<Arc<dyn Fft<f64>>>> = Mutex::new(Vec::new());

/// Transforms a row-major array along one axis, in place. The inverse divides by the length.
pub fn fft(elements: &mut [Complex], shape: &[usize], axis: usize, inverse: bool) -> Result<()> {
    let length = shape[axis];
    let stride: usize = shape[axis + 1..].iter().product();
    let plan = plan(length, inverse);
    let mut scratch = filled(plan.get_inplace_scratch_len(), Complex::ZERO)?;
    let mut transform = |rows: &mut [Complex]| {
        plan.process_with_scratch(rows, &mut scratch);
        if inverse {
            for element in rows {
                *element /= length as f64;
            }
        }
    };
    if stride == 1 {
        transform(elements);
        return Ok(());
    }

    let mut rows = filled(GATHERED.min(stride) * length, Complex::ZERO)?;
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

fn plan(length: usize, inverse: bool) -> Arc<dyn Fft<f64>> {
    let direction = if inverse {
        FftDirection::Inverse
    } else {
        FftDirection::Forward
    };
    let known = PLANS.try_lock().ok().and_then(|mut plans| {
        let index = plans
            .iter()
            .position(|plan| plan.len() == length && plan.fft_direction() == direction)?;
        Some(plans.remove(index))
    });
    let plan = known.unwrap_or_else(|| FftPlannerScalar::new().plan_fft(length, direction));
    if let Ok(mut plans) = PLANS.try_lock() {
        if plans.len() == MAX_PLANS {
            plans.remove(0);
        }
        plans.push(plan.clone());
    }
    plan
}
