//! The LU factorisation with partial pivoting, and the systems that it solves.

use super::triangular::Diagonal;
use super::{Matrix, Part, Solver, text};
use crate::runtime::{Arg, Block};
use crate::{Result, Type};
use std::ops::Range;
use std::sync::Arc;

/// The columns that one launch factors.
const PANEL: usize = 16;
/// The columns that are factored between two updates of the whole rest.
const BLOCK: usize = 128;
/// The columns in which one work-group swaps rows.
const SWAPPED: usize = 32;

impl Solver<'_> {
    /// Both factors of a square matrix in one, and for each step the Int32 row that it swapped in, counted from 1.
    pub fn lu(&self, a: &Matrix) -> Result<(Matrix, Arc<Block>)> {
        let factors = self.column_major(a.rows, a.rows)?;
        self.load(a, &factors, Part::All)?;
        let pivots = self.eliminate(&factors)?;
        Ok((self.to_row_major(&factors)?, pivots))
    }

    /// The solution of `a x = b`.
    pub fn solve(&self, a: &Matrix, b: &Matrix) -> Result<Matrix> {
        let order = a.rows;
        let both = self.column_major(order, order + b.columns)?;
        let factors = both.part(0..order, 0..order);
        let x = both.part(0..order, order..both.columns);
        self.load(a, &factors, Part::All)?;
        self.load(b, &x, Part::All)?;
        self.eliminate(&both)?;
        self.solve_upper(&factors, &x, Diagonal::Stored)?;
        self.to_row_major(&x)
    }

    /// Factors the square at the left of a column-major matrix, and takes the other columns through the same steps.
    fn eliminate(&self, a: &Matrix) -> Result<Arc<Block>> {
        let order = a.rows;
        let swapped = SWAPPED.min(self.group_size());
        let kernels = self
            .template(text!("lu.cl"))
            .define("PANEL", PANEL)
            .define("SWAPPED", swapped)
            .build(self.stream, self.group_size())?;
        let pivots = self.stream.allocate(Type::Int32, order)?;
        for block_start in (0..order).step_by(BLOCK) {
            let block_end = order.min(block_start + BLOCK);
            for start in (block_start..block_end).step_by(PANEL) {
                let end = block_end.min(start + PANEL);
                let width = end - start;
                let mut args = a.part(start..order, start..end).args(Arg::Write);
                args.extend([order - start, width, start].map(Arg::uint));
                args.push(Arg::Write(pivots.clone()));
                kernels.launch_groups(self.stream, "lu_panel", 1, args)?;

                let others = a.columns - width;
                let mut args = a.args(Arg::Write);
                args.extend([Arg::ulong(others), Arg::uint(start), Arg::uint(width)]);
                args.push(Arg::Read(pivots.clone()));
                kernels.launch_groups(self.stream, "swap_rows", others.div_ceil(swapped), args)?;

                self.update(a, start..end, block_end)?;
            }
            self.update(a, block_start..block_end, a.columns)?;
        }
        Ok(pivots)
    }

    /// Applies finished steps to the columns from their right up to `end`.
    fn update(&self, a: &Matrix, steps: Range<usize>, end: usize) -> Result<()> {
        let below = steps.end..a.rows;
        let right = steps.end..end;
        let square = a.part(steps.clone(), steps.clone());
        let upper = a.part(steps.clone(), right.clone());
        self.solve_lower(&square, &upper, Diagonal::Unit)?;
        self.subtract_product(&a.part(below.clone(), right), &a.part(below, steps), &upper)
    }
}
