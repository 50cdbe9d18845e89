//! Computing expressions on the host.

use super::backlog;
use crate::Session;
use crate::error::Result;
use crate::graph::{Expr, ExprKind, Function, Node, Operand, Reducer, Source, State, View};
use crate::host::{self, Buffer, Data, Interrupt, Strided};
use crate::ops::Op;
use crate::schedule::Graph;
use crate::shape::{Layout, SmallVec, size_of_shape};
use crate::types::{Number, Type};
use std::borrow::Cow;
use std::sync::Arc;

/// An operand whose elements are at hand.
pub struct HostOperand<'a> {
    elements: Elements,
    offset: isize,
    strides: Cow<'a, [isize]>,
}

enum Elements {
    Buffer(Arc<Buffer>),
    Number(Number),
    Positions(Type),
}

impl HostOperand<'_> {
    #[inline]
    pub fn strided(&self) -> Strided<'_> {
        let data = match &self.elements {
            Elements::Buffer(buffer) => Data::Buffer(buffer),
            Elements::Number(number) => Data::Number(*number),
            Elements::Positions(ty) => Data::Positions(*ty),
        };
        Strided {
            data,
            offset: self.offset,
            strides: &self.strides,
        }
    }

    fn row_major(buffer: Buffer, shape: &[usize]) -> Self {
        Self {
            elements: Elements::Buffer(Arc::new(buffer)),
            offset: 0,
            strides: Layout::row_major(shape).strides.to_vec().into(),
        }
    }
}

impl Session<'_> {
    #[inline]
    pub fn host_operand(&self, buffer: Buffer, shape: &[usize]) -> Operand {
        Operand::of(self.host_node(buffer, shape))
    }

    #[inline]
    pub(crate) fn host_node(&self, buffer: Buffer, shape: &[usize]) -> Arc<Node> {
        if buffer.len() >= self.host_limit {
            backlog::note_stored(buffer.as_bytes().len());
        }
        Node::new(
            buffer.ty(),
            shape,
            State::Host(Arc::new(buffer)),
            self.host_queue(),
        )
    }

    /// The operand's elements in row-major order, converted to `ty`.
    pub(crate) fn buffer_of(&self, operand: &Operand, ty: Type) -> Result<Arc<Buffer>> {
        match operand.whole_node().filter(|node| node.ty == ty) {
            Some(node) => self.fetch_whole(node),
            None => self.converted_on_host(operand, ty).map(Arc::new),
        }
    }

    /// A new operand on the host with the same elements, converted to `ty`. Broadcast elements are copied only once.
    pub(crate) fn host_copy(&self, operand: &Operand, ty: Type) -> Result<Operand> {
        let distinct = operand.without_repeats();
        let buffer = self.converted_on_host(&distinct, ty)?;
        self.host_operand(buffer, distinct.shape())
            .broadcast(operand.shape())
    }

    fn converted_on_host(&self, operand: &Operand, ty: Type) -> Result<Buffer> {
        self.compute_on_host(
            &Expr::map(Op::Copy, ty, [operand.clone()]),
            ty,
            operand.shape(),
        )
    }

    /// Stores every pending node of a graph on the host.
    pub(super) fn compute_graph_on_host(&self, graph: &Graph) -> Result<()> {
        for (id, expr) in graph.pending() {
            self.store_on_host(graph.node(id), expr)?;
        }
        Ok(())
    }

    pub(super) fn store_on_host(&self, node: &Node, expr: &Expr) -> Result<()> {
        let buffer = self.compute_on_host(expr, node.ty, &node.shape)?;
        node.store(State::Host(Arc::new(buffer)), None);
        Ok(())
    }

    /// The elements of a result of that type and shape. Operands that are on the device are fetched.
    pub(crate) fn compute_on_host(&self, expr: &Expr, ty: Type, shape: &[usize]) -> Result<Buffer> {
        if expr.is_custom() {
            // Only a process that cannot reach the device asks this, and that says why.
            self.stream()?;
        }
        let mut operands = smallvec::SmallVec::<[HostOperand; 3]>::new();
        for operand in &expr.operands {
            operands.push(self.at_hand(operand)?);
        }
        let strided: smallvec::SmallVec<[Strided; 3]> =
            operands.iter().map(HostOperand::strided).collect();
        self.on_host(expr.work(), |interrupt| {
            run(expr, ty, shape, &strided, interrupt)
        })
    }

    #[inline]
    pub(crate) fn at_hand<'a>(&self, operand: &'a Operand) -> Result<HostOperand<'a>> {
        let view = &operand.view;
        let elements = match &operand.source {
            Source::Number(number) => Elements::Number(*number),
            _ if !view.lists.is_empty() => return self.gathered(operand),
            Source::Positions => Elements::Positions(operand.ty),
            Source::Node(node) => return self.node_at_hand(node, &view.layout, &view.shape),
        };
        Ok(HostOperand {
            elements,
            offset: view.layout.offset,
            strides: Cow::Borrowed(&view.layout.strides),
        })
    }

    #[inline]
    fn node_at_hand<'a>(
        &self,
        node: &Arc<Node>,
        layout: &'a Layout,
        shape: &[usize],
    ) -> Result<HostOperand<'a>> {
        let (buffer, start) = match node.buffer() {
            Some(buffer) => (buffer, 0),
            None => self.fetch(node, layout.span(shape))?,
        };
        Ok(HostOperand {
            elements: Elements::Buffer(buffer),
            offset: layout.offset - start as isize,
            strides: Cow::Borrowed(&layout.strides),
        })
    }

    fn gathered<'a>(&self, operand: &Operand) -> Result<HostOperand<'a>> {
        let positions = self.positions_on_host(&operand.view)?;
        let buffer = match operand.node() {
            Some(node) => {
                let whole = self.fetch_whole(node)?;
                self.on_host(positions.len(), |interrupt| {
                    host::gather(&whole, &positions, interrupt)
                })?
            }
            None => Buffer::from(
                positions
                    .into_iter()
                    .map(|position| position as i64)
                    .collect::<Vec<_>>(),
            ),
        };
        Ok(HostOperand::row_major(buffer, operand.shape()))
    }

    /// The position of each element of a view, in row-major order.
    pub(crate) fn positions_on_host(&self, view: &View) -> Result<Vec<usize>> {
        let at_hand = view
            .lists
            .iter()
            .map(|list| self.node_at_hand(&list.node, &list.layout, &view.shape));
        let at_hand = at_hand.collect::<Result<SmallVec<_>>>()?;
        let strides = view.lists.iter().map(|list| list.stride);
        let lists: SmallVec<_> = at_hand
            .iter()
            .map(HostOperand::strided)
            .zip(strides)
            .collect();
        let Layout { offset, strides } = &view.layout;
        self.on_host(view.size(), |interrupt| {
            host::positions(&view.shape, *offset, strides, &lists, interrupt)
        })
    }
}

fn run(
    expr: &Expr,
    ty: Type,
    shape: &[usize],
    operands: &[Strided],
    interrupt: &Interrupt,
) -> host::Result<Buffer> {
    let operand_shape = expr.operands[0].shape();
    match &expr.kind {
        ExprKind::Map {
            function: Function::Op(op),
            ty,
        } => host::map(*op, *ty, shape, operands, interrupt),
        ExprKind::Reduce {
            reducer: Reducer::Builtin(reduction),
            ty,
            kept,
            ..
        } => host::reduce(
            *reduction,
            *ty,
            operand_shape,
            *kept,
            operands[0],
            interrupt,
        ),
        ExprKind::Reduce {
            reducer: Reducer::Locate(reduction),
            kept,
            ..
        } => host::locate(
            *reduction,
            operand_shape,
            *kept,
            operands[0],
            operands[1],
            interrupt,
        ),
        ExprKind::Product(product) => {
            let sides = [product.m, product.n, product.k];
            let products = host::product(
                ty,
                &product.batches,
                sides,
                operands[0],
                operands[1],
                interrupt,
            )?;
            with_parts(products, size_of_shape(shape), product.m * product.n)
        }
        ExprKind::Concatenate { starts } => {
            let mut whole = Buffer::filled(Number::integer(ty, 0), size_of_shape(shape))?;
            let layout = Layout::row_major(shape);
            for ((operand, source), start) in expr.operands.iter().zip(operands).zip(starts) {
                interrupt.check()?;
                host::assign(
                    &mut whole,
                    operand.shape(),
                    layout.position(start),
                    &layout.strides,
                    *source,
                );
            }
            Ok(whole)
        }
        ExprKind::Map {
            function: Function::Custom(_),
            ..
        }
        | ExprKind::Reduce {
            reducer: Reducer::Custom { .. },
            ..
        } => {
            unreachable!("a program's own OpenCL C runs only on the device")
        }
    }
}

/// A product that was recorded for the device may have room for the sums of several parts of k. The first gets all.
fn with_parts(products: Buffer, size: usize, matrix_size: usize) -> host::Result<Buffer> {
    if products.len() == size {
        return Ok(products);
    }
    let batches = products.len() / matrix_size;
    let source = Strided {
        data: Data::Buffer(&products),
        offset: 0,
        strides: &[matrix_size as isize, 1],
    };
    let mut parts = Buffer::filled(Number::integer(products.ty(), 0), size)?;
    host::assign(
        &mut parts,
        &[batches, matrix_size],
        0,
        &[(size / batches) as isize, 1],
        source,
    );
    Ok(parts)
}
