//! The QR factorisation of a tall matrix, by Householder reflections.
//!
//! The reflections whose vectors are the columns of `v` multiply to `1 - v t⁻¹ vᵀ`, where `t` is the upper triangle of
//! `vᵀ v` with its diagonal halved. So any number of them are applied by products and one triangular system.

use super::triangular::Diagonal;
use super::{Matrix, Part, Solver, text};
use crate::algorithms::template::Kernels;
use crate::runtime::{Arg, Block};
use crate::{Result, Type};
use std::ops::Range;
use std::sync::Arc;

/// The columns that are factored between two updates of the rest.
const PANEL: usize = 16;
/// The rows of a column that a work-item scales.
const CHUNK: usize = 16;
/// The exponent of a column of zeros, which is under that of any number.
const LEAST_EXPONENT: i32 = -2000;
/// Each work-group of a reflection adds up the sums of all, so there are no more than fill the device.
const GROUPS_PER_UNIT: usize = 2;

impl Solver<'_> {
    /// The first `q_columns` columns of `q`, if any, and the square `r`. The matrix must not be wide.
    pub fn qr(&self, a: &Matrix, q_columns: usize) -> Result<(Option<Matrix>, Matrix)> {
        let order = a.columns;
        assert!(a.rows >= order);
        let epsilon = match self.ty {
            Type::SFloat => "FLT_EPSILON",
            _ => "DBL_EPSILON",
        };
        let kernels = self
            .template(text!("qr.cl"))
            .define("PANEL", PANEL)
            .define("CHUNK", CHUNK)
            .define("EPSILON", epsilon)
            .build(self.stream, self.group_size())?;
        let v = self.column_major(a.rows, order)?;
        let r = self.row_major(order, order)?;
        self.load(a, &v, Part::All)?;
        let exponents = self.scale_columns(&kernels, &v)?;
        for start in (0..order).step_by(PANEL) {
            let end = order.min(start + PANEL);
            self.reflect_panel(&kernels, &v, &r, start..end)?;
            if end < order {
                self.reflect_rest(&v.part(start..v.rows, start..order))?;
            }
        }
        let mut args = v.args(Arg::Write);
        args.extend(r.args(Arg::Write));
        args.extend([Arg::ulong(order), Arg::Read(exponents)]);
        kernels.launch_items(self.stream, "finish_r", order * order, args)?;

        let q = (q_columns > 0).then(|| self.form_q(&v, q_columns));
        Ok((q.transpose()?, r))
    }

    /// Divides each column by a power of two near its largest element, and gives the exponents.
    fn scale_columns(&self, kernels: &Kernels, a: &Matrix) -> Result<Arc<Block>> {
        let exponents = self.stream.allocate(Type::Int32, a.columns)?;
        self.fill_integers(&exponents, a.columns, LEAST_EXPONENT)?;
        let groups = a.rows.div_ceil(CHUNK * kernels.group_size()) * a.columns;
        for name in ["find_exponents", "scale_columns"] {
            let mut args = a.args(Arg::Write);
            args.extend([a.rows, a.columns].map(Arg::ulong));
            args.push(Arg::Write(exponents.clone()));
            kernels.launch_groups(self.stream, name, groups, args)?;
        }
        Ok(exponents)
    }

    fn reflect_panel(
        &self,
        kernels: &Kernels,
        a: &Matrix,
        r: &Matrix,
        panel: Range<usize>,
    ) -> Result<()> {
        let max_groups = GROUPS_PER_UNIT * self.stream.limits().compute_units;
        let groups = a.rows.div_ceil(kernels.group_size()).min(max_groups);
        let mut before = self.stream.allocate(self.ty, (groups + 1) * PANEL)?;
        let mut after = self.stream.allocate(self.ty, (groups + 1) * PANEL)?;
        for next in panel.start..=panel.end {
            let mut args = a.args(Arg::Write);
            args.extend(r.args(Arg::Write));
            args.push(Arg::ulong(a.rows));
            args.extend([panel.start, next, panel.end].map(Arg::uint));
            args.extend([Arg::Read(before.clone()), Arg::Write(after.clone())]);
            kernels.launch_groups(self.stream, "reflect", groups, args)?;
            std::mem::swap(&mut before, &mut after);
        }
        Ok(())
    }

    /// Applies the reflections of the panel at the left of a matrix to its other columns.
    fn reflect_rest(&self, a: &Matrix) -> Result<()> {
        let v = a.part(0..a.rows, 0..PANEL);
        let products = self.product(&v.transposed(), a)?;
        let weights = products.part(0..PANEL, PANEL..a.columns);
        let gram = products.part(0..PANEL, 0..PANEL);
        self.solve_lower(&gram, &weights, Diagonal::Halved)?;
        self.subtract_product(&a.part(0..a.rows, PANEL..a.columns), &v, &weights)
    }

    fn form_q(&self, v: &Matrix, columns: usize) -> Result<Matrix> {
        let gram = self.product(&v.transposed(), v)?;
        let weights = self.to_row_major(&v.part(0..columns, 0..v.columns).transposed())?;
        self.solve_upper(&gram, &weights, Diagonal::Halved)?;
        let q = self.identity(v.rows, columns)?;
        self.subtract_product(&q, v, &weights)?;
        Ok(q)
    }
}
