//! Writes through views, and reads and writes at lists of positions.

use super::cursor::{Cursor, run};
use super::reader::Reader;
use super::{Buffer, CHUNK, Data, Interrupt, Result, Strided, allocate, chunk_lengths, zeros};
use crate::types::{Element, Type, with_element};

/// Writes `source` to a view of `target`. It cannot be interrupted, since a write must not be left half done.
pub fn assign(
    target: &mut Buffer,
    shape: &[usize],
    offset: isize,
    strides: &[isize],
    source: Strided,
) {
    let ty = target.ty();
    let mut reader = Reader::new(ty, shape, source);
    let mut cursor = Cursor::new(shape, offset, strides);
    for count in chunk_lengths(shape.iter().product()) {
        with_element!(ty, T => write::<T>(target.values_mut(), &mut cursor, reader.read(count)));
    }
}

fn write<T: Copy>(target: &mut [T], cursor: &mut Cursor, values: &[T]) {
    let stride = cursor.stride();
    let mut rest = values;
    cursor.for_each_run(values.len(), |start, length| {
        let values = &rest[..length];
        rest = &rest[length..];
        if stride == 1 {
            target[start as usize..][..length].copy_from_slice(values);
        } else {
            for (position, value) in run(start, stride, length).zip(values) {
                target[position as usize] = *value;
            }
        }
    });
}

/// The positions of a view, in row-major order. Each list of integers adds its element times its stride.
pub fn positions(
    shape: &[usize],
    offset: isize,
    strides: &[isize],
    lists: &[(Strided, isize)],
    interrupt: &Interrupt,
) -> Result<Vec<usize>> {
    let size = shape.iter().product();
    let mut positions = allocate(size)?;
    let mut view = Reader::over(
        Type::Int64,
        Data::Positions(Type::Int64),
        shape,
        offset,
        strides,
    );
    for count in chunk_lengths(size) {
        interrupt.check()?;
        positions.extend(view.read::<i64>(count).iter().map(|at| *at as usize));
    }
    for (list, stride) in lists {
        let mut indexes = Reader::new(Type::Int64, shape, *list);
        for chunk in positions.chunks_mut(CHUNK) {
            interrupt.check()?;
            let indexes = indexes.read::<i64>(chunk.len());
            for (position, index) in chunk.iter_mut().zip(indexes) {
                *position = position.wrapping_add_signed((*index as isize).wrapping_mul(*stride));
            }
        }
    }
    Ok(positions)
}

pub fn gather(source: &Buffer, positions: &[usize], interrupt: &Interrupt) -> Result<Buffer> {
    let ty = source.ty();
    with_element!(ty, T => {
        let values: &[T] = source.values();
        let mut results = allocate(positions.len())?;
        for chunk in positions.chunks(CHUNK) {
            interrupt.check()?;
            results.extend(chunk.iter().map(|position| values[*position]));
        }
        Ok(Buffer::from_vec(ty, results))
    })
}

/// Writes one value to each position. Where a position repeats, the last write stays.
pub fn scatter(target: &mut Buffer, positions: &[usize], values: &Buffer) {
    assert_eq!(positions.len(), values.len());
    let ty = target.ty();
    let mut reader = Reader::whole(ty, values);
    with_element!(ty, T => {
        let target: &mut [T] = target.values_mut();
        for chunk in positions.chunks(CHUNK) {
            for (position, value) in chunk.iter().zip(reader.read(chunk.len())) {
                target[*position] = *value;
            }
        }
    });
}

/// The positions at which `mask` is `wanted`, in order.
pub fn positions_where(mask: &Buffer, wanted: bool, interrupt: &Interrupt) -> Result<Buffer> {
    if Type::index_for(mask.len()) == Type::Int32 {
        find::<i32>(mask, wanted.into(), interrupt)
    } else {
        find::<i64>(mask, wanted.into(), interrupt)
    }
}

fn find<I: Element>(mask: &Buffer, wanted: u8, interrupt: &Interrupt) -> Result<Buffer> {
    let mut reader = Reader::whole(Type::Bit, mask);
    let mut total = 0;
    for count in chunk_lengths(mask.len()) {
        interrupt.check()?;
        let bits = reader.read::<u8>(count).iter();
        total += bits.fold(0, |sum: u16, bit| sum.wrapping_add((*bit == wanted).into())) as usize;
    }

    // Every position is written, and the next overwrites one that is not wanted, so there is no branch to mispredict.
    let mut positions = zeros::<I>(total + 1)?;
    let mut found = 0;
    let mut reader = Reader::whole(Type::Bit, mask);
    for (chunk, count) in chunk_lengths(mask.len()).enumerate() {
        interrupt.check()?;
        for (position, bit) in (chunk * CHUNK..).zip(reader.read::<u8>(count)) {
            positions[found] = I::from_u64(position as u64);
            found += usize::from(*bit == wanted);
        }
    }
    positions.truncate(total);
    Ok(positions.into())
}
