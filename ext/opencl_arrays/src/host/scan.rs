//! Running sums and products, taken in order.

use super::numeric::Numeric;
use super::{Buffer, CHUNK, Error, Interrupt, Result, allocate};
use crate::ops::Op;
use crate::types::{Type, with_element};
use num_complex::{Complex32, Complex64};

/// The inclusive scan by `Add` or `Mul` along the middle axis. With `skip_nan`, a NaN leaves the total as it is.
pub fn scan(
    op: Op,
    skip_nan: bool,
    buffer: &Buffer,
    [_outer, length, inner]: [usize; 3],
    interrupt: &Interrupt,
) -> Result<Buffer> {
    let scan = Scan {
        buffer,
        length,
        inner,
        skip_nan,
        interrupt,
    };
    match (op, buffer.ty()) {
        // Singles are added up as doubles, so that a large total does not swallow small elements.
        (Op::Add, Type::SFloat) => scan.apply::<f32, _>(f64::plus),
        (Op::Add, Type::SComplex) => scan.apply::<Complex32, _>(Complex64::plus),
        (Op::Add, ty) if ty != Type::Bit => with_element!(ty, T => scan.apply::<T, _>(T::plus)),
        (Op::Mul, ty) if ty != Type::Bit => with_element!(ty, T => scan.apply::<T, _>(T::times)),
        (_, ty) => Err(Error::unsupported(ty, &format!("running {}", op.name()))),
    }
}

struct Scan<'a> {
    buffer: &'a Buffer,
    length: usize,
    inner: usize,
    skip_nan: bool,
    interrupt: &'a Interrupt,
}

impl Scan<'_> {
    /// `T` is the type of the elements, and `S` that of the totals.
    fn apply<T: Numeric, S: Numeric>(&self, combine: impl Fn(S, S) -> S) -> Result<Buffer> {
        let values: &[T] = self.buffer.values();
        let mut results: Vec<T> = allocate(values.len())?;
        if values.is_empty() {
            return Ok(results.into());
        }
        let step = |total: &mut S, value: &T| {
            let value: S = value.convert();
            if self.skip_nan && total.is_nan() {
                *total = value;
            } else if !(self.skip_nan && value.is_nan()) {
                *total = combine(*total, value);
            }
            total.convert::<T>()
        };

        let mut totals: Vec<S> = allocate(self.inner)?;
        for slab in values.chunks(self.length * self.inner) {
            let (first_row, rest) = slab.split_at(self.inner);
            self.interrupt.check()?;
            results.extend_from_slice(first_row);
            totals.clear();
            totals.extend(first_row.iter().map(|value| value.convert::<S>()));
            if let [mut total] = totals[..] {
                for chunk in rest.chunks(CHUNK) {
                    self.interrupt.check()?;
                    results.extend(chunk.iter().map(|value| step(&mut total, value)));
                }
            } else {
                for row in rest.chunks(self.inner) {
                    self.interrupt.check()?;
                    let columns = totals.iter_mut().zip(row);
                    results.extend(columns.map(|(total, value)| step(total, value)));
                }
            }
        }
        Ok(results.into())
    }
}
