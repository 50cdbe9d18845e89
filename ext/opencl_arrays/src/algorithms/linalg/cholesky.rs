//! The Cholesky factorisation.

use super::triangular::{Diagonal, LEAF};
use super::{Matrix, Part, Solver, text};
use crate::Result;
use crate::runtime::Arg;

/// The rows that are factored between two updates of the whole rest.
const BLOCK: usize = 256;
/// The rest is updated in strips of this many rows, each from its diagonal on, which skips most of the lower triangle.
const STRIP: usize = 1024;

impl Solver<'_> {
    /// The upper triangular `u` with `a = uᵀ u`. It reads the upper triangle of `a`.
    pub fn cholesky(&self, a: &Matrix) -> Result<Matrix> {
        let factor = self.row_major(a.rows, a.rows)?;
        self.load(a, &factor, Part::Upper)?;
        self.factor_positive(&factor, 0)?;
        self.copy(&factor, &factor, Part::Upper)?;
        Ok(factor)
    }

    /// Factors a square on the diagonal, which starts at row `first` of the whole matrix.
    fn factor_positive(&self, a: &Matrix, first: usize) -> Result<()> {
        let order = a.rows;
        if order <= LEAF {
            let template = self.template(text!("cholesky.cl")).define("LEAF", LEAF);
            let kernels = template.build(self.stream, self.group_size())?;
            let mut args = a.args(Arg::Write);
            args.extend([
                Arg::uint(order),
                Arg::uint(first),
                Arg::Write(self.status.clone()),
            ]);
            return kernels.launch_groups(self.stream, "cholesky_block", 1, args);
        }
        let height = if order > BLOCK { BLOCK } else { LEAF };
        for start in (0..order).step_by(height) {
            let end = order.min(start + height);
            let square = a.part(start..end, start..end);
            self.factor_positive(&square, first + start)?;
            let right = a.part(start..end, end..order);
            self.solve_lower(&square.transposed(), &right, Diagonal::Stored)?;
            for top in (end..order).step_by(STRIP) {
                let strip = top..order.min(top + STRIP);
                self.subtract_product(
                    &a.part(strip.clone(), top..order),
                    &a.part(start..end, strip).transposed(),
                    &a.part(start..end, top..order),
                )?;
            }
        }
        Ok(())
    }
}
