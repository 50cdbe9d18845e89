//! A rectangle of elements in a block.

use crate::algorithms::Matrices;
use crate::runtime::{Arg, Block};
use crate::{Number, Type};
use std::ops::Range;
use std::sync::Arc;

/// The offset and the strides are in elements.
#[derive(Clone)]
pub struct Matrix {
    pub block: Arc<Block>,
    pub rows: usize,
    pub columns: usize,
    offset: isize,
    row_stride: isize,
    column_stride: isize,
}

impl Matrix {
    pub fn row_major(block: Arc<Block>, rows: usize, columns: usize) -> Self {
        Self {
            block,
            rows,
            columns,
            offset: 0,
            row_stride: columns as isize,
            column_stride: 1,
        }
    }

    pub(super) fn part(&self, rows: Range<usize>, columns: Range<usize>) -> Self {
        assert!(rows.end <= self.rows && columns.end <= self.columns);
        Self {
            rows: rows.len(),
            columns: columns.len(),
            offset: self.offset
                + rows.start as isize * self.row_stride
                + columns.start as isize * self.column_stride,
            ..self.clone()
        }
    }

    pub(super) fn transposed(&self) -> Self {
        Self {
            rows: self.columns,
            columns: self.rows,
            row_stride: self.column_stride,
            column_stride: self.row_stride,
            ..self.clone()
        }
    }

    pub(super) fn upside_down(&self) -> Self {
        Self {
            offset: self.offset + (self.rows as isize - 1) * self.row_stride,
            row_stride: -self.row_stride,
            ..self.clone()
        }
    }

    pub(super) fn has_contiguous_rows(&self) -> bool {
        self.column_stride == 1
    }

    /// As an operand of a product.
    pub(super) fn layout(&self) -> Matrices {
        Matrices {
            offset: self.offset,
            batch_strides: [0, 0],
            row_stride: self.row_stride,
            column_stride: self.column_stride,
        }
    }

    /// For common.cl's `MATRIX`.
    pub(super) fn args(&self, access: fn(Arc<Block>) -> Arg) -> Vec<Arg> {
        let long = |value: isize| Arg::Number(Number::integer(Type::Int64, value as i128));
        vec![
            access(self.block.clone()),
            long(self.offset),
            long(self.row_stride),
            long(self.column_stride),
        ]
    }
}
