//! Values that are computed when they are needed, and the views through which operations read them.
//!
//! A node's value never changes while anything but its array holds it. So a pending node gives the same result whenever,
//! and on whichever thread, it is computed.

use crate::Block;
use crate::layout::{Layout, Shape, Short, merge};
use crate::operations::Op;
use crate::types::{Number, Type};
use opencl_core::lock;
use smallvec::SmallVec;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, Weak};

/// A row-major array's elements.
pub struct Node {
    pub ty: Type,
    pub shape: Shape,
    state: Mutex<State>,
    /// The nodes that were pending on this one when they were made.
    readers: Mutex<Short<Weak<Node>>>,
}

#[derive(Clone)]
pub enum State {
    Pending(Arc<Expression>),
    Stored(Arc<Block>),
}

/// One element-wise operation.
pub struct Expression {
    pub op: Op,
    /// The type that the operands are converted to.
    pub ty: Type,
    /// The node's shape, with the axes joined that all operands walk as one. Their views are over this shape.
    pub shape: Shape,
    pub operands: Vec<Operand>,
    /// How many kernels have computed it on the way to something else.
    pub times_computed: AtomicUsize,
}

/// Where the elements of a shape lie.
#[derive(Clone)]
pub struct View {
    pub shape: Shape,
    pub layout: Layout,
    /// These add to the positions that the layout gives.
    pub lists: Vec<IndexList>,
    /// Whether the lists may give a position more than once.
    pub may_repeat: bool,
}

/// Indexes along one axis, known to be in range.
#[derive(Clone)]
pub struct IndexList {
    pub node: Arc<Node>,
    /// Which of the node's elements each element of the view takes.
    pub layout: Layout,
    /// The stride of the indexed axis.
    pub stride: isize,
}

#[derive(Clone)]
pub enum Source {
    /// The same at every position.
    Number(Number),
    /// Each position's own number.
    Position,
    Node(Arc<Node>),
}

/// A value as it was when it was taken from an array, whatever is written to that later.
#[derive(Clone)]
pub struct Operand {
    pub ty: Type,
    pub(crate) source: Source,
    pub(crate) view: View,
}

impl View {
    pub fn row_major(shape: &[usize]) -> Self {
        Self {
            layout: Layout::row_major(shape),
            shape: Shape::from_slice(shape),
            lists: Vec::new(),
            may_repeat: false,
        }
    }

    /// The elements at the positions that a node holds.
    pub fn at_positions(node: Arc<Node>, shape: &[usize], may_repeat: bool) -> Self {
        let lists = vec![IndexList {
            node,
            layout: Layout::row_major(shape),
            stride: 1,
        }];
        Self {
            layout: Layout::zero(shape.len()),
            shape: shape.into(),
            lists,
            may_repeat,
        }
    }

    pub fn size(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn is_contiguous(&self) -> bool {
        self.lists.is_empty() && self.layout.is_row_major(&self.shape)
    }

    pub fn layouts(&self) -> impl Iterator<Item = &Layout> {
        [&self.layout]
            .into_iter()
            .chain(self.lists.iter().map(|list| &list.layout))
    }

    /// A view of another shape, with each layout changed in the same way.
    pub fn with(&self, shape: &[usize], change: impl Fn(&Layout) -> Layout) -> Self {
        let list = |list: &IndexList| IndexList {
            node: list.node.clone(),
            layout: change(&list.layout),
            ..*list
        };
        let shape = Shape::from_slice(shape);
        Self {
            shape,
            layout: change(&self.layout),
            lists: self.lists.iter().map(list).collect(),
            ..*self
        }
    }
}

impl Operand {
    pub fn number(number: Number) -> Self {
        Self {
            ty: number.ty,
            source: Source::Number(number),
            view: View::row_major(&[]),
        }
    }

    /// 0, 1, 2 and so on in row-major order, as an integer type. It takes no memory.
    pub fn positions(ty: Type, shape: &[usize]) -> Self {
        Self {
            ty,
            source: Source::Position,
            view: View::row_major(shape),
        }
    }

    pub(crate) fn of(node: Arc<Node>) -> Self {
        Self {
            ty: node.ty,
            view: View::row_major(&node.shape),
            source: Source::Node(node),
        }
    }

    /// The same source through another view.
    pub(crate) fn through(&self, view: View) -> Self {
        Self {
            ty: self.ty,
            source: self.source.clone(),
            view,
        }
    }

    pub fn shape(&self) -> &[usize] {
        &self.view.shape
    }

    pub fn size(&self) -> usize {
        self.view.size()
    }

    pub(crate) fn node(&self) -> Option<&Arc<Node>> {
        if let Source::Node(node) = &self.source {
            Some(node)
        } else {
            None
        }
    }

    /// Its own node, and those of its index lists.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = &Arc<Node>> {
        self.node()
            .into_iter()
            .chain(self.view.lists.iter().map(|list| &list.node))
    }
}

/// How much lies under a node.
#[derive(Default)]
pub struct Extent {
    /// The number of pending nodes, and of those among them that cost something.
    pub nodes: usize,
    pub operations: usize,
    /// The size in bytes of each stored node.
    pub arrays: Short<usize>,
}

impl Expression {
    /// Whether it only passes on a number or what it loads, perhaps converted.
    pub fn is_free(&self) -> bool {
        self.op.is_copy() && self.operands[0].view.lists.is_empty()
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Arc<Node>> {
        self.operands.iter().flat_map(Operand::nodes)
    }
}

impl Node {
    pub fn stored(block: Arc<Block>, ty: Type, shape: &[usize]) -> Arc<Self> {
        Arc::new(Self {
            ty,
            shape: shape.into(),
            state: Mutex::new(State::Stored(block)),
            readers: Mutex::default(),
        })
    }

    /// The result, of type `gives`, of an operation in the type `ty` on operands of one shape.
    pub fn pending(op: Op, ty: Type, gives: Type, mut operands: Vec<Operand>) -> Arc<Self> {
        let shape = operands[0].view.shape.clone();
        let merged = merge(
            &shape,
            &operands
                .iter()
                .flat_map(|operand| operand.view.layouts())
                .collect::<Short<_>>(),
        );
        let lengths: Shape = merged.iter().map(|(length, _)| *length).collect();
        if lengths.len() < shape.len() {
            let join = |it: &Layout| Layout {
                strides: merged.iter().map(|(_, last)| it.strides[*last]).collect(),
                ..*it
            };
            operands
                .iter_mut()
                .for_each(|operand| operand.view = operand.view.with(&lengths, join));
        }
        let expression = Arc::new(Expression {
            op,
            ty,
            shape: lengths,
            operands,
            times_computed: 0.into(),
        });
        let state = Mutex::new(State::Pending(expression.clone()));
        let node = Arc::new(Self {
            ty: gives,
            shape,
            state,
            readers: Mutex::default(),
        });
        expression.nodes().for_each(|read| read.add_reader(&node));
        node
    }

    pub fn size(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn state(&self) -> State {
        lock(&self.state).clone()
    }

    pub fn expression(&self) -> Option<Arc<Expression>> {
        if let State::Pending(expression) = &*lock(&self.state) {
            Some(expression.clone())
        } else {
            None
        }
    }

    pub fn extent(self: &Arc<Self>) -> Extent {
        let (mut extent, mut found, mut next) = (Extent::default(), SmallVec::<[_; 64]>::new(), 0);
        found.push(self.clone());
        while let Some(node) = found.get(next) {
            next += 1;
            let Some(expression) = node.expression() else {
                extent.arrays.push(node.size() * node.ty.size());
                continue;
            };
            extent.nodes += 1;
            extent.operations += usize::from(!expression.is_free());
            for read in expression.nodes() {
                if !found.iter().any(|node| Arc::ptr_eq(node, read)) {
                    found.push(read.clone());
                }
            }
        }
        extent
    }

    /// Gives the node's block: this one, unless another thread was first.
    pub fn store(&self, block: Arc<Block>) -> Arc<Block> {
        let mut state = lock(&self.state);
        if let State::Stored(first) = &*state {
            return first.clone();
        }
        *state = State::Stored(block.clone());
        block
    }

    /// Whether something that the arrays cannot watch may change its memory.
    pub fn is_lent(&self) -> bool {
        matches!(&*lock(&self.state), State::Stored(block) if block.is_lent())
    }

    /// The block, if writing to it would change nothing but what the holder of `self` sees.
    pub fn writable_block(self: &Arc<Self>) -> Option<Arc<Block>> {
        let State::Stored(block) = &*lock(&self.state) else {
            return None;
        };
        (block.is_lent() || (Arc::strong_count(self) == 1 && Arc::strong_count(block) == 1))
            .then(|| block.clone())
    }

    fn add_reader(&self, reader: &Arc<Self>) {
        let mut readers = lock(&self.readers);
        if readers.len() == readers.capacity() {
            readers.retain(|reader| {
                reader
                    .upgrade()
                    .is_some_and(|reader| reader.expression().is_some())
            });
            // So that the next search is as far off as this one was long.
            let left = readers.len();
            readers.reserve(left);
        }
        readers.push(Arc::downgrade(reader));
    }

    /// The nodes that are still pending on this one.
    pub fn readers(&self) -> Vec<Arc<Self>> {
        lock(&self.readers)
            .iter()
            .filter_map(Weak::upgrade)
            .filter(|reader| reader.expression().is_some())
            .collect()
    }
}
