//! Running sums and products.

use super::numeric::Numeric;
use super::{Buffer, CHUNK, Error, Interrupt, Result, allocate};
use crate::ops::Op;
use crate::types::{Type, with_element};

/// The steps of a sum that are added up apart from those before them, so that a large total does not swallow small
/// elements.
const BLOCK: usize = 4096;

/// The inclusive scan by `Add` or `Mul` along the middle axis. With `skip_nan`, a NaN leaves the total as it is.
pub fn scan(
    op: Op,
    skip_nan: bool,
    buffer: &Buffer,
    [_outer, length, inner]: [usize; 3],
    interrupt: &Interrupt,
) -> Result<Buffer> {
    let ty = buffer.ty();
    if ty == Type::Bit || !matches!(op, Op::Add | Op::Mul) {
        return Err(Error::unsupported(ty, &format!("running {}", op.name())));
    }
    let scan = Scan {
        length,
        inner,
        // A product is taken in order, so that it stays in range wherever Numo's does.
        block: if op == Op::Add { BLOCK } else { length },
        interrupt,
    };
    with_element!(ty, T => match (op, skip_nan && !ty.is_integer()) {
        (Op::Add, false) => scan.apply(buffer.values(), T::plus),
        (Op::Add, true) => scan.apply(buffer.values(), skipping_nan(T::plus)),
        (_, false) => scan.apply(buffer.values(), T::times),
        (_, true) => scan.apply(buffer.values(), skipping_nan(T::times)),
    })
}

fn skipping_nan<T: Numeric>(combine: fn(T, T) -> T) -> impl Fn(T, T) -> T {
    move |total, value| match (total.is_nan(), value.is_nan()) {
        (true, _) => value,
        (false, true) => total,
        (false, false) => combine(total, value),
    }
}

struct Scan<'a> {
    length: usize,
    inner: usize,
    block: usize,
    interrupt: &'a Interrupt,
}

impl Scan<'_> {
    fn apply<T: Numeric>(&self, values: &[T], combine: impl Fn(T, T) -> T) -> Result<Buffer> {
        let mut results = allocate(values.len())?;
        if values.is_empty() {
            return Ok(results.into());
        }
        for slab in values.chunks(self.length * self.inner) {
            for (index, block) in slab.chunks(self.block * self.inner).enumerate() {
                let start = results.len();
                self.append_block(block, &combine, &mut results)?;
                if index > 0 {
                    let (before, block) = results.split_at_mut(start);
                    self.add_carries(&before[start - self.inner..], block, &combine)?;
                }
            }
        }
        Ok(results.into())
    }

    fn append_block<T: Numeric>(
        &self,
        block: &[T],
        combine: impl Fn(T, T) -> T,
        results: &mut Vec<T>,
    ) -> Result<()> {
        let (first_row, rest) = block.split_at(self.inner);
        results.extend_from_slice(first_row);
        self.interrupt.check()?;
        for chunk in rest.chunks(CHUNK) {
            self.interrupt.check()?;
            let start = results.len();
            if self.inner == 1 {
                let mut total = results[start - 1];
                results.extend(chunk.iter().map(|value| {
                    total = combine(total, *value);
                    total
                }));
            } else {
                results.extend_from_slice(chunk);
                for position in start..results.len() {
                    results[position] = combine(results[position - self.inner], results[position]);
                }
            }
        }
        Ok(())
    }

    fn add_carries<T: Numeric>(
        &self,
        carries: &[T],
        block: &mut [T],
        combine: impl Fn(T, T) -> T,
    ) -> Result<()> {
        if let [carry] = carries {
            for total in block {
                *total = combine(*carry, *total);
            }
            return Ok(());
        }
        for row in block.chunks_mut(self.inner) {
            self.interrupt.check()?;
            for (total, carry) in row.iter_mut().zip(carries) {
                *total = combine(*carry, *total);
            }
        }
        Ok(())
    }
}
