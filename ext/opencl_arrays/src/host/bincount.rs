//! Counts of the values in each row of a buffer.

use super::reader::Reader;
use super::{Buffer, Data, Error, Interrupt, Result, Strided, chunk_lengths, map, zeros};
use crate::error::Kind;
use crate::ops::Op;
use crate::types::{Number, Type};

/// How often each of `0..bins` occurs in each row of `length`, or the sum of its `weights`, of which there is one for
/// each value. Other values are not counted. A `length` of zero stands for one empty row.
pub fn bincount(
    values: &Buffer,
    weights: Option<&Buffer>,
    length: usize,
    bins: usize,
    interrupt: &Interrupt,
) -> Result<Buffer> {
    let has_integers = values.ty().is_integer() || values.ty() == Type::Bit;
    if !has_integers || weights.is_some_and(|weights| !weights.ty().is_float()) {
        let text = "bincount needs integer values and floating-point weights";
        return Err(Error::Refusal(Kind::Type, text.into()));
    }
    let ty = match weights {
        Some(weights) => weights.ty(),
        None if u32::try_from(length).is_ok() => Type::UInt32,
        None => Type::UInt64,
    };
    let rows = values.len().checked_div(length).unwrap_or(1);
    let mut indexes = Reader::whole(Type::UInt64, values);
    let one = Data::Number(Number::float(Type::DFloat, 1.0));
    let weights = weights.map_or(one, Data::Buffer);
    let mut weights = Reader::over(Type::DFloat, weights, &[values.len()], 0, &[1]);

    // Doubles count exactly, and keep the error of a sum of singles small.
    let mut sums = zeros::<f64>(rows.saturating_mul(bins))?;
    for row in sums.chunks_mut(bins.max(1)) {
        for count in chunk_lengths(length) {
            interrupt.check()?;
            let weights = weights.read::<f64>(count);
            for (index, weight) in indexes.read::<u64>(count).iter().zip(weights) {
                if let Some(sum) = row.get_mut(*index as usize) {
                    *sum += weight;
                }
            }
        }
    }
    let sums = Buffer::from(sums);
    let operand = Strided {
        data: Data::Buffer(&sums),
        offset: 0,
        strides: &[1],
    };
    map(Op::Copy, ty, &[sums.len()], &[operand], interrupt)
}
