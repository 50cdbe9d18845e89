//! Matrix products over the last two axes, broadcast over the others.

use crate::Session;
use crate::algorithms::Product;
use crate::error::{Error, Kind, Result};
use crate::graph::{Expr, ExprKind, Operand, View};
use crate::ops::{Op, Reduction};
use crate::session::Place;
use crate::shape::{Layout, Shape, broadcast_shapes, checked_size, merge_axes, size_of_shape};
use crate::types::{Number, Type};

/// A result of at most this many elements would leave most of a tile unused.
const SMALL_RESULT: usize = 32;

fn with_sides(batch: &[usize], sides: &[usize]) -> Shape {
    batch.iter().chain(sides).copied().collect()
}

impl Session<'_> {
    /// `a` is `[.., m, k]`, `b` is `[.., k, n]`, and the result `[.., m, n]`.
    pub fn product(&self, a: &Operand, b: &Operand) -> Result<Operand> {
        let (&[ref a_batch @ .., m, k], &[ref b_batch @ .., b_rows, n]) = (a.shape(), b.shape())
        else {
            return Err(Error::new(
                Kind::Dimension,
                "a matrix product needs two axes in each operand",
            ));
        };
        let ty = a.ty.promote(b.ty);
        if ty == Type::Bit {
            return Err(Error::new(
                Kind::Type,
                "a matrix product needs numbers, not bits",
            ));
        }
        if k != b_rows {
            return Err(Error::new(
                Kind::Shape,
                format!("cannot multiply {k} columns by {b_rows} rows"),
            ));
        }
        let batch = broadcast_shapes(a_batch, b_batch)?;
        let shape = with_sides(&batch, &[m, n]);
        if checked_size(&shape)? == 0 || k == 0 {
            return Ok(Operand::filled(Number::integer(ty, 0), &shape));
        }

        let (product, operands) = self.in_batches(ty, &batch, [m, n, k], a, b)?;
        let expr = Expr {
            kind: ExprKind::Product(product),
            operands: operands.clone().into(),
        };
        let is_on_host = || operands.iter().all(Operand::is_on_host);
        match self.place(expr.work(), is_on_host, expr.needs_doubles())? {
            Place::Host => self.record_at(Place::Host, expr, ty, &shape),
            Place::Device => self.reshape(&self.product_on_device(product, &operands)?, &shape),
        }
    }

    /// The operands with two axes of batches each. Where all batches share `b`, those of `a` become its rows.
    fn in_batches(
        &self,
        ty: Type,
        batch: &[usize],
        [m, n, k]: [usize; 3],
        a: &Operand,
        b: &Operand,
    ) -> Result<(Product, [Operand; 2])> {
        let batches = size_of_shape(batch);
        if b.size() == k * n
            && let Some(rows) = a.view.reshape(&[1, 1, batches * m, k])?
        {
            let product = Product {
                ty,
                batches: [1, 1],
                m: batches * m,
                n,
                k,
            };
            return Ok((
                product,
                [a.with_view(rows), self.reshape(b, &[1, 1, k, n])?],
            ));
        }
        let a = a.clone().broadcast(&with_sides(batch, &[m, k]))?;
        let b = b.clone().broadcast(&with_sides(batch, &[k, n]))?;
        let layouts = a.view.layouts().chain(b.view.layouts());
        let batch_layouts: Vec<Layout> = layouts
            .map(|layout| layout.select_axes(0..batch.len()))
            .collect();
        let (lengths, _) = merge_axes(batch, batch_layouts.iter());
        let inner = lengths.last().copied().unwrap_or(1);
        let batches = [batches / inner, inner];
        let operands = [
            self.reshape(&a, &with_sides(&batches, &[m, k]))?,
            self.reshape(&b, &with_sides(&batches, &[k, n]))?,
        ];
        Ok((
            Product {
                ty,
                batches,
                m,
                n,
                k,
            },
            operands,
        ))
    }

    /// The result has the elements of `[batches, m, n]`, in some shape.
    fn product_on_device(&self, product: Product, [a, b]: &[Operand; 2]) -> Result<Operand> {
        let Product {
            ty,
            batches,
            m,
            n,
            k,
        } = product;
        // Where each element is used once or twice, speed depends on memory alone, and a reduction also fuses.
        if m == 1 || n == 1 || m * n <= SMALL_RESULT {
            let a = self.reshape(a, &with_sides(&batches, &[m, k, 1]))?;
            let b = self.reshape(b, &with_sides(&batches, &[1, k, n]))?;
            return self.reduce(Reduction::Sum, &self.binary(Op::Mul, &a, b)?, &[3], ty);
        }
        if ty.is_complex() {
            return self.complex_product(product, a, b);
        }
        let parts = product.parts(&self.stream()?.limits());
        let expr = Expr {
            kind: ExprKind::Product(product),
            operands: [self.strided_node(a, ty)?, self.strided_node(b, ty)?].into(),
        };
        let sums = self.record_at(
            Place::Device,
            expr,
            ty,
            &with_sides(&batches, &[parts, m, n]),
        )?;
        if parts == 1 {
            return Ok(sums);
        }
        self.reduce(Reduction::Sum, &sums, &[2], ty)
    }

    fn complex_product(&self, product: Product, a: &Operand, b: &Operand) -> Result<Operand> {
        let real = Product {
            ty: product.ty.real(),
            ..product
        };
        let parts = |operand: &Operand| -> Result<[Operand; 2]> {
            let distinct = self.cast(&operand.without_repeats(), product.ty)?;
            let part = |op| self.unary(op, &distinct)?.broadcast(operand.shape());
            Ok([part(Op::Real)?, part(Op::Imag)?])
        };
        let [a_re, a_im] = parts(a)?;
        let [b_re, b_im] = parts(b)?;
        let times =
            |x: &Operand, y: &Operand| self.product_on_device(real, &[x.clone(), y.clone()]);
        let re = self.binary(Op::Sub, &times(&a_re, &b_re)?, times(&a_im, &b_im)?)?;
        let im = self.binary(Op::Add, &times(&a_re, &b_im)?, times(&a_im, &b_re)?)?;
        self.binary(Op::Complex, &re, im)
    }

    /// The operand as a node of that type, seen through an offset and strides only.
    fn strided_node(&self, operand: &Operand, ty: Type) -> Result<Operand> {
        if operand.ty == ty && operand.node().is_some() && operand.view.lists.is_empty() {
            return Ok(operand.clone());
        }
        let distinct = operand.without_repeats();
        let node = self.node_of(&distinct, ty)?;
        Operand::new(node, View::row_major(distinct.shape())).broadcast(operand.shape())
    }
}
