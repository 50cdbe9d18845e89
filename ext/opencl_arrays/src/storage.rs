//! The elements that an array shares with its views, and writing to them.
//!
//! A write to all of them only puts another node in their place. Any other write changes the node's memory, so first
//! whatever else holds the node is computed, or left with it while the array moves to a copy.

use crate::Loan;
use crate::error::{Error, Kind, Result};
use crate::evaluate::Target;
use crate::graph::{Node, Operand, Source, View};
use crate::types::{Number, Type};
use crate::{Arg, Session};
use opencl_core::{Queue, lock};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// A launch takes about as long as a copy of this many elements.
const LAUNCH_COST: usize = 1 << 16;

pub struct Storage {
    pub ty: Type,
    pub size: usize,
    /// The queue that it was made on.
    pub queue: Arc<Queue>,
    pub frozen: AtomicBool,
    state: Mutex<State>,
}

struct State {
    /// `None` until it is first written, and once it is freed.
    node: Option<Arc<Node>>,
    /// The number of the latest write, and of the latest that has begun.
    written: u64,
    begun: u64,
}

/// One attempt at a write. It fails if it was to come straight `after` a write that is no longer the latest.
#[derive(Clone, Copy)]
pub struct Write {
    number: u64,
    after: Option<u64>,
}

impl State {
    /// Says whether the write may go ahead. It can be repeated, as the call of the driver may be.
    fn admit(&mut self, write: Write) -> bool {
        let is_next = write
            .after
            .is_none_or(|after| [after, write.number].contains(&self.written));
        self.written = if is_next { write.number } else { self.written };
        is_next
    }
}

struct WriteClaim {
    storage: Arc<Storage>,
    write: Write,
}

impl crate::runtime::Claim for WriteClaim {
    fn acquire(&self) -> Option<Arc<crate::Block>> {
        let mut state = lock(&self.storage.state);
        let block = state.node.as_ref()?.writable_block()?;
        state.admit(self.write).then_some(block)
    }

    /// `admit` can be repeated.
    fn revert(&self) {}
}

impl Storage {
    pub fn new(queue: Arc<Queue>, ty: Type, size: usize, node: Option<Arc<Node>>) -> Arc<Self> {
        Arc::new(Self {
            ty,
            size,
            queue,
            frozen: false.into(),
            state: Mutex::new(State {
                node,
                written: 0,
                begun: 0,
            }),
        })
    }

    pub fn node(&self) -> Option<Arc<Node>> {
        lock(&self.state).node.clone()
    }

    pub fn free(&self) -> Result<()> {
        self.check_frozen().map(|()| lock(&self.state).node = None)
    }

    fn check_frozen(&self) -> Result<()> {
        if self.frozen.load(Relaxed) {
            Err(Error::new(Kind::Frozen, "cannot write to a frozen array"))
        } else {
            Ok(())
        }
    }

    /// Begins a write. If its values are `derived` from the present ones, no other write may come in between.
    pub fn begin_write(&self, derived: bool) -> Result<Write> {
        self.check_frozen()?;
        let mut state = lock(&self.state);
        state.begun += 1;
        Ok(Write {
            number: state.begun,
            after: derived.then_some(state.written),
        })
    }

    /// Writes `source`, which has the view's shape. Gives false, with nothing written, if another thread was in the way.
    pub fn write(
        self: &Arc<Self>,
        session: &Session,
        view: &View,
        mut source: Operand,
        write: Write,
    ) -> Result<bool> {
        if view.size() == 0 {
            return Ok(true);
        }
        if view.size() == self.size
            && view.is_contiguous()
            && !self.node().is_some_and(|node| node.is_lent())
        {
            let node = session.node_of(&source, self.ty)?;
            let mut state = lock(&self.state);
            let admitted =
                !state.node.as_ref().is_some_and(|node| node.is_lent()) && state.admit(write);
            state.node = if admitted {
                Some(node)
            } else {
                state.node.take()
            };
            return Ok(admitted);
        }
        // Read first, then write. Two wrapped buffers may be the same one.
        let is_own = |node: &Arc<Node>| self.node().is_some_and(|own| Arc::ptr_eq(node, &own));
        if source
            .node()
            .is_some_and(|node| node.is_lent() || is_own(node))
        {
            source = Operand::of(session.copy(&source, source.ty)?);
        }
        if view.may_repeat && !matches!(source.source, Source::Number(_)) {
            source = self.last_for_each_position(session, view, &source)?;
        }
        self.make_writable(session)?;
        let claim = Arc::new(WriteClaim {
            storage: self.clone(),
            write,
        });
        session.write(
            &source,
            &Target {
                ty: self.ty,
                view,
                size: self.size,
                keeps_greatest: false,
            },
            Arg::Claim(claim),
        )
    }

    /// Gives all elements that the view puts in one position the value of the last of them, so their order cannot matter.
    fn last_for_each_position(
        &self,
        session: &Session,
        view: &View,
        source: &Operand,
    ) -> Result<Operand> {
        let ty = Type::Int32;
        if Type::index_for(view.size()) != ty {
            return Err(Error::new(
                Kind::Range,
                "at most 2**31 - 1 elements can be written through an index array",
            ));
        }
        let lasts = session.allocate(ty, self.size)?;
        let zeros = Operand::number(Number::integer(ty, 0)).broadcast(&view.shape)?;
        for (numbers, keeps_greatest) in
            [(zeros, false), (Operand::positions(ty, &view.shape), true)]
        {
            session.write(
                &numbers,
                &Target {
                    ty,
                    view,
                    size: self.size,
                    keeps_greatest,
                },
                Arg::Write(lasts.clone()),
            )?;
        }
        let lasts = session.copy(
            &session
                .stored(lasts, ty, &[self.size])
                .through(view.clone()),
            ty,
        )?;
        let values = Operand::of(session.node_of(source, source.ty)?);
        Ok(values.through(View::at_positions(lasts, &view.shape, true)))
    }

    /// Gives the storage a stored node that nothing else holds, unless another thread takes it meanwhile.
    fn make_writable(&self, session: &Session) -> Result<()> {
        let is_writable = || {
            lock(&self.state)
                .node
                .as_ref()
                .and_then(Node::writable_block)
                .is_some()
        };
        if is_writable() {
            return Ok(());
        }
        if let Some(node) = self.node() {
            session.evaluate(&node)?;
            let readers = node.readers();
            if readers.iter().fold(0, |cost, reader| {
                reader.size().min(self.size) + LAUNCH_COST + cost
            }) < self.size
            {
                readers
                    .iter()
                    .try_for_each(|reader| session.evaluate(reader).map(drop))?;
            }
        }
        if is_writable() {
            return Ok(());
        }
        let old = self.node();
        let zeros = || Operand::number(Number::integer(self.ty, 0)).broadcast(&[self.size]);
        let copy = session.copy(
            &old.clone().map(Operand::of).map_or_else(zeros, Ok)?,
            self.ty,
        )?;
        session.evaluate(&copy)?;
        let mut state = lock(&self.state);
        if state.node.as_ref().map(Arc::as_ptr) == old.as_ref().map(Arc::as_ptr) {
            state.node = Some(copy);
        }
        Ok(())
    }

    /// The memory, for a kernel of the program's to read and write.
    pub fn lend(&self, session: &Session) -> Result<Loan> {
        loop {
            self.make_writable(session)?;
            if let Some(loan) = lock(&self.state)
                .node
                .as_ref()
                .and_then(Node::writable_block)
                .map(Loan::new)
            {
                return Ok(loan);
            }
        }
    }
}
