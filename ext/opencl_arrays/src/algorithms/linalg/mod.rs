//! Factorisations of real matrices on a GPU, by LAPACK's methods. Small kernels work on narrow panels, and the matrix
//! product does nearly all the arithmetic.

mod cholesky;
mod lu;
mod matrix;
mod multiply;
mod qr;
mod triangular;

pub use matrix::Matrix;

use super::template::{Kernels, Template, group_size};
use crate::runtime::{Arg, Block, Stream};
use crate::{Number, Result, Type, checked_size};
use std::sync::Arc;

/// The text of a template of this folder.
macro_rules! text {
    ($file:literal) => {
        concat!(include_str!("common.cl"), include_str!($file))
    };
}
use text;

/// Columns are this many elements apart, or a multiple, so that each starts a cache line.
const COLUMN_ALIGNMENT: usize = 32;
/// The statuses of common.cl, and the one while no kernel has reported anything.
const NOT_FINITE: i32 = 0;
const SINGULAR: i32 = i32::MAX - 1;
const NO_FAILURE: i32 = i32::MAX;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Failure {
    NotFinite,
    Singular,
    /// The leading minor of this order is not positive.
    NotPositiveDefinite(usize),
}

/// The elements of a matrix that a copy keeps.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    All,
    Lower,
    Upper,
}

/// One computation. Its results are new row-major matrices, which mean nothing if there is a [`Self::failure`].
pub struct Solver<'a> {
    stream: &'a Stream<'a>,
    ty: Type,
    /// See common.cl.
    status: Arc<Block>,
    copying: Kernels,
}

impl<'a> Solver<'a> {
    /// `ty` is `SFloat` or `DFloat`.
    pub fn new(stream: &'a Stream<'a>, ty: Type) -> Result<Self> {
        let copying = Template::new(text!("copy.cl")).define("T", ty.c_name());
        let solver = Self {
            stream,
            ty,
            status: stream.allocate(Type::Int32, 1)?,
            copying: copying.build(stream, group_size(&stream.limits()))?,
        };
        solver.fill_integers(&solver.status, 1, NO_FAILURE)?;
        Ok(solver)
    }

    /// Waits for the work so far.
    pub fn failure(&self) -> Result<Option<Failure>> {
        let status = self.stream.read(&self.status, Type::Int32, 0)?;
        Ok(match status.to_i128() as i32 {
            NO_FAILURE => None,
            NOT_FINITE => Some(Failure::NotFinite),
            SINGULAR => Some(Failure::Singular),
            order => Some(Failure::NotPositiveDefinite(order as usize)),
        })
    }

    fn template(&self, text: &'static str) -> Template {
        Template::new(text).define("T", self.ty.c_name())
    }

    fn group_size(&self) -> usize {
        group_size(&self.stream.limits())
    }

    fn row_major(&self, rows: usize, columns: usize) -> Result<Matrix> {
        let size = checked_size(&[rows, columns])?;
        let block = self.stream.allocate(self.ty, size)?;
        Ok(Matrix::row_major(block, rows, columns))
    }

    fn column_major(&self, rows: usize, columns: usize) -> Result<Matrix> {
        let padded = self.row_major(columns, rows.next_multiple_of(COLUMN_ALIGNMENT))?;
        Ok(padded.transposed().part(0..rows, 0..columns))
    }

    fn identity(&self, rows: usize, columns: usize) -> Result<Matrix> {
        let matrix = self.row_major(rows, columns)?;
        let args = vec![
            Arg::Write(matrix.block.clone()),
            Arg::ulong(rows),
            Arg::ulong(columns),
        ];
        self.copying
            .launch_items(self.stream, "fill_identity", rows * columns, args)?;
        Ok(matrix)
    }

    fn fill_integers(&self, block: &Arc<Block>, count: usize, value: i32) -> Result<()> {
        let value = Arg::Number(Number::integer(Type::Int32, value.into()));
        let args = vec![Arg::Write(block.clone()), Arg::ulong(count), value];
        self.copying
            .launch_items(self.stream, "fill_integers", count, args)
    }

    /// Copies an operand, and reports an element that is not finite.
    fn load(&self, from: &Matrix, to: &Matrix, part: Part) -> Result<()> {
        self.launch_copy(from, to, part, true)
    }

    fn copy(&self, from: &Matrix, to: &Matrix, part: Part) -> Result<()> {
        self.launch_copy(from, to, part, false)
    }

    fn to_row_major(&self, matrix: &Matrix) -> Result<Matrix> {
        let copy = self.row_major(matrix.rows, matrix.columns)?;
        self.copy(matrix, &copy, Part::All)?;
        Ok(copy)
    }

    fn launch_copy(&self, from: &Matrix, to: &Matrix, part: Part, checks: bool) -> Result<()> {
        assert_eq!([from.rows, from.columns], [to.rows, to.columns]);
        let mut args = from.args(Arg::Read);
        args.extend(to.args(Arg::Write));
        args.extend([
            Arg::ulong(from.rows),
            Arg::ulong(from.columns),
            Arg::uint((part != Part::Upper).into()),
            Arg::uint((part != Part::Lower).into()),
            Arg::uint(checks.into()),
            Arg::Write(self.status.clone()),
        ]);
        let items = from.rows.next_multiple_of(16) * from.columns.next_multiple_of(16);
        self.copying
            .launch_items(self.stream, "copy_matrix", items, args)
    }
}
