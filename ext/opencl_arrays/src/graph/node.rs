//! Nodes, and where their elements are.

use super::{Expr, Source, View};
use crate::host::Buffer;
use crate::runtime::Block;
use crate::shape::{Shape, size_of_shape};
use crate::types::{Number, Type};
use opencl_core::{Queue, lock};
use rustc_hash::{FxHashMap, FxHasher};
use std::hash::{Hash, Hasher};
use std::mem::replace;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// A read of this many bytes takes little longer than one of a single element.
const PAGE_BYTES: usize = 32 << 10;
/// A node keeps up to this many of its pages.
const MAX_PAGES: usize = 2048;

static NEXT_SERIAL: AtomicU64 = AtomicU64::new(0);

/// A row-major array's elements.
pub struct Node {
    pub ty: Type,
    pub shape: Shape,
    /// Its place in the order of recording, which is after all its operands.
    pub serial: u64,
    /// Hashes of the operation that made it: alone, with its operands' operations, and with theirs too. A loop gives
    /// them again at each step. They are zero for a node that was never pending.
    pub signatures: [u64; 3],
    /// The longest chain of pending nodes that ends in it, when that was last known.
    pub depth: AtomicU32,
    /// Whether a kernel has computed it on the way to something else, and not stored it.
    pub was_computed: AtomicBool,
    inner: Mutex<Inner>,
}

struct Inner {
    state: State,
    /// A queue of the context that it belongs to. A value on the host need have none.
    queue: Option<Arc<Queue>>,
    /// What is known of a stored value. Few nodes have any.
    facts: Option<Box<Facts>>,
}

#[derive(Clone)]
pub enum State {
    /// The same number everywhere, which takes no memory.
    Constant(Number),
    Pending(Arc<Expr>),
    Host(Arc<Buffer>),
    Device(Arc<Block>),
    Both(Arc<Buffer>, Arc<Block>),
    /// A write has taken its memory over.
    Overwritten(Arc<Undo>),
}

/// How to get a value back from the one that a write made of it.
pub struct Undo {
    pub newer: Arc<Node>,
    pub written: View,
    /// What the written elements were before, in the shape of the view.
    pub saved: Arc<Node>,
}

/// Limits of the elements of an integer node.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub min: i128,
    pub max: i128,
    /// Whether both occur.
    pub is_exact: bool,
    /// Whether it is known that no element occurs twice.
    pub is_distinct: bool,
}

/// The repeating operations that made a stored node, and the nodes before it.
#[derive(Clone, Copy)]
pub struct History {
    /// A bit for each operation, chosen by its signature.
    pub operations: u64,
    /// Hashes of the last two orders in which they came, and how many times there has been a new one.
    pub latest: [u64; 2],
    pub orders: u8,
}

#[derive(Default)]
struct Facts {
    bounds: Option<Bounds>,
    history: Option<History>,
    /// How many times the program has waited for a kernel that read a few of its elements.
    small_reads: usize,
    /// The parts of a value on the device that have been fetched to the host, by their number.
    pages: FxHashMap<usize, Arc<Buffer>>,
}

impl Node {
    pub fn new(ty: Type, shape: &[usize], state: State, queue: Option<Arc<Queue>>) -> Arc<Self> {
        let (signatures, depth) = match &state {
            State::Pending(expr) => (signatures(expr, shape), depth_above(expr)),
            _ => Default::default(),
        };
        Arc::new(Self {
            ty,
            shape: Shape::from_slice(shape),
            serial: NEXT_SERIAL.fetch_add(1, Relaxed),
            signatures,
            depth: depth.into(),
            was_computed: false.into(),
            inner: Mutex::new(Inner {
                state,
                queue,
                facts: None,
            }),
        })
    }

    pub fn size(&self) -> usize {
        size_of_shape(&self.shape)
    }

    pub fn bytes(&self) -> usize {
        self.size() * self.ty.size()
    }

    pub fn state(&self) -> State {
        lock(&self.inner).state.clone()
    }

    /// Shows `look` its state and its queue, without counting references to them.
    pub fn peek<T>(&self, look: impl FnOnce(&State, Option<&Arc<Queue>>) -> T) -> T {
        let inner = lock(&self.inner);
        look(&inner.state, inner.queue.as_ref())
    }

    /// Gives the former state. The value must stay the same.
    pub fn replace_state(&self, state: State) -> State {
        replace(&mut lock(&self.inner).state, state)
    }

    /// Keeps the computed elements, unless another thread was first.
    pub fn store(&self, state: State, queue: Option<&Arc<Queue>>) {
        let mut inner = lock(&self.inner);
        if !matches!(inner.state, State::Pending(_) | State::Overwritten(_)) {
            return;
        }
        inner.queue = queue.cloned().or(inner.queue.take());
        self.depth.store(0, Relaxed);
        let former = replace(&mut inner.state, state);
        // Dropping it can give memory back to the driver, which must not happen under the lock.
        drop(inner);
        drop(former);
    }

    /// Keeps a copy on the device of a value that is on the host.
    pub fn keep_on_device(&self, block: &Arc<Block>, queue: &Arc<Queue>) {
        let mut inner = lock(&self.inner);
        inner.state = match &inner.state {
            State::Constant(_) => State::Device(block.clone()),
            State::Host(buffer) => State::Both(buffer.clone(), block.clone()),
            _ => return,
        };
        inner.queue = Some(queue.clone());
    }

    /// Keeps a copy on the host of a value that is on the device.
    pub fn keep_on_host(&self, buffer: &Arc<Buffer>) {
        let mut inner = lock(&self.inner);
        if let State::Device(block) = &inner.state {
            inner.state = State::Both(buffer.clone(), block.clone());
        }
    }

    #[inline]
    pub fn constant(&self) -> Option<Number> {
        self.peek(|state, _| match state {
            State::Constant(number) => Some(*number),
            _ => None,
        })
    }

    pub fn buffer(&self) -> Option<Arc<Buffer>> {
        self.peek(|state, _| state.buffer().cloned())
    }

    pub fn block(&self) -> Option<Arc<Block>> {
        self.peek(|state, _| state.block().cloned())
    }

    pub fn is_pending(&self) -> bool {
        self.peek(|state, _| matches!(state, State::Pending(_)))
    }

    pub fn is_on_host(&self) -> bool {
        self.peek(|state, _| matches!(state, State::Constant(_) | State::Host(_) | State::Both(..)))
    }

    /// Whether the elements at `span` are on the host: with the whole node, or in one fetched page.
    #[inline]
    pub fn is_span_on_host(&self, span: impl FnOnce() -> RangeInclusive<isize>) -> bool {
        let inner = lock(&self.inner);
        match (&inner.state, &inner.facts) {
            (State::Constant(_) | State::Host(_) | State::Both(..), _) => true,
            (State::Device(_), Some(facts)) if !facts.pages.is_empty() => {
                let (first, last) = span().into_inner();
                let page = first as usize / self.page_size();
                page == last as usize / self.page_size() && facts.pages.contains_key(&page)
            }
            _ => false,
        }
    }

    /// Whether something that the arrays cannot watch may change its memory.
    pub fn is_lent(&self) -> bool {
        self.peek(|state, _| state.block().is_some_and(|block| block.is_lent()))
    }

    /// Its elements for writing, if they are only on the host and nothing else can see them. Forgets all else about it.
    pub fn buffer_mut(self: &mut Arc<Self>) -> Option<&mut Buffer> {
        let node = Arc::get_mut(self)?;
        let inner = node.inner.get_mut().ok()?;
        let State::Host(buffer) = &mut inner.state else {
            return None;
        };
        inner.facts = None;
        Arc::get_mut(buffer)
    }

    pub fn bounds(&self) -> Option<Bounds> {
        lock(&self.inner).facts.as_ref()?.bounds
    }

    pub fn set_bounds(&self, bounds: Bounds) {
        lock(&self.inner).facts.get_or_insert_default().bounds = Some(bounds);
    }

    pub fn history(&self) -> Option<History> {
        lock(&self.inner).facts.as_ref()?.history
    }

    pub fn set_history(&self, history: History) {
        lock(&self.inner).facts.get_or_insert_default().history = Some(history);
    }

    /// Gives the number of such reads, with this one.
    pub fn count_small_read(&self) -> usize {
        let mut inner = lock(&self.inner);
        let facts = inner.facts.get_or_insert_default();
        facts.small_reads += 1;
        facts.small_reads
    }

    /// An element, if it is on the host.
    #[inline]
    pub fn element(&self, position: usize) -> Option<Number> {
        let inner = lock(&self.inner);
        match &inner.state {
            State::Constant(number) => Some(*number),
            State::Host(buffer) | State::Both(buffer, _) => Some(buffer.get(position)),
            _ => {
                let page_size = self.page_size();
                let pages = &inner.facts.as_ref()?.pages;
                let page = pages.get(&(position >> page_size.ilog2()))?;
                Some(page.get(position & (page_size - 1)))
            }
        }
    }

    /// The number of elements in a page. It is a power of two.
    #[inline]
    pub fn page_size(&self) -> usize {
        PAGE_BYTES >> self.ty.size().ilog2()
    }

    pub fn page(&self, number: usize) -> Option<Arc<Buffer>> {
        lock(&self.inner)
            .facts
            .as_ref()?
            .pages
            .get(&number)
            .cloned()
    }

    /// Keeps a page. All others are dropped first if there are too many.
    pub fn keep_page(&self, number: usize, page: Arc<Buffer>) {
        let mut inner = lock(&self.inner);
        let pages = &mut inner.facts.get_or_insert_default().pages;
        if pages.len() >= MAX_PAGES {
            pages.clear();
        }
        pages.insert(number, page);
    }

    /// Moves out the nodes that only this one holds.
    fn release_operands(&mut self, released: &mut Vec<Arc<Self>>) {
        let Ok(inner) = self.inner.get_mut() else {
            return;
        };
        match &mut inner.state {
            State::Pending(expr) => {
                for operand in Arc::get_mut(expr)
                    .into_iter()
                    .flat_map(|expr| &mut expr.operands)
                {
                    if let Source::Node(node) = replace(&mut operand.source, Source::Positions)
                        && Arc::strong_count(&node) == 1
                    {
                        released.push(node);
                    }
                }
            }
            State::Overwritten(undo) => {
                released.push(undo.newer.clone());
                inner.state = State::Constant(Number::integer(self.ty, 0));
            }
            State::Constant(_) | State::Host(_) | State::Device(_) | State::Both(..) => {}
        }
    }
}

impl Drop for Node {
    /// In a loop, since recursion along a chain could overflow the small stack of a Fiber.
    fn drop(&mut self) {
        let mut released = Vec::new();
        self.release_operands(&mut released);
        while let Some(node) = released.pop() {
            if let Some(mut node) = Arc::into_inner(node) {
                node.release_operands(&mut released);
            }
        }
    }
}

impl Bounds {
    /// Of some positions among `count` elements.
    pub fn of_positions(count: usize, is_distinct: bool) -> Self {
        Self {
            min: 0,
            max: count as i128 - 1,
            is_exact: false,
            is_distinct,
        }
    }
}

impl State {
    pub fn buffer(&self) -> Option<&Arc<Buffer>> {
        match self {
            Self::Host(buffer) | Self::Both(buffer, _) => Some(buffer),
            _ => None,
        }
    }

    pub fn block(&self) -> Option<&Arc<Block>> {
        match self {
            Self::Device(block) | Self::Both(_, block) => Some(block),
            _ => None,
        }
    }
}

fn signatures(expr: &Expr, shape: &[usize]) -> [u64; 3] {
    let mut hasher = FxHasher::default();
    expr.hash_operation(&mut hasher);
    let mut signatures = [hasher.finish(); 3];
    shape.hash(&mut hasher);
    for (level, signature) in signatures.iter_mut().enumerate().skip(1) {
        for node in expr.nodes() {
            node.signatures[level - 1].hash(&mut hasher);
        }
        *signature = hasher.finish();
    }
    signatures
}

fn depth_above(expr: &Expr) -> u32 {
    let deepest = expr.nodes().map(|node| node.depth.load(Relaxed)).max();
    deepest.unwrap_or(0).saturating_add(1)
}
