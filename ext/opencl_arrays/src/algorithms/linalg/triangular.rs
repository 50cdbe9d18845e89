//! Systems with a triangular matrix: substitution in small triangles, and products between them.

use super::{Matrix, Part, Solver, text};
use crate::Result;
use crate::runtime::Arg;

/// The order up to which a triangle takes one launch.
pub(super) const LEAF: usize = 32;
/// There is a work-item for each right-hand side, and small groups spread them over more compute units.
const MAX_GROUP_SIZE: usize = 64;

/// What to divide by.
#[derive(Clone, Copy)]
pub(super) enum Diagonal {
    Stored,
    Unit,
    /// Half of what is stored, or 1 for a zero.
    Halved,
}

impl Solver<'_> {
    /// The solution of `a x = b`. It reads one triangle of `a`, whose diagonal counts as ones if it is `unit`.
    pub fn solve_triangular(
        &self,
        a: &Matrix,
        b: &Matrix,
        lower: bool,
        unit: bool,
    ) -> Result<Matrix> {
        let triangle = self.row_major(a.rows, a.rows)?;
        let x = self.row_major(a.rows, b.columns)?;
        self.load(a, &triangle, if lower { Part::Lower } else { Part::Upper })?;
        self.load(b, &x, Part::All)?;
        let diagonal = if unit {
            Diagonal::Unit
        } else {
            Diagonal::Stored
        };
        if lower {
            self.solve_lower(&triangle, &x, diagonal)?;
        } else {
            self.solve_upper(&triangle, &x, diagonal)?;
        }
        Ok(x)
    }

    /// Overwrites `b` with the solution.
    pub(super) fn solve_lower(&self, a: &Matrix, b: &Matrix, diagonal: Diagonal) -> Result<()> {
        if a.rows <= LEAF {
            return self.substitute(a, b, diagonal);
        }
        let [top, bottom] = halves(a.rows);
        let b_top = b.part(top.clone(), 0..b.columns);
        let b_bottom = b.part(bottom.clone(), 0..b.columns);
        self.solve_lower(&a.part(top.clone(), top.clone()), &b_top, diagonal)?;
        self.subtract_product(&b_bottom, &a.part(bottom.clone(), top), &b_top)?;
        self.solve_lower(&a.part(bottom.clone(), bottom), &b_bottom, diagonal)
    }

    /// Overwrites `b` with the solution.
    pub(super) fn solve_upper(&self, a: &Matrix, b: &Matrix, diagonal: Diagonal) -> Result<()> {
        if a.rows <= LEAF {
            let reversed = a.upside_down().transposed().upside_down().transposed();
            return self.substitute(&reversed, &b.upside_down(), diagonal);
        }
        let [top, bottom] = halves(a.rows);
        let b_top = b.part(top.clone(), 0..b.columns);
        let b_bottom = b.part(bottom.clone(), 0..b.columns);
        self.solve_upper(&a.part(bottom.clone(), bottom.clone()), &b_bottom, diagonal)?;
        self.subtract_product(&b_top, &a.part(top.clone(), bottom), &b_bottom)?;
        self.solve_upper(&a.part(top.clone(), top), &b_top, diagonal)
    }

    fn substitute(&self, a: &Matrix, b: &Matrix, diagonal: Diagonal) -> Result<()> {
        let kernels = self
            .template(text!("triangular.cl"))
            .define("LEAF", LEAF)
            .define("UNIT", Diagonal::Unit as usize)
            .define("HALVED", Diagonal::Halved as usize)
            .build(self.stream, self.group_size().min(MAX_GROUP_SIZE))?;
        let mut args = a.args(Arg::Read);
        args.extend(b.args(Arg::Write));
        args.extend([
            Arg::uint(a.rows),
            Arg::ulong(b.columns),
            Arg::uint(diagonal as usize),
            Arg::Write(self.status.clone()),
        ]);
        kernels.launch_items(self.stream, "substitute", b.columns, args)
    }
}

/// Two ranges of rows, of which the first is whole leaves.
fn halves(order: usize) -> [std::ops::Range<usize>; 2] {
    let middle = (order / 2).next_multiple_of(LEAF);
    [0..middle, middle..order]
}
