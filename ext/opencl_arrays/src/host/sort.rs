//! Sorts and medians of the rows of a buffer. Elements of every type are sorted as integer keys.

use super::numeric::Real;
use super::{Buffer, Error, Interrupt, Result, allocate};
use crate::error::Kind;
use crate::types::{Element, Type, with_element};

/// The standard library's sort cannot be interrupted, so it gets no more than this, and the pieces are merged.
const PIECE: usize = 1 << 17;

/// Each row in ascending order, with NaN last.
pub fn sort(buffer: &Buffer, length: usize, interrupt: &Interrupt) -> Result<Buffer> {
    let ty = buffer.ty();
    with_element!(ty, T => {
        let mut results = allocate(buffer.len())?;
        let key = |_, value: T| value.sort_key();
        for_each_sorted_row(buffer.values(), length, key, interrupt, |keys| {
            results.extend(keys.iter().map(|key| T::from_sort_key(*key)));
        })?;
        Ok(Buffer::from_vec(ty, results))
    }, complex => Err(Error::unsupported(ty, "sort")))
}

/// The positions within each row that sort it. Equal elements keep their order, as do both zeros and all NaNs.
pub fn argsort(buffer: &Buffer, length: usize, interrupt: &Interrupt) -> Result<Buffer> {
    fn typed<T: Real, I: Element>(values: &[T], length: usize, stop: &Interrupt) -> Result<Buffer> {
        let mut positions = allocate(values.len())?;
        let key = |position, value: T| {
            let key = match value {
                nan if nan.is_nan() => u64::MAX,
                zero if zero == T::default() => T::default().sort_key(),
                other => other.sort_key(),
            };
            u128::from(key) << 64 | position as u128
        };
        for_each_sorted_row(values, length, key, stop, |keys| {
            positions.extend(keys.iter().map(|key| I::from_u64(*key as u64)));
        })?;
        Ok(positions.into())
    }
    let ty = buffer.ty();
    with_element!(ty, T => if Type::index_for(length) == Type::Int32 {
        typed::<T, i32>(buffer.values(), length, interrupt)
    } else {
        typed::<T, i64>(buffer.values(), length, interrupt)
    }, complex => Err(Error::unsupported(ty, "sort_index")))
}

/// The median of each row. NaN is left out, or with `keep_nan` is the result.
pub fn median(
    buffer: &Buffer,
    length: usize,
    keep_nan: bool,
    interrupt: &Interrupt,
) -> Result<Buffer> {
    let ty = buffer.ty();
    if ty == Type::Bit {
        return Err(Error::unsupported(ty, "median"));
    }
    if length == 0 {
        let text = "an empty array has no median";
        return Err(Error::Refusal(Kind::Shape, text.into()));
    }
    with_element!(ty, T => {
        let mut results = allocate(buffer.len() / length)?;
        let key = |_, value: T| value.sort_key();
        for_each_sorted_row(buffer.values(), length, key, interrupt, |keys| {
            results.push(middle::<T>(keys, keep_nan));
        })?;
        Ok(results.into())
    }, complex => Err(Error::unsupported(ty, "median")))
}

fn middle<T: Real>(sorted: &[u64], keep_nan: bool) -> T {
    let value = |position: usize| T::from_sort_key(sorted[position]);
    let count = sorted.partition_point(|key| !T::from_sort_key(*key).is_nan());
    if count == 0 || (keep_nan && count < sorted.len()) {
        value(sorted.len() - 1)
    } else {
        value((count - 1) / 2).mean(value(count / 2))
    }
}

/// Calls `visit` with the sorted keys of each row. `key` takes a position in the row and its element.
fn for_each_sorted_row<T: Copy, K: Ord + Copy>(
    values: &[T],
    length: usize,
    key: impl Fn(usize, T) -> K,
    interrupt: &Interrupt,
    mut visit: impl FnMut(&[K]),
) -> Result<()> {
    if values.is_empty() {
        return Ok(());
    }
    let mut keys = allocate(length)?;
    for row in values.chunks(length) {
        keys.clear();
        for piece in row.chunks(PIECE) {
            interrupt.check()?;
            let start = keys.len();
            keys.extend((start..).zip(piece).map(|(at, value)| key(at, *value)));
            keys[start..].sort_unstable();
        }
        if length > PIECE {
            merge_pieces(&mut keys, interrupt)?;
        }
        visit(&keys);
    }
    Ok(())
}

fn merge_pieces<K: Ord + Copy>(keys: &mut Vec<K>, interrupt: &Interrupt) -> Result<()> {
    let mut merged = allocate(keys.len())?;
    let mut width = PIECE;
    while width < keys.len() {
        merged.clear();
        for pair in keys.chunks(2 * width) {
            let (first, second) = pair.split_at(width.min(pair.len()));
            merge(first, second, &mut merged, interrupt)?;
        }
        std::mem::swap(keys, &mut merged);
        width *= 2;
    }
    Ok(())
}

fn merge<K: Ord + Copy>(
    first: &[K],
    second: &[K],
    merged: &mut Vec<K>,
    interrupt: &Interrupt,
) -> Result<()> {
    let mut i = 0;
    let mut j = 0;
    while i < first.len() && j < second.len() {
        interrupt.check()?;
        let takes_second = second[j] < first[i];
        merged.push(first[i].min(second[j]));
        i += usize::from(!takes_second);
        j += usize::from(takes_second);
    }
    merged.extend_from_slice(&first[i..]);
    merged.extend_from_slice(&second[j..]);
    Ok(())
}
