//! Matrix products, on one thread.

use super::cursor::Cursor;
use super::numeric::Numeric;
use super::{Buffer, CHUNK, Data, Error, Interrupt, Result, Strided, allocate, map, zeros};
use crate::ops::Op;
use crate::types::{Type, with_element};
use ndarray::linalg::general_mat_mul;
use ndarray::{ArrayView2, ArrayViewMut2, LinalgScalar, ShapeBuilder};
use num_complex::{Complex32, Complex64};
use smallvec::SmallVec;
use std::borrow::Cow;

/// With fewer multiplications than this, the library's packing of the operands costs more than it saves.
const MIN_PACKED_WORK: usize = 512;
/// The most rows, columns and terms that the library is given at once, since it cannot be interrupted.
const TILE: [usize; 3] = [512, 1024, 256];
/// The partial sums of a dot product that are kept side by side, so that the compiler can use vectors.
const LANES: usize = 8;

/// The products of `a`, over `batch + [m, k]`, and `b`, over `batch + [k, n]`. Both are converted to `ty`.
pub fn product(
    ty: Type,
    batch: &[usize],
    [m, n, k]: [usize; 3],
    a: Strided,
    b: Strided,
    interrupt: &Interrupt,
) -> Result<Buffer> {
    if ty == Type::Bit {
        return Err(Error::unsupported(ty, "dot"));
    }
    let size = batch.iter().product::<usize>() * m * n;
    let mut results = with_element!(ty, T => Buffer::from(zeros::<T>(size)?));
    if size == 0 || k == 0 {
        return Ok(results);
    }
    let product = Product {
        batch,
        a: Factor::new(ty, batch, [m, k], a, interrupt)?,
        b: Factor::new(ty, batch, [k, n], b, interrupt)?,
        interrupt,
    };
    let is_packed = m > 1 && n > 1 && (m * n).saturating_mul(k) >= MIN_PACKED_WORK;
    match ty {
        Type::SFloat if is_packed => product.apply::<f32>(&mut results, packed),
        Type::DFloat if is_packed => product.apply::<f64>(&mut results, packed),
        Type::SComplex if is_packed => product.apply::<Complex32>(&mut results, packed),
        Type::DComplex if is_packed => product.apply::<Complex64>(&mut results, packed),
        _ => with_element!(ty, T => product.apply::<T>(&mut results, row_by_row)),
    }?;
    Ok(results)
}

/// A stack of matrices in the product's type, whose rows or columns are contiguous, and whose strides are positive.
struct Factor<'a> {
    buffer: Cow<'a, Buffer>,
    offset: isize,
    /// Those of the batch, then those of the rows and the columns.
    strides: SmallVec<[isize; 4]>,
    shape: [usize; 2],
}

impl<'a> Factor<'a> {
    /// Copies the operand if it is not such a stack.
    fn new(
        ty: Type,
        batch: &[usize],
        shape: [usize; 2],
        operand: Strided<'a>,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let axes = || shape.iter().zip(&operand.strides[batch.len()..]);
        let is_forward = axes().all(|(length, stride)| *length == 1 || *stride > 0);
        let is_contiguous = axes().any(|(length, stride)| *length > 1 && *stride == 1);
        if let Data::Buffer(buffer) = operand.data
            && buffer.ty() == ty
            && is_forward
            && is_contiguous
        {
            return Ok(Self {
                buffer: Cow::Borrowed(buffer),
                offset: operand.offset,
                strides: SmallVec::from_slice(operand.strides),
                shape,
            });
        }

        // A matrix that the batch repeats is copied once.
        let repeats = batch.iter().zip(operand.strides);
        let distinct = repeats.map(|(length, stride)| if *stride == 0 { 1 } else { *length });
        let lengths: SmallVec<[usize; 4]> = distinct.chain(shape).collect();
        let strides = (0..lengths.len()).map(|axis| match lengths[axis] {
            1 => 0,
            _ => lengths[axis + 1..].iter().product::<usize>() as isize,
        });
        Ok(Self {
            buffer: Cow::Owned(map(Op::Copy, ty, &lengths, &[operand], interrupt)?),
            offset: 0,
            strides: strides.collect(),
            shape,
        })
    }

    fn matrix<T: Numeric>(&self, start: isize) -> Matrix<'_, T> {
        let strides = &self.strides[self.strides.len() - 2..];
        let stride = |axis: usize| match self.shape[axis] {
            1 => 0,
            _ => strides[axis] as usize,
        };
        Matrix {
            values: &self.buffer.values()[start as usize..],
            rows: self.shape[0],
            columns: self.shape[1],
            row_stride: stride(0),
            column_stride: stride(1),
        }
    }
}

#[derive(Clone, Copy)]
struct Matrix<'a, T> {
    values: &'a [T],
    rows: usize,
    columns: usize,
    row_stride: usize,
    column_stride: usize,
}

impl<'a, T: Copy> Matrix<'a, T> {
    fn transposed(self) -> Self {
        Self {
            values: self.values,
            rows: self.columns,
            columns: self.rows,
            row_stride: self.column_stride,
            column_stride: self.row_stride,
        }
    }

    fn get(self, row: usize, column: usize) -> T {
        self.values[row * self.row_stride + column * self.column_stride]
    }

    fn has_contiguous_rows(self) -> bool {
        self.column_stride <= 1
    }

    /// The rows must be contiguous.
    fn row(self, row: usize) -> &'a [T] {
        &self.values[row * self.row_stride..][..self.columns]
    }

    /// At most `lengths` rows and columns from a corner.
    fn tile(self, [row, column]: [usize; 2], lengths: [usize; 2]) -> ArrayView2<'a, T> {
        let rows = lengths[0].min(self.rows - row);
        let columns = lengths[1].min(self.columns - column);
        let layout = (rows, columns).strides((self.row_stride, self.column_stride));
        let values = &self.values[row * self.row_stride + column * self.column_stride..];
        ArrayView2::from_shape(layout, values).expect("the view lies within its buffer")
    }
}

/// Writes the product of two matrices over a row-major one of zeros.
type Multiply<T> = fn(Matrix<T>, Matrix<T>, &mut [T], &Interrupt) -> Result<()>;

struct Product<'a> {
    batch: &'a [usize],
    a: Factor<'a>,
    b: Factor<'a>,
    interrupt: &'a Interrupt,
}

impl Product<'_> {
    fn apply<T: Numeric>(&self, results: &mut Buffer, multiply: Multiply<T>) -> Result<()> {
        let mut a_starts = Cursor::new(self.batch, self.a.offset, &self.a.strides);
        let mut b_starts = Cursor::new(self.batch, self.b.offset, &self.b.strides);
        let size = self.a.shape[0] * self.b.shape[1];
        for result in results.values_mut().chunks_mut(size) {
            let a = self.a.matrix(a_starts.advance(1));
            let b = self.b.matrix(b_starts.advance(1));
            multiply(a, b, result, self.interrupt)?;
        }
        Ok(())
    }
}

/// By the library, which packs the operands for the processor's vector instructions.
fn packed<T: LinalgScalar>(
    a: Matrix<T>,
    b: Matrix<T>,
    result: &mut [T],
    interrupt: &Interrupt,
) -> Result<()> {
    let [rows, columns, terms] = TILE;
    for row in (0..a.rows).step_by(rows) {
        for column in (0..b.columns).step_by(columns) {
            for term in (0..a.columns).step_by(terms) {
                interrupt.check()?;
                let a_tile = a.tile([row, term], [rows, terms]);
                let b_tile = b.tile([term, column], [terms, columns]);
                let layout = (a_tile.nrows(), b_tile.ncols()).strides((b.columns, 1));
                let corner = &mut result[row * b.columns + column..];
                let mut sums =
                    ArrayViewMut2::from_shape(layout, corner).expect("the tile lies in the result");
                let kept = if term == 0 { T::zero() } else { T::one() };
                general_mat_mul(T::one(), &a_tile, &b_tile, kept, &mut sums);
            }
        }
    }
    Ok(())
}

/// For integers, vectors and small matrices.
fn row_by_row<T: Numeric>(
    a: Matrix<T>,
    b: Matrix<T>,
    result: &mut [T],
    interrupt: &Interrupt,
) -> Result<()> {
    // A result of one column lies in memory as its transpose does.
    if b.columns == 1 && a.rows > 1 {
        return row_by_row(b.transposed(), a.transposed(), result, interrupt);
    }
    for (row, sums) in result.chunks_mut(b.columns).enumerate() {
        if b.columns > 1 && b.has_contiguous_rows() {
            add_scaled_rows(a, row, b, sums, interrupt)?;
            continue;
        }
        let factors = if a.has_contiguous_rows() {
            Cow::Borrowed(a.row(row))
        } else {
            let mut copy = allocate(a.columns)?;
            copy.extend((0..a.columns).map(|column| a.get(row, column)));
            Cow::Owned(copy)
        };
        for (column, sum) in sums.iter_mut().enumerate() {
            *sum = dot(&factors, b.transposed().row(column), interrupt)?;
        }
    }
    Ok(())
}

/// Adds the rows of `b` to `sums`, each times its element of a row of `a`. Blocks of rows are added up apart, which
/// keeps the error small.
fn add_scaled_rows<T: Numeric>(
    a: Matrix<T>,
    row: usize,
    b: Matrix<T>,
    sums: &mut [T],
    interrupt: &Interrupt,
) -> Result<()> {
    let add_block = |first: usize, sums: &mut [T]| {
        for term in first..b.rows.min(first + CHUNK) {
            interrupt.check()?;
            let factor = a.get(row, term);
            for (sum, value) in sums.iter_mut().zip(b.row(term)) {
                *sum = sum.plus(factor.times(*value));
            }
        }
        Ok(())
    };
    add_block(0, sums)?;
    for first in (CHUNK..b.rows).step_by(CHUNK) {
        let mut block = zeros(sums.len())?;
        add_block(first, &mut block)?;
        for (sum, part) in sums.iter_mut().zip(block) {
            *sum = sum.plus(part);
        }
    }
    Ok(())
}

/// The products are added pairwise, which keeps the error small.
fn dot<T: Numeric>(a: &[T], b: &[T], interrupt: &Interrupt) -> Result<T> {
    if a.len() > CHUNK {
        let half = (a.len() / 2).next_multiple_of(CHUNK);
        let first = dot(&a[..half], &b[..half], interrupt)?;
        return Ok(first.plus(dot(&a[half..], &b[half..], interrupt)?));
    }
    interrupt.check()?;
    let (a_groups, a_rest) = a.as_chunks::<LANES>();
    let (b_groups, b_rest) = b.as_chunks::<LANES>();
    let mut lanes = [T::default(); LANES];
    for (a, b) in a_groups.iter().zip(b_groups) {
        for lane in 0..LANES {
            lanes[lane] = lanes[lane].plus(a[lane].times(b[lane]));
        }
    }
    let rest = a_rest.iter().zip(b_rest).map(|(a, b)| a.times(*b));
    Ok(lanes.into_iter().chain(rest).fold(T::default(), T::plus))
}
