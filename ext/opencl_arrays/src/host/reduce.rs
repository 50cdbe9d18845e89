//! Reductions, and the positions of minima and maxima.

use super::cursor::Cursor;
use super::fold::{Fold, Rows};
use super::numeric::{Numeric, Real};
use super::reader::Reader;
use super::{Buffer, Error, Interrupt, Result, Strided, allocate};
use crate::ops::Reduction;
use crate::types::{Element, Number, Type, with_element};
use num_complex::{Complex32, Complex64};
use smallvec::SmallVec;
use std::cmp::Reverse;

type Axes<T> = SmallVec<[T; 4]>;

/// Keeps the first `kept` axes of an operand, which is converted to `ty`, and reduces the rest.
pub fn reduce(
    reduction: Reduction,
    ty: Type,
    shape: &[usize],
    kept: usize,
    operand: Strided,
    interrupt: &Interrupt,
) -> Result<Buffer> {
    if !reduction.supports(ty) {
        return Err(Error::unsupported(ty, reduction.name()));
    }
    let identity = reduction.identity(ty);
    if shape.contains(&0) {
        return Buffer::filled(identity, shape[..kept].iter().product());
    }
    let mut reduced: Axes<usize> = (kept..shape.len()).collect();
    // A product keeps its order, so that it stays in range wherever Numo's running product does.
    if reduction != Reduction::Prod {
        reduced.sort_unstable_by_key(|axis| Reverse(operand.strides[*axis].unsigned_abs()));
    }
    let rows = &mut rows(ty, shape, &reduced, operand, interrupt);
    match reduction {
        Reduction::Sum => with_element!(ty, T => sum::<T>(rows).map(Buffer::from)),
        Reduction::KahanSum => kahan_sum(ty, rows),
        Reduction::Prod => with_element!(ty, T => prod::<T>(rows).map(Buffer::from)),
        Reduction::Min | Reduction::Max | Reduction::MinNan | Reduction::MaxNan => {
            with_element!(ty, T => extremes::<T>(reduction, identity, rows), complex => unreachable!())
        }
    }
}

/// For each result of a minimum or a maximum, the element of `positions` at which it lies; the lowest among equals.
pub fn locate(
    reduction: Reduction,
    shape: &[usize],
    kept: usize,
    operand: Strided,
    positions: Strided,
    interrupt: &Interrupt,
) -> Result<Buffer> {
    let ty = operand.data.ty();
    let size = shape[..kept].iter().product();
    let mut results = Buffer::filled(Number::integer(positions.data.ty(), 0), size)?;
    if shape.contains(&0) {
        return Ok(results);
    }

    // The reduced axes are walked towards greater positions, so that the first of equals is the lowest.
    let mut reduced: Axes<usize> = (kept..shape.len()).collect();
    reduced.sort_unstable_by_key(|axis| Reverse(positions.strides[*axis].unsigned_abs()));
    let mut strides = Axes::from_slice(operand.strides);
    let mut offset = operand.offset;
    let mut lowest = positions.offset;
    for &axis in reduced.iter().filter(|axis| positions.strides[**axis] < 0) {
        let last = shape[axis] as isize - 1;
        offset += last * strides[axis];
        lowest += last * positions.strides[axis];
        strides[axis] = -strides[axis];
    }
    let operand = Strided {
        data: operand.data,
        offset,
        strides: &strides,
    };
    let rows = &mut rows(ty, shape, &reduced, operand, interrupt);
    let steps = with_element!(ty, T => steps_to_extremes::<T>(reduction, reduction.identity(ty), rows)?,
        complex => return Err(Error::unsupported(ty, reduction.name())));

    let mut starts = Cursor::new(&shape[..kept], lowest, positions.strides);
    for (result, mut step) in steps.into_iter().enumerate() {
        interrupt.check()?;
        let mut position = starts.advance(1);
        for &axis in reduced.iter().rev() {
            position += (step % shape[axis]) as isize * positions.strides[axis].abs();
            step /= shape[axis];
        }
        results.set(result, Number::new(Type::Int64, position as i64));
    }
    Ok(results)
}

/// Reads the `reduced` axes in that order. The last kept axes go inside them if they are nearer together in memory.
fn rows<'a>(
    ty: Type,
    shape: &[usize],
    reduced: &[usize],
    operand: Strided<'a>,
    interrupt: &'a Interrupt,
) -> Rows<'a> {
    let kept = shape.len() - reduced.len();
    let spacing = |axis: usize| operand.strides[axis].unsigned_abs();
    let innermost = reduced.iter().rfind(|axis| shape[**axis] > 1);
    let reduced_spacing = innermost.map_or(usize::MAX, |axis| spacing(*axis));
    let stays_outside = |axis: &usize| shape[*axis] > 1 && spacing(*axis) >= reduced_spacing;
    let split = (0..kept).rfind(stays_outside).map_or(0, |axis| axis + 1);

    let order = (0..split).chain(reduced.iter().copied()).chain(split..kept);
    let lengths: Axes<usize> = order.clone().map(|axis| shape[axis]).collect();
    let strides: Axes<isize> = order.map(|axis| operand.strides[axis]).collect();
    Rows {
        reader: Reader::over(ty, operand.data, &lengths, operand.offset, &strides),
        outer: shape[..split].iter().product(),
        length: shape[kept..].iter().product(),
        inner: shape[split..kept].iter().product(),
        interrupt,
    }
}

fn sum<T: Numeric>(rows: &mut Rows) -> Result<Vec<T>> {
    let fold = Fold {
        identity: T::default(),
        step: T::plus,
        merge: Some(T::plus),
    };
    fold.apply(rows)
}

fn prod<T: Numeric>(rows: &mut Rows) -> Result<Vec<T>> {
    let fold = Fold {
        identity: T::from_i64(1),
        step: T::times,
        merge: None,
    };
    fold.apply(rows)
}

/// A sum and its rounding error.
#[derive(Clone, Copy, Default)]
struct Compensated {
    sum: f64,
    error: f64,
}

impl Compensated {
    fn plus(self, value: f64) -> Self {
        let sum = self.sum + value;
        let taken = sum - self.sum;
        let lost = (self.sum - (sum - taken)) + (value - taken);
        let error = self.error + if sum.is_finite() { lost } else { 0.0 };
        Self { sum, error }
    }

    fn total(self) -> f64 {
        self.sum + self.error
    }
}

fn kahan_sum(ty: Type, rows: &mut Rows) -> Result<Buffer> {
    fn typed<T: Element>(rows: &mut Rows) -> Result<Buffer> {
        let fold = Fold {
            identity: [Compensated::default(); 2],
            step: |[re, im]: [Compensated; 2], value: T| {
                let value: Complex64 = value.convert();
                [re.plus(value.re), im.plus(value.im)]
            },
            merge: None,
        };
        let total = |[re, im]: [Compensated; 2]| Complex64::new(re.total(), im.total());
        finish(fold.apply(rows)?, |sums| total(sums).convert::<T>()).map(Buffer::from)
    }
    match ty {
        Type::SFloat => typed::<f32>(rows),
        Type::DFloat => typed::<f64>(rows),
        Type::SComplex => typed::<Complex32>(rows),
        _ => typed::<Complex64>(rows),
    }
}

fn finish<S, R>(states: Vec<S>, result: impl Fn(S) -> R) -> Result<Vec<R>> {
    let mut results = allocate(states.len())?;
    results.extend(states.into_iter().map(result));
    Ok(results)
}

/// Whether `value` takes the place of the `best` so far.
#[inline]
fn beats<T: Real, const GREATEST: bool, const NAN_WINS: bool>(value: T, best: T) -> bool {
    let is_better = if GREATEST { value > best } else { value < best };
    if NAN_WINS {
        is_better | (value.is_nan() & !best.is_nan())
    } else {
        is_better | (best.is_nan() & !value.is_nan())
    }
}

/// Calls `$function::<T, GREATEST, NAN_WINS>`. Integers have no NaN, so they need half of the forms.
macro_rules! by_extreme {
    ($reduction:expr, $function:ident($($argument:expr),+)) => {{
        let has_nan = const { matches!(T::TYPE, Type::SFloat | Type::DFloat) };
        match $reduction {
            Reduction::MinNan if has_nan => $function::<T, false, true>($($argument),+),
            Reduction::MaxNan if has_nan => $function::<T, true, true>($($argument),+),
            Reduction::Min | Reduction::MinNan => $function::<T, false, false>($($argument),+),
            Reduction::Max | Reduction::MaxNan => $function::<T, true, false>($($argument),+),
            other => Err(Error::unsupported(T::TYPE, &format!("{}_index", other.name()))),
        }
    }};
}

fn extremes<T: Real>(reduction: Reduction, identity: Number, rows: &mut Rows) -> Result<Buffer> {
    fn find<T: Real, const GREATEST: bool, const NAN_WINS: bool>(
        identity: T,
        rows: &mut Rows,
    ) -> Result<Vec<T>> {
        // Unlike `beats`, it need not keep the first NaN, and so it is one selection that is quick on vectors.
        let step = |best: T, value: T| {
            let is_better = if GREATEST { value > best } else { value < best };
            let by_nan = if NAN_WINS { value } else { best }.is_nan();
            if is_better | by_nan { value } else { best }
        };
        let fold = Fold {
            identity,
            step,
            merge: Some(step),
        };
        fold.apply(rows)
    }
    let values = by_extreme!(reduction, find(identity.value(), rows))?;
    Ok(Buffer::from_vec(identity.ty, values))
}

#[derive(Clone, Copy)]
struct Search<T> {
    best: T,
    best_step: usize,
    step: usize,
}

/// For each result, the number of elements that come before the first extreme.
fn steps_to_extremes<T: Real>(
    reduction: Reduction,
    identity: Number,
    rows: &mut Rows,
) -> Result<Vec<usize>> {
    fn find<T: Real, const GREATEST: bool, const NAN_WINS: bool>(
        identity: T,
        rows: &mut Rows,
    ) -> Result<Vec<usize>> {
        let fold = Fold {
            identity: Search {
                best: identity,
                best_step: 0,
                step: 0,
            },
            step: |mut search: Search<T>, value| {
                if beats::<T, GREATEST, NAN_WINS>(value, search.best) {
                    search.best = value;
                    search.best_step = search.step;
                }
                search.step = search.step.wrapping_add(1);
                search
            },
            merge: None,
        };
        finish(fold.apply(rows)?, |search| search.best_step)
    }
    by_extreme!(reduction, find(identity.value(), rows))
}
