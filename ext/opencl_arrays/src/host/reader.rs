//! Reads an operand of any type and layout as contiguous chunks of one type, so that each operation needs one loop.

use super::cursor::{Cursor, run};
use super::{Buffer, Data, Strided};
use crate::types::{Element, Elements, Type, with_element};
use bytemuck::cast_slice;

/// A shorter contiguous run is copied together with its neighbours, rather than given a call of the loop of its own.
const MIN_BORROWED_RUN: usize = 64;

pub struct Reader<'a> {
    data: Data<'a>,
    ty: Type,
    cursor: Cursor,
    /// Elements of the data's type that are not contiguous in it.
    gathered: Elements,
    converted: Elements,
}

impl<'a> Reader<'a> {
    /// Reads the operand over `shape` in row-major order, converted to `ty`.
    #[inline]
    pub fn new(ty: Type, shape: &[usize], operand: Strided<'a>) -> Self {
        Self::over(ty, operand.data, shape, operand.offset, operand.strides)
    }

    #[inline]
    pub fn over(
        ty: Type,
        data: Data<'a>,
        shape: &[usize],
        offset: isize,
        strides: &[isize],
    ) -> Self {
        let cursor = Cursor::new(shape, offset, strides);
        let data = match data {
            Data::Number(number) => Data::Number(number.cast(ty)),
            Data::Buffer(buffer) if cursor.is_constant() && !shape.contains(&0) => {
                Data::Number(buffer.get(offset as usize).cast(ty))
            }
            other => other,
        };
        Self {
            data,
            ty,
            cursor,
            gathered: Elements::empty(data.ty()),
            converted: Elements::empty(ty),
        }
    }

    pub fn whole(ty: Type, buffer: &'a Buffer) -> Self {
        Self::over(ty, Data::Buffer(buffer), &[buffer.len()], 0, &[1])
    }

    /// The most elements that the next read should take, to avoid a copy.
    #[inline]
    pub fn preferred_count(&self) -> usize {
        let borrows = matches!(self.data, Data::Buffer(_))
            && self.cursor.stride() == 1
            && self.cursor.run_length() >= MIN_BORROWED_RUN;
        if borrows {
            self.cursor.left_in_run()
        } else {
            usize::MAX
        }
    }

    /// The next `count` elements. `T` must be the Rust type of the reader's type.
    #[inline]
    pub fn read<T: Element>(&mut self, count: usize) -> &[T] {
        cast_slice(self.read_bytes(count))
    }

    /// The next `count` elements, of which there must be at least one.
    pub fn read_bytes(&mut self, count: usize) -> &[u8] {
        let from = self.data.ty();
        let unconverted = next(self.data, &mut self.cursor, count, &mut self.gathered);
        if from == self.ty {
            return unconverted;
        }
        self.converted.clear();
        convert(from, self.ty, unconverted, &mut self.converted);
        self.converted.as_bytes()
    }

    /// Appends the next `count` elements.
    pub fn append_to(&mut self, count: usize, results: &mut Elements) {
        let from = self.data.ty();
        if from == self.ty {
            gather(self.data, &mut self.cursor, count, results);
        } else {
            let unconverted = next(self.data, &mut self.cursor, count, &mut self.gathered);
            convert(from, self.ty, unconverted, results);
        }
    }
}

/// The next elements in the data's own type: in place if they are contiguous, and otherwise in `scratch`.
#[inline]
fn next<'a>(
    data: Data<'a>,
    cursor: &mut Cursor,
    count: usize,
    scratch: &'a mut Elements,
) -> &'a [u8] {
    let size = data.ty().size();
    match data {
        Data::Buffer(buffer) if cursor.stride() == 1 && count <= cursor.left_in_run() => {
            let start = cursor.advance(count) as usize;
            return &buffer.as_bytes()[start * size..][..count * size];
        }
        Data::Number(_) if scratch.len() >= count => {}
        _ => {
            scratch.clear();
            gather(data, cursor, count, scratch);
        }
    }
    &scratch.as_bytes()[..count * size]
}

fn gather(data: Data, cursor: &mut Cursor, count: usize, results: &mut Elements) {
    with_element!(data.ty(), T => gather_typed(data, cursor, count, results.typed_mut::<T>()));
}

fn gather_typed<T: Element>(data: Data, cursor: &mut Cursor, count: usize, results: &mut Vec<T>) {
    let stride = cursor.stride();
    results.reserve(count);
    match data {
        Data::Number(number) => results.resize(results.len() + count, number.value()),
        Data::Positions(_) => cursor.for_each_run(count, |start, length| {
            results.extend(run(start, stride, length).map(|at| T::from_i64(at as i64)));
        }),
        Data::Buffer(buffer) => {
            let values: &[T] = buffer.values();
            cursor.for_each_run(count, |start, length| match stride {
                0 => results.resize(results.len() + length, values[start as usize]),
                1 => results.extend_from_slice(&values[start as usize..][..length]),
                _ => results.extend(run(start, stride, length).map(|at| values[at as usize])),
            });
        }
    }
}

fn convert(from: Type, to: Type, bytes: &[u8], results: &mut Elements) {
    with_element!(from, T => convert_typed::<T>(to, cast_slice(bytes), results));
}

fn convert_typed<T: Element>(to: Type, values: &[T], results: &mut Elements) {
    if to == Type::Bit {
        let bits = values.iter().map(|value| value.to_bit());
        results.typed_mut().extend(bits);
    } else {
        with_element!(to, U => results.typed_mut().extend(values.iter().map(|value| value.convert::<U>())));
    }
}
