//! An array: a view of elements that other arrays may share.

use crate::error::{Error, Kind, Result};
use crate::graph::{Node, Operand, Part, State, View};
use crate::host::Buffer;
use crate::ops::Op;
use crate::runtime::{Block, Loan};
use crate::shape::checked_size;
use crate::storage::Storage;
use crate::types::{Number, Type};
use crate::{Index, Input, Session};
use opencl_core::generated as cl;
use opencl_core::{Context, HostMemory, Mem, MemFlags, Memory, Queue};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// Every device can allocate this much at once, so a smaller array need not ask it.
const MIN_MAX_ALLOCATION: usize = 128 << 20;

pub struct Array {
    storage: Arc<Storage>,
    view: View,
}

impl Array {
    /// An array with no elements yet.
    pub fn unallocated(session: &Session, ty: Type, shape: &[usize]) -> Result<Self> {
        Self::over(session, ty, shape, || Ok(None))
    }

    /// An array of its own with the operand's elements, converted to `ty`.
    #[inline]
    pub fn new(session: &Session, operand: &Operand, ty: Type) -> Result<Self> {
        Self::over(session, ty, operand.shape(), || {
            session.node_of(operand, ty).map(Some)
        })
    }

    /// The elements stay on the host until the device needs them.
    pub fn from_host(session: &Session, buffer: Buffer, shape: &[usize]) -> Result<Self> {
        let ty = buffer.ty();
        if checked_size(shape)? != buffer.len() {
            return Err(Error::new(
                Kind::Shape,
                format!("{} elements do not fill the shape {shape:?}", buffer.len()),
            ));
        }
        if session.host_limit == 0
            && !buffer.is_empty()
            && session.can_use_device(ty.needs_doubles())?
        {
            let block = session.stream()?.upload_bytes(buffer.as_bytes())?;
            return Self::new(session, &session.device_operand(block, ty, shape)?, ty);
        }
        Self::over(session, ty, shape, || {
            Ok(Some(session.host_node(buffer, shape)))
        })
    }

    /// An array over the start of a buffer of the program's.
    pub fn wrap(session: &Session, ty: Type, shape: &[usize], mem: Arc<Mem>) -> Result<Self> {
        let stream = session.stream()?;
        let bytes = stream.bytes(ty, checked_size(shape)?)?;
        if mem.raw().kind() != cl::MEM_OBJECT_BUFFER {
            return Err(Error::new(Kind::Type, "only a Buffer can be wrapped"));
        }
        if !Arc::ptr_eq(mem.context(), stream.queue().context()) {
            return Err(Error::new(
                Kind::Argument,
                "the buffer belongs to another context than the arrays' queue",
            ));
        }
        if bytes > mem.size() {
            let text = format!(
                "the shape {shape:?} needs {bytes} bytes, and the buffer has {}",
                mem.size()
            );
            return Err(Error::new(Kind::Argument, text));
        }
        let node = Node::new(
            ty,
            shape,
            State::Device(Block::wrap(mem)),
            Some(stream.queue().clone()),
        );
        Self::over(session, ty, shape, || Ok(Some(node)))
    }

    #[inline]
    fn over(
        session: &Session,
        ty: Type,
        shape: &[usize],
        node: impl FnOnce() -> Result<Option<Arc<Node>>>,
    ) -> Result<Self> {
        let size = checked_size(shape)?;
        if size * ty.size() > MIN_MAX_ALLOCATION && session.can_use_device(ty.needs_doubles())? {
            session.stream()?.bytes(ty, size)?;
        }
        Ok(Self {
            storage: Storage::new(ty, size, node()?),
            view: View::row_major(shape),
        })
    }

    #[inline]
    pub fn ty(&self) -> Type {
        self.storage.ty
    }

    #[inline]
    pub fn shape(&self) -> &[usize] {
        &self.view.shape
    }

    pub fn is_contiguous(&self) -> bool {
        self.view.is_contiguous()
    }

    pub fn is_allocated(&self) -> bool {
        self.storage.node().is_some()
    }

    /// A queue of the context that it belongs to. An array on the host need have none.
    pub fn queue(&self) -> Option<Arc<Queue>> {
        self.storage.node()?.peek(|_, queue| queue.cloned())
    }

    /// Whether its values are in the device's memory, or are to be computed there.
    pub fn is_on_device(&self, session: &Session) -> Result<bool> {
        let Some(node) = self.storage.node() else {
            return Ok(false);
        };
        session.enter_node(&node)?;
        match node.state() {
            State::Host(_) => Ok(false),
            State::Device(_) | State::Overwritten(_) => Ok(true),
            State::Both(..) | State::Pending(_) => Ok(opencl_core::is_live()),
            State::Constant(_) => session.can_use_device(self.ty().needs_doubles()),
        }
    }

    /// Whether it can be read without the device, as a forked child must.
    pub fn is_on_host(&self, session: &Session) -> Result<bool> {
        Ok(!self.is_allocated() || self.operand(session)?.is_on_host())
    }

    /// Waits for all that it is a view of, which from then on is on the host too.
    pub fn keep_on_host(&self, session: &Session) -> Result<()> {
        let operand = self.operand(session)?;
        for node in operand.nodes().filter(|node| !node.is_on_host()) {
            session.fetch_whole(node)?;
        }
        Ok(())
    }

    /// From now on its elements cannot be written, through any view.
    pub fn freeze(&self) {
        self.storage.frozen.store(true, Relaxed);
    }

    pub fn is_frozen(&self) -> bool {
        self.storage.frozen.load(Relaxed)
    }

    pub fn free(&self, session: &Session) -> Result<()> {
        self.storage.free(session)
    }

    /// Has the session work in the array's context, and gives its node.
    #[inline]
    fn enter(&self, session: &Session) -> Result<Option<Arc<Node>>> {
        let node = self.storage.node();
        for node in node.iter().chain(self.view.list_nodes()) {
            session.enter_node(node)?;
        }
        Ok(node)
    }

    #[inline]
    fn allocated_node(&self, session: &Session) -> Result<Arc<Node>> {
        self.enter(session)?
            .ok_or_else(|| Error::new(Kind::Runtime, "cannot read unallocated NArray"))
    }

    /// Its present value.
    #[inline]
    pub fn operand(&self, session: &Session) -> Result<Operand> {
        let node = (self.view.size() > 0)
            .then(|| self.allocated_node(session))
            .transpose()?;
        Ok(self.storage.operand_of(node, self.view.clone()))
    }

    /// Starts the work that the arrays' elements need. What is needed together is computed together.
    pub fn evaluate_all(session: &Session, arrays: &[&Self]) -> Result<()> {
        let mut operands = crate::SmallVec::new();
        for array in arrays.iter().filter(|array| array.view.size() > 0) {
            operands.push(Operand::new(
                array.allocated_node(session)?,
                array.view.clone(),
            ));
        }
        session.evaluate_all(&operands)
    }

    /// The element at coordinates that are in range.
    #[inline]
    pub fn get(&self, session: &Session, coordinates: &[usize]) -> Result<Number> {
        if !self.view.lists.is_empty() {
            return session.element(&self.element_view(coordinates)?.operand(session)?);
        }
        let position = self.view.layout.position(coordinates) as usize;
        match self.storage.element(position) {
            Some(number) => Ok(number),
            None => session.element_at(&self.allocated_node(session)?, position),
        }
    }

    /// Writes a number of its type at coordinates that are in range.
    #[inline]
    pub fn set(&self, session: &Session, coordinates: &[usize], number: Number) -> Result<()> {
        let position = self.view.layout.position(coordinates) as usize;
        if self.view.lists.is_empty() && self.storage.set_element(position, number)? {
            return Ok(());
        }
        self.element_view(coordinates)?
            .store(session, || Ok(Operand::number(number).into()))
    }

    fn element_view(&self, coordinates: &[usize]) -> Result<Self> {
        self.slice(
            &coordinates
                .iter()
                .copied()
                .map(Part::At)
                .collect::<crate::SmallVec<_>>(),
        )
    }

    /// Waits for its elements, in row-major order.
    pub fn to_host(&self, session: &Session) -> Result<Arc<Buffer>> {
        session.to_host(&self.operand(session)?)
    }

    /// Copies its elements to host memory of the program's in row-major order, and waits for that.
    pub fn download(&self, session: &Session, host: HostMemory) -> Result<()> {
        let operand = self.operand(session)?;
        let ty = self.ty();
        if operand.size() == 0 {
            return Ok(());
        }
        // Bits must be made 0 or 1 on the way.
        let is_direct =
            operand.size() >= session.host_limit && !operand.is_on_host() && ty != Type::Bit;
        if !is_direct || !session.can_use_device(ty.needs_doubles())? {
            return Ok(host.write(session.to_host(&operand)?.as_bytes())?);
        }
        let (block, start) = session.run_on_device(&operand)?;
        session
            .stream()?
            .copy_to_host(&block, start * ty.size(), operand.size() * ty.size(), host)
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

    /// Writes a number where a mask of its shape is set.
    pub fn store_where(&self, session: &Session, mask: &Self, number: Number) -> Result<()> {
        let mask = mask.operand(session)?;
        let number = Operand::number(number);
        // An element that the view names twice must not get its old value back from where the mask is clear.
        if self.view.may_repeat {
            let selected = self
                .reshape(session, &[self.view.size()])?
                .index(session, vec![(0, Index::Array(mask))])?;
            return selected.store(session, || Ok(number.clone().into()));
        }
        self.update(session, || {
            let old = self
                .storage
                .operand_of(self.storage.node(), self.view.clone());
            let chosen = session.apply(
                Op::Select,
                &[mask.clone(), number.clone(), old].map(Input::from),
            )?;
            Ok(Some(chosen.into()))
        })
    }

    fn write(
        &self,
        session: &Session,
        derived: bool,
        mut source: impl FnMut() -> Result<Option<Input>>,
    ) -> Result<()> {
        self.enter(session)?;
        loop {
            let write = self.storage.begin_write(derived)?;
            let Some(source) = source()?.map(|input| input.to_operand(self.ty(), self.shape()))
            else {
                return Ok(());
            };
            if self.storage.write(session, &self.view, source?, write)? {
                return Ok(());
            }
        }
    }

    /// Its memory, as an argument for a kernel of the program's.
    pub fn lend(&self, session: &Session, context: &Arc<Context>) -> Result<Loan> {
        self.enter(session)?;
        let stream = session.stream()?;
        if !Arc::ptr_eq(stream.queue().context(), context) {
            let text =
                "the array belongs to another context; build the program on OpenCL::Arrays.context";
            return Err(Error::new(Kind::Argument, text));
        }
        let offset = self.view.layout.offset as usize * self.ty().size();
        let size = self.view.size() * self.ty().size();
        let alignment = stream.limits().alignment;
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
        }
        if size > 0 && !offset.is_multiple_of(alignment) {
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
            loan.narrow(stream.call(part)?);
        }
        Ok(loan)
    }

    #[inline]
    fn with_view(&self, view: View) -> Self {
        let storage = self.storage.clone();
        Self { storage, view }
    }

    #[inline]
    pub fn slice(&self, parts: &[Part]) -> Result<Self> {
        Ok(self.with_view(self.view.slice(parts)?))
    }

    pub fn transpose(&self, order: &[usize]) -> Result<Self> {
        Ok(self.with_view(self.view.transpose(order)?))
    }

    pub fn diagonal(&self, offset: isize, axes: [usize; 2]) -> Result<Self> {
        Ok(self.with_view(self.view.diagonal(offset, axes)?))
    }

    pub fn reshape(&self, session: &Session, shape: &[usize]) -> Result<Self> {
        self.enter(session)?;
        Ok(self.with_view(session.reshape_view(&self.view, self.storage.size, shape)?))
    }

    /// `indexes` name axes in rising order; see [`Session::index`].
    pub fn index(&self, session: &Session, indexes: Vec<(usize, Index)>) -> Result<Self> {
        self.enter(session)?;
        Ok(self.with_view(session.index(&self.view, indexes)?))
    }
}
