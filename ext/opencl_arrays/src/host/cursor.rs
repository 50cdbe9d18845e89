//! The positions of a strided view, in row-major order.

use smallvec::SmallVec;

#[derive(Clone, Copy)]
struct Axis {
    length: usize,
    stride: isize,
    index: usize,
}

/// Walks a view in runs, which are evenly spaced positions. Axes that continue each other are merged, so a contiguous
/// view is one run. After the last position it starts again.
pub struct Cursor {
    position: isize,
    inner: Axis,
    /// From the outermost axis inwards.
    outer: SmallVec<[Axis; 2]>,
}

impl Cursor {
    #[inline]
    pub fn new(shape: &[usize], offset: isize, strides: &[isize]) -> Self {
        let mut outer = SmallVec::new();
        let mut inner = Axis {
            length: 1,
            stride: 1,
            index: 0,
        };
        for (&length, &stride) in shape.iter().zip(strides) {
            if length <= 1 {
                continue;
            }
            if inner.length == 1 || stride.checked_mul(length as isize) == Some(inner.stride) {
                inner.length *= length;
            } else {
                outer.push(inner);
                inner.length = length;
            }
            inner.stride = stride;
        }
        Self {
            position: offset,
            inner,
            outer,
        }
    }

    /// The spacing within a run.
    #[inline]
    pub fn stride(&self) -> isize {
        self.inner.stride
    }

    #[inline]
    pub fn run_length(&self) -> usize {
        self.inner.length
    }

    #[inline]
    pub fn left_in_run(&self) -> usize {
        self.inner.length - self.inner.index
    }

    /// Whether all positions are the same.
    #[inline]
    pub fn is_constant(&self) -> bool {
        self.inner.stride == 0 && self.outer.is_empty()
    }

    /// Moves past `count` positions, which must be left in the run, and gives the first of them.
    #[inline]
    pub fn advance(&mut self, count: usize) -> isize {
        let start = self.position + self.inner.index as isize * self.inner.stride;
        self.inner.index += count;
        if self.inner.index == self.inner.length {
            self.inner.index = 0;
            for axis in self.outer.iter_mut().rev() {
                axis.index += 1;
                if axis.index < axis.length {
                    self.position += axis.stride;
                    break;
                }
                axis.index = 0;
                self.position -= (axis.length - 1) as isize * axis.stride;
            }
        }
        start
    }

    /// Moves past `count` positions, and calls `visit` with the start and the length of each run among them.
    #[inline]
    pub fn for_each_run(&mut self, count: usize, mut visit: impl FnMut(isize, usize)) {
        let mut left = count;
        while left > 0 {
            let length = left.min(self.left_in_run());
            visit(self.advance(length), length);
            left -= length;
        }
    }
}

/// The positions of a run.
#[inline]
pub fn run(start: isize, stride: isize, length: usize) -> impl Iterator<Item = isize> {
    // The view's bounds were checked, and checks for overflow would keep the loops from being vectorised.
    (0..length).map(move |step| start.wrapping_add((step as isize).wrapping_mul(stride)))
}
