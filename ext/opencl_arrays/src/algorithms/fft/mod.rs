//! Discrete Fourier transforms of any length on a GPU.

mod bluestein;
mod plan;
mod stockham;

use crate::runtime::{Arg, Block, Stream};
use crate::{Literal, Result, Type};
use plan::Tiling;
use std::sync::Arc;

/// Transforms the middle axis of `[outer, length, inner]` complex numbers, whose parts have the type `real`, into a new
/// block. The length is at least 2. The inverse divides by it.
pub fn fft(
    stream: &Stream,
    real: Type,
    input: &Arc<Block>,
    [outer, length, inner]: [usize; 3],
    inverse: bool,
) -> Result<Arc<Block>> {
    let transform = Transform {
        stream,
        real,
        tiling: Tiling::new(&stream.limits(), 2 * real.size()),
        outer,
        length,
        inner,
        inverse,
    };
    if plan::is_smooth(length) {
        transform.stockham(input)
    } else {
        transform.bluestein(input)
    }
}

#[derive(Clone, Copy)]
struct Transform<'a> {
    stream: &'a Stream<'a>,
    real: Type,
    tiling: Tiling,
    outer: usize,
    length: usize,
    inner: usize,
    inverse: bool,
}

impl Transform<'_> {
    fn size(&self) -> usize {
        self.outer * self.length * self.inner
    }

    fn allocate(&self) -> Result<Arc<Block>> {
        self.stream.allocate(self.real, 2 * self.size())
    }

    fn real_arg(&self, value: f64) -> Result<Arg> {
        Ok(Arg::Number(Literal::Float(value).to(self.real)?))
    }

    /// The factor of the imaginary parts on the way in and out: an inverse is the conjugate's transform, conjugated.
    fn sign(&self) -> f64 {
        if self.inverse { -1.0 } else { 1.0 }
    }

    fn scale(&self) -> f64 {
        if self.inverse {
            1.0 / self.length as f64
        } else {
            1.0
        }
    }
}
