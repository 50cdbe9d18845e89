//! The elements that an array shares with its views, and the choice of how to write to them.
//!
//! A write never changes a value that something else can see. It gives the storage another node: one with new memory, or
//! one that takes the old node's memory over.

mod in_place;
mod on_host;
mod repeats;

use crate::Session;
use crate::error::{Error, Kind, Result};
use crate::graph::{Node, Operand, Source, State, View};
use crate::session::{HOST_LIMIT, Place};
use crate::shape::Rectangle;
use crate::types::{Number, Type};
use opencl_core::lock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// A launch takes about as long as moving this many elements.
const LAUNCH_COST: usize = HOST_LIMIT;
/// A small write puts an array that has no memory yet on the host, if its upload costs at most this many launches.
const NEW_ARRAY_LAUNCHES: usize = 64;

pub struct Storage {
    pub ty: Type,
    pub size: usize,
    pub frozen: AtomicBool,
    /// The small writes on the device since the last large read or write.
    small_writes: AtomicUsize,
    contents: Mutex<Contents>,
}

#[derive(Default)]
struct Contents {
    /// `None` until it is first written, and once it is freed.
    node: Option<Arc<Node>>,
    /// How many writes there have been.
    version: u64,
    /// What the writes since the memory was new have spent on saving old values, in elements.
    undo_cost: usize,
}

/// One attempt at a write. If its values were made from the array's own, no other write may come in between.
#[derive(Clone, Copy)]
pub struct Write {
    after: Option<u64>,
}

impl Contents {
    fn admits(&self, write: Write) -> bool {
        write.after.is_none_or(|version| version == self.version)
    }

    fn holds(&self, node: Option<&Arc<Node>>) -> bool {
        self.node.as_ref().map(Arc::as_ptr) == node.map(Arc::as_ptr)
    }
}

impl Storage {
    #[inline]
    pub fn new(ty: Type, size: usize, node: Option<Arc<Node>>) -> Arc<Self> {
        Arc::new(Self {
            ty,
            size,
            frozen: false.into(),
            small_writes: 0.into(),
            contents: Mutex::new(Contents {
                node,
                ..Contents::default()
            }),
        })
    }

    #[inline]
    pub fn node(&self) -> Option<Arc<Node>> {
        lock(&self.contents).node.clone()
    }

    /// An element, if it is on the host.
    #[inline]
    pub fn element(&self, position: usize) -> Option<Number> {
        lock(&self.contents).node.as_ref()?.element(position)
    }

    pub fn free(&self, session: &Session) -> Result<()> {
        self.check_frozen()?;
        let node = {
            let mut contents = lock(&self.contents);
            contents.version += 1;
            contents.node.take()
        };
        node.map_or(Ok(()), |node| session.release(node))
    }

    #[inline]
    fn check_frozen(&self) -> Result<()> {
        if self.frozen.load(Relaxed) {
            return Err(Error::new(Kind::Frozen, "cannot write to a frozen array"));
        }
        Ok(())
    }

    /// Begins a write, whose values may be `derived` from the present ones.
    pub fn begin_write(&self, derived: bool) -> Result<Write> {
        self.check_frozen()?;
        let after = derived.then(|| lock(&self.contents).version);
        Ok(Write { after })
    }

    /// Writes `source`, which has the view's shape. Gives false, with nothing written, if another thread was in the way.
    pub fn write(
        self: &Arc<Self>,
        session: &Session,
        view: &View,
        source: Operand,
        write: Write,
    ) -> Result<bool> {
        if view.size() == 0 {
            return Ok(true);
        }
        let is_lent = self.node().is_some_and(|node| node.is_lent());
        if !is_lent && view.size() == self.size && view.is_contiguous() {
            return Ok(
                self.replace(session.node_of(&source, self.ty)?, |contents| {
                    contents.admits(write)
                }),
            );
        }
        if !is_lent && self.writes_on_host(session, view, &source)? {
            return self.write_on_host(session, view, source, write);
        }
        let source = session.readable_on_device(&source, self.ty)?;
        // Copying the rest costs less than saving the old values would, and leaves the write lazy.
        let covers_most = view.lists.is_empty() && 3 * view.size() >= 2 * self.size;
        let slice = (covers_most && !is_lent)
            .then(|| Rectangle::of_slice(&view.layout, &view.shape, self.size));
        if let Some((shape, rectangle)) = slice.flatten() {
            let old = self.node();
            let base = self.operand_of(old.clone(), View::row_major(&shape));
            let node = session.node_of(&session.overlay(&base, &rectangle, &source)?, self.ty)?;
            let version = lock(&self.contents).version;
            let is_unchanged =
                |contents: &Contents| contents.holds(old.as_ref()) && contents.version == version;
            return Ok(self.replace(node, |contents| {
                contents.admits(write) && is_unchanged(contents)
            }));
        }
        if view.may_repeat
            && !matches!(source.source, Source::Number(_))
            && !session.is_injective(view)?
        {
            let (view, source) = session.last_writes(view, self.size, &source)?;
            return self.write_in_place(session, &view, &source, write);
        }
        let distinct = view.without_repeats();
        let source = match source.source {
            Source::Number(number) => Operand::filled(number, &distinct.shape),
            _ => source,
        };
        self.write_in_place(session, &distinct, &source, write)
    }

    /// The elements of one of its nodes through a view. Those that were never written are zero.
    #[inline]
    pub fn operand_of(&self, node: Option<Arc<Node>>, view: View) -> Operand {
        // A large read needs the array on the device, so earlier small writes are no longer a reason to move it.
        if self.size >= HOST_LIMIT && view.size() >= HOST_LIMIT {
            self.small_writes.store(0, Relaxed);
        }
        let Some(node) = node else {
            return Operand::filled(Number::integer(self.ty, 0), &view.shape);
        };
        match node.constant() {
            Some(number) => Operand::filled(number, &view.shape),
            None => Operand::new(node, view),
        }
    }

    /// Puts a node with new memory in place of the present one, if that `is_allowed`.
    fn replace(&self, node: Arc<Node>, is_allowed: impl FnOnce(&Contents) -> bool) -> bool {
        let mut contents = lock(&self.contents);
        if !is_allowed(&contents) || contents.node.as_ref().is_some_and(|old| old.is_lent()) {
            return false;
        }
        let new = Contents {
            node: Some(node),
            version: contents.version + 1,
            ..Contents::default()
        };
        let old = std::mem::replace(&mut *contents, new);
        self.small_writes.store(0, Relaxed);
        drop(contents);
        drop(old);
        true
    }

    /// A small write stays on the host if the array is only there. An array on the device moves once the launches of
    /// such writes have cost as much as moving it would.
    fn writes_on_host(&self, session: &Session, view: &View, source: &Operand) -> Result<bool> {
        if self.is_small_write(session, view, source) {
            let contents = lock(&self.contents);
            let affordable_launches = |state: &State| match state {
                State::Host(_) => usize::MAX,
                State::Constant(_) => NEW_ARRAY_LAUNCHES,
                _ => self.small_writes.load(Relaxed) + 1,
            };
            let launches = match &contents.node {
                Some(node) => node.peek(|state, _| affordable_launches(state)),
                None => NEW_ARRAY_LAUNCHES,
            };
            if launches >= self.size.div_ceil(session.host_limit) {
                return Ok(true);
            }
            self.small_writes.fetch_add(1, Relaxed);
        } else {
            self.small_writes.store(0, Relaxed);
        }
        let place = session.place(view.size(), || false, self.ty.needs_doubles())?;
        Ok(place == Place::Host)
    }

    /// Whether the host could do a write quickly.
    fn is_small_write(&self, session: &Session, view: &View, source: &Operand) -> bool {
        if view.size() >= session.host_limit || !view.list_nodes().all(|node| node.is_on_host()) {
            return false;
        }
        if source.is_on_host() {
            return true;
        }
        // Fetching the source takes a wait, which pays only if it keeps a large array on the host.
        self.size >= session.host_limit && session.needs_only_small_work(source)
    }
}
