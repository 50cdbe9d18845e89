//! An array: a view of elements that other arrays may share.

use crate::Session;
use crate::apply::Input;
use crate::error::{Error, Kind, Result};
use crate::graph::{Node, Operand, View};
use crate::indexing::Index;
use crate::layout::checked_size;
use crate::storage::Storage;
use crate::types::{Number, Type};
use crate::view::Part;
use crate::{Block, Loan};
use opencl_core::generated as cl;
use opencl_core::{HostMemory, Mem, MemFlags, Memory, Queue};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

pub struct Array {
    storage: Arc<Storage>,
    view: View,
}

impl Array {
    /// An array with no elements yet.
    pub fn unallocated(session: &Session, ty: Type, shape: &[usize]) -> Result<Self> {
        Self::over(session, ty, shape, None)
    }

    /// An array of its own with the operand's elements, converted to `ty`.
    pub fn new(session: &Session, operand: &Operand, ty: Type) -> Result<Self> {
        Self::over(
            session,
            ty,
            operand.shape(),
            Some(session.node_of(operand, ty)?),
        )
    }

    /// See [`Session::upload`].
    pub fn upload(
        session: &Session,
        ty: Type,
        shape: &[usize],
        host: HostMemory,
        wait: bool,
    ) -> Result<Self> {
        let block = session.upload(ty, checked_size(shape)?, host, wait)?;
        Self::new(session, &session.stored(block, ty, shape), ty)
    }

    /// An array over the start of a buffer of the program's.
    pub fn wrap(session: &Session, ty: Type, shape: &[usize], mem: Arc<Mem>) -> Result<Self> {
        let bytes = session.bytes(ty, checked_size(shape)?)?;
        if mem.raw().kind() != cl::MEM_OBJECT_BUFFER {
            return Err(Error::new(Kind::Type, "only a Buffer can be wrapped"));
        } else if !Arc::ptr_eq(mem.context(), session.queue().context()) {
            return Err(Error::new(
                Kind::Argument,
                "the buffer belongs to another context than the arrays' queue",
            ));
        } else if bytes > mem.size() {
            let text = format!(
                "the shape {shape:?} needs {bytes} bytes, and the buffer has {}",
                mem.size()
            );
            return Err(Error::new(Kind::Argument, text));
        }
        Self::over(
            session,
            ty,
            shape,
            Some(Node::stored(Block::wrap(mem), ty, shape)),
        )
    }

    fn over(session: &Session, ty: Type, shape: &[usize], node: Option<Arc<Node>>) -> Result<Self> {
        let size = checked_size(shape)?;
        session.bytes(ty, size)?;
        Ok(Self {
            storage: Storage::new(session.queue().clone(), ty, size, node),
            view: View::row_major(shape),
        })
    }

    pub fn ty(&self) -> Type {
        self.storage.ty
    }

    pub fn shape(&self) -> &[usize] {
        &self.view.shape
    }

    pub fn is_contiguous(&self) -> bool {
        self.view.is_contiguous()
    }

    pub fn is_allocated(&self) -> bool {
        self.storage.node().is_some()
    }

    /// The queue that it was made on.
    pub fn queue(&self) -> &Arc<Queue> {
        &self.storage.queue
    }

    /// From now on its elements cannot be written, through any view.
    pub fn freeze(&self) {
        self.storage.frozen.store(true, Relaxed);
    }

    pub fn free(&self) -> Result<()> {
        self.storage.free()
    }

    fn check_context(&self, session: &Session) -> Result<()> {
        let text = "arrays of different contexts cannot be mixed; copy one across with to_binary and from_binary";
        let same = Arc::ptr_eq(self.queue().context(), session.queue().context());
        if same {
            Ok(())
        } else {
            Err(Error::new(Kind::Argument, text))
        }
    }

    /// Its present value.
    pub fn operand(&self, session: &Session) -> Result<Operand> {
        self.check_context(session)?;
        if self.view.size() == 0 {
            return Ok(Operand::number(Number::integer(self.ty(), 0))
                .through(View::row_major(self.shape())));
        }
        let node = self
            .storage
            .node()
            .ok_or_else(|| Error::new(Kind::Runtime, "cannot read unallocated NArray"))?;
        Ok(Operand::of(node).through(self.view.clone()))
    }

    /// Starts the work that its elements need.
    pub fn evaluate(&self, session: &Session) -> Result<()> {
        self.operand(session)?
            .nodes()
            .try_for_each(|node| session.evaluate(node).map(drop))?;
        session.flush();
        Ok(())
    }

    /// Copies its elements to the host in row-major order, and waits for that.
    pub fn download(&self, session: &Session, host: HostMemory) -> Result<()> {
        let (operand, ty) = (self.operand(session)?, self.ty());
        let (block, offset, _) = match operand.size() {
            0 => return Ok(()),
            // Bits go through a kernel, which makes each 0 or 1.
            _ if self.is_contiguous() && ty != Type::Bit => session.strided(&operand, ty)?,
            _ => (
                session.evaluate(&session.copy(&operand, ty)?)?,
                0,
                Default::default(),
            ),
        };
        session.copy_to_host(&block, offset * ty.size(), operand.size() * ty.size(), host)
    }

    /// Writes what `source` gives, broadcast and converted. That is asked again if another thread gets in the way.
    pub fn store(&self, session: &Session, source: impl Fn() -> Result<Input>) -> Result<()> {
        self.write(session, false, || source().map(Some))
    }

    /// As `store`, for values made from the array's own: no other thread's write is lost. `None` writes nothing.
    pub fn update(
        &self,
        session: &Session,
        source: impl FnMut() -> Result<Option<Input>>,
    ) -> Result<()> {
        self.write(session, true, source)
    }

    fn write(
        &self,
        session: &Session,
        derived: bool,
        mut source: impl FnMut() -> Result<Option<Input>>,
    ) -> Result<()> {
        self.check_context(session)?;
        loop {
            let write = self.storage.begin_write(derived)?;
            let Some(source) = source()? else {
                return Ok(());
            };
            if self.storage.write(
                session,
                &self.view,
                source.typed(self.ty())?.broadcast(self.shape())?,
                write,
            )? {
                return Ok(());
            }
        }
    }

    /// Its memory, as an argument for a kernel of the program's.
    pub fn lend(&self, session: &Session) -> Result<Loan> {
        let (offset, size) = (
            self.view.layout.offset as usize * self.ty().size(),
            self.view.size() * self.ty().size(),
        );
        let refuse = |reason: &str| {
            Err(Error::new(
                Kind::Argument,
                format!("{reason}; pass its dup, and store that back"),
            ))
        };
        if !self.is_contiguous() {
            return refuse(
                "a kernel takes only a contiguous array, and this view skips or reorders elements",
            );
        } else if size > 0 && !offset.is_multiple_of(session.limits().alignment) {
            let alignment = session.limits().alignment;
            return refuse(&format!(
                "this view starts {offset} bytes into its array, which is no multiple of {alignment}"
            ));
        }
        let mut loan = self.storage.lend(session)?;
        if offset > 0 && size > 0 {
            let whole = loan.buffer().clone();
            let part = move || {
                whole.sub_buffer(
                    MemFlags::empty(),
                    cl::BUFFER_CREATE_TYPE_REGION,
                    [offset, size],
                )
            };
            loan.narrow(session.call(part)?);
        }
        Ok(loan)
    }

    fn through(&self, view: View) -> Self {
        Self {
            storage: self.storage.clone(),
            view,
        }
    }

    pub fn slice(&self, parts: &[Part]) -> Result<Self> {
        Ok(self.through(self.view.slice(parts)?))
    }

    pub fn transpose(&self, order: &[usize]) -> Result<Self> {
        Ok(self.through(self.view.transpose(order)?))
    }

    pub fn diagonal(&self, offset: isize, axes: [usize; 2]) -> Result<Self> {
        Ok(self.through(self.view.diagonal(offset, axes)?))
    }

    pub fn reshape(&self, session: &Session, shape: &[usize]) -> Result<Self> {
        Ok(self.through(session.reshape_view(&self.view, self.storage.size, shape)?))
    }

    /// `indexes` name axes in rising order; see [`Session::index`].
    pub fn index(&self, session: &Session, indexes: Vec<(usize, Index)>) -> Result<Self> {
        Ok(self.through(session.index(&self.view, indexes)?))
    }
}
