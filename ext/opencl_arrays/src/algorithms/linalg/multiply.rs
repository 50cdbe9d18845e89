//! The matrix product, between parts of the matrices that are being factored.

use super::{Matrix, Solver};
use crate::Result;
use crate::algorithms::Product;
use crate::runtime::Arg;

impl Solver<'_> {
    pub(super) fn product(&self, a: &Matrix, b: &Matrix) -> Result<Matrix> {
        let c = self.row_major(a.rows, b.columns)?;
        self.multiply(&c, a, b, false)?;
        Ok(c)
    }

    /// `c -= a b`. They may share a block, but `c` shares no element with the others.
    pub(super) fn subtract_product(&self, c: &Matrix, a: &Matrix, b: &Matrix) -> Result<()> {
        if c.has_contiguous_rows() {
            self.multiply(c, a, b, true)
        } else {
            self.multiply(&c.transposed(), &b.transposed(), &a.transposed(), true)
        }
    }

    fn multiply(&self, c: &Matrix, a: &Matrix, b: &Matrix, subtracts: bool) -> Result<()> {
        assert_eq!([a.rows, a.columns, b.columns], [c.rows, b.rows, c.columns]);
        if c.rows == 0 || c.columns == 0 {
            return Ok(());
        }
        let product = Product {
            ty: self.ty,
            batches: [1, 1],
            m: c.rows,
            n: c.columns,
            k: a.columns,
        };
        let count = product.parts(&self.stream.limits());
        if count == 1 {
            return self.launch_product(&product, c, [a, b], subtracts);
        }
        let parts = self.row_major(count * c.rows, c.columns)?;
        self.launch_product(&product, &parts, [a, b], false)?;
        let mut args = vec![Arg::Read(parts.block), Arg::uint(count)];
        args.extend(c.args(Arg::Write));
        args.extend([
            Arg::ulong(c.rows),
            Arg::ulong(c.columns),
            Arg::uint(subtracts.into()),
        ]);
        self.copying
            .launch_items(self.stream, "add_parts", c.rows * c.columns, args)
    }

    fn launch_product(
        &self,
        product: &Product,
        out: &Matrix,
        [a, b]: [&Matrix; 2],
        subtracts: bool,
    ) -> Result<()> {
        let plan = product.plan(&self.stream.limits(), &a.layout(), &b.layout());
        let program = self.stream.program(("update", &plan.kernel), || {
            let element = self.ty.c_name();
            let lanes = plan.kernel.lanes();
            let kernel = plan.kernel.source(
                "update",
                "store_product",
                "global ELEMENT *out0, long offset0, long stride0, uint subtracts0",
                "out0, offset0, stride0, subtracts0",
            );
            format!(
                "#define ELEMENT {element}\n#define STORED {lanes}\n#define VECTOR {element}{lanes}\n{}#undef VECTOR\n{kernel}",
                include_str!("multiply.cl")
            )
        })?;
        let mut args = vec![Arg::Read(a.block.clone()), Arg::Read(b.block.clone())];
        args.extend(plan.arguments.iter().copied().map(Arg::Number));
        // The column stride is 1.
        args.extend(out.args(Arg::Write).into_iter().take(3));
        args.push(Arg::uint(subtracts.into()));
        self.stream
            .launch(&program, "update", plan.groups, plan.group_size, args)
    }
}
