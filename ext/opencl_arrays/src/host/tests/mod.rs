//! The host's operations against plain loops, and against values that were worked out by hand.

mod algorithms;
mod complex;
mod elementwise;
mod reductions;

use super::*;
use crate::ops::Op;
use crate::types::Element;

fn view<'a>(buffer: &'a Buffer, offset: isize, strides: &'a [isize]) -> Strided<'a> {
    Strided {
        data: Data::Buffer(buffer),
        offset,
        strides,
    }
}

fn values<T: Element>(result: Result<Buffer>) -> Vec<T> {
    result.unwrap().values().to_vec()
}

fn never() -> Interrupt {
    Interrupt::default()
}

/// `op` of operands of one type and length.
fn apply<T: Element, R: Element>(op: Op, operands: &[&[T]]) -> Vec<R> {
    let buffers: Vec<Buffer> = operands.iter().map(|it| it.to_vec().into()).collect();
    let views: Vec<_> = buffers.iter().map(|it| view(it, 0, &[1])).collect();
    values(map(op, T::TYPE, &[operands[0].len()], &views, &never()))
}

/// Numbers from 0 to 1008 in no order, with repeats.
fn scrambled(count: usize) -> Vec<i64> {
    (0..count as i64)
        .map(|i| (i * i * 31 + i * 577) % 1009)
        .collect()
}
