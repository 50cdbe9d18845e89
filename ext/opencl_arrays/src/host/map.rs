//! Element-wise operations.

use super::buffer::allocate_elements;
use super::reader::Reader;
use super::{Buffer, CHUNK, Error, Interrupt, Result, Strided, chunk_lengths, complex};
use crate::ops::Op;
use crate::types::{Elements, Type};

/// Applies `op` to operands that are converted to `ty`. The result is row-major.
pub fn map(
    op: Op,
    ty: Type,
    shape: &[usize],
    operands: &[Strided],
    interrupt: &Interrupt,
) -> Result<Buffer> {
    if !op.supports(ty) {
        return Err(Error::unsupported(ty, op.name()));
    }
    let size = shape.iter().product();
    let result_type = op.result_type(ty);
    let mut results = allocate_elements(result_type, size)?;
    let reader = |index: usize| Reader::new(ty, shape, operands[index]);
    let mut map = Map {
        op,
        ty,
        size,
        results: &mut results,
        interrupt,
    };
    match op.arity() {
        1 if op == Op::Copy => map.copy(&mut reader(0)),
        1 => map.apply([&mut reader(0)]),
        2 => map.apply([&mut reader(0), &mut reader(1)]),
        _ => {
            let first_type = if op == Op::Select { Type::Bit } else { ty };
            let mut first = Reader::new(first_type, shape, operands[0]);
            map.apply([&mut first, &mut reader(1), &mut reader(2)])
        }
    }?;
    Ok(Buffer::new(result_type, results))
}

struct Map<'a> {
    op: Op,
    ty: Type,
    size: usize,
    results: &'a mut Elements,
    interrupt: &'a Interrupt,
}

impl Map<'_> {
    fn copy(&mut self, reader: &mut Reader) -> Result<()> {
        for count in chunk_lengths(self.size) {
            self.interrupt.check()?;
            reader.append_to(count, self.results);
        }
        Ok(())
    }

    fn apply<const N: usize>(&mut self, mut readers: [&mut Reader; N]) -> Result<()> {
        let real_loop = self.op.host_loop(self.ty);
        let mut left = self.size;
        while left > 0 {
            self.interrupt.check()?;
            let preferred = readers.iter().map(|reader| reader.preferred_count());
            let count = preferred.fold(left.min(CHUNK), usize::min);
            let chunks = readers.each_mut().map(|reader| reader.read_bytes(count));
            match real_loop {
                Some(real_loop) => real_loop(&chunks, self.results),
                None => complex::apply(self.op, self.ty, &chunks, self.results),
            }
            left -= count;
        }
        Ok(())
    }
}
