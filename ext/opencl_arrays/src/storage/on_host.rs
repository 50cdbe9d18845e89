//! Writes to elements on the host.

use super::{Storage, Write};
use crate::Session;
use crate::error::Result;
use crate::graph::{Node, Operand, State, View};
use crate::host::{self, Buffer};
use crate::types::Number;
use opencl_core::lock;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

impl Storage {
    /// Writes one element, if the array is only on the host and nothing else can see its value.
    #[inline]
    pub fn set_element(&self, position: usize, number: Number) -> Result<bool> {
        self.check_frozen()?;
        let contents = &mut *lock(&self.contents);
        let Some(buffer) = contents.node.as_mut().and_then(|node| node.buffer_mut()) else {
            return Ok(false);
        };
        buffer.set(position, number);
        contents.version += 1;
        Ok(true)
    }

    pub(super) fn write_on_host(
        &self,
        session: &Session,
        view: &View,
        mut source: Operand,
        write: Write,
    ) -> Result<bool> {
        if view.size() < session.host_limit && !source.is_on_host() {
            session.finish_on_host(&source)?;
        }
        // A source that reads this array shares its node, and a write to a shared node copies the whole array.
        if source.node().is_some() && lock(&self.contents).holds(source.node()) {
            source = session.host_copy(&source, self.ty)?;
        }
        if view.lists.is_empty() {
            let source = session.at_hand(&source)?;
            let layout = &view.layout;
            let assign = |buffer: &mut Buffer| {
                host::assign(
                    buffer,
                    &view.shape,
                    layout.offset,
                    &layout.strides,
                    source.strided(),
                )
            };
            return self.change_on_host(session, write, assign);
        }
        let positions = session.positions_on_host(view)?;
        let values = session.buffer_of(&source, self.ty)?;
        self.change_on_host(session, write, |buffer| {
            host::scatter(buffer, &positions, &values)
        })
    }

    fn change_on_host(
        &self,
        session: &Session,
        write: Write,
        change: impl FnOnce(&mut Buffer),
    ) -> Result<bool> {
        let mut guard = lock(&self.contents);
        if guard
            .node
            .as_mut()
            .and_then(|node| node.buffer_mut())
            .is_none()
        {
            drop(guard);
            self.move_to_host(session)?;
            guard = lock(&self.contents);
        }
        let contents = &mut *guard;
        let is_admitted = contents.admits(write);
        let Some(buffer) = contents
            .node
            .as_mut()
            .and_then(|node| node.buffer_mut())
            .filter(|_| is_admitted)
        else {
            return Ok(false);
        };
        change(buffer);
        contents.version += 1;
        Ok(true)
    }

    /// Gives the storage a buffer of its own, unless another thread writes meanwhile.
    fn move_to_host(&self, session: &Session) -> Result<()> {
        let version = lock(&self.contents).version;
        let old = self.node();
        let shared =
            session.to_host(&self.operand_of(old.clone(), View::row_major(&[self.size])))?;
        let buffer = Arc::try_unwrap(shared).or_else(|shared| shared.try_clone())?;
        let node = Node::new(
            self.ty,
            &[self.size],
            State::Host(Arc::new(buffer)),
            session.host_queue(),
        );
        let mut contents = lock(&self.contents);
        if contents.version == version
            && contents.holds(old.as_ref())
            && !old.as_ref().is_some_and(|old| old.is_lent())
        {
            contents.node = Some(node);
            self.small_writes.store(0, Relaxed);
        }
        Ok(())
    }
}
