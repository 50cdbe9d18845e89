//! The Ruby objects that own driver objects.

use crate::call::{Call, Defined, Fault, Result};
use crate::convert::{number, optional};
use crate::sys::object::peek;
use crate::sys::wrapper::{self, Page, Stub};
use crate::{known, upkeep};
use magnus::value::{Lazy, ReprValue};
use magnus::{RArray, RClass, Ruby, Value};
use opencl_core::generated as cl;
use opencl_core::{
    Accelerator, CommandBuffer, Context, Device, Error, Event, Issued, Kernel, Mem, Object, Owner, Platform, Program,
    Queue, Receipt, Sampler, stall,
};
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::sync::Arc;

#[derive(Default)]
pub struct Handle {
    state: RefCell<State>,
    /// Outlives a release, so that the handle can still be found in a Hash.
    address: Cell<usize>,
}

#[derive(Default)]
enum State {
    #[default]
    Released,
    /// A queue in a long run of commands also has the page of their receipts.
    Owned(Owner, Cell<Option<Arc<Page>>>),
    /// An event that the program has yet to look at.
    Unclaimed(Receipt),
}

impl From<Receipt> for Handle {
    fn from(receipt: Receipt) -> Self {
        Self { state: State::Unclaimed(receipt).into(), address: 0.into() }
    }
}

impl Handle {
    pub fn size(&self) -> usize {
        size_of::<Self>() + self.look(Mem::size).unwrap_or(0)
    }

    #[inline]
    pub fn any(&self) -> Option<Arc<dyn Object>> {
        if let State::Owned(owner, _) = &*self.state.borrow() {
            return Some(owner.object.clone());
        }
        self.claim().ok()?
    }

    /// Turns a receipt into its event.
    #[cold]
    fn claim(&self) -> opencl_core::Result<Option<Arc<dyn Object>>> {
        let event = match &*self.state.borrow() {
            State::Unclaimed(receipt) => receipt.redeem()?,
            _ => return Ok(None),
        };
        self.set(Owner::first(event.clone()));
        Ok(Some(event))
    }

    #[inline]
    pub fn get<T: Object>(&self) -> Option<Arc<T>> {
        (self.any()? as Arc<dyn Any + Send + Sync>).downcast().ok()
    }

    /// Shows `look`, which must not call Ruby, the object. This saves the two atomic operations of a share.
    #[inline(always)]
    pub fn look<T: Object, R>(&self, look: impl FnOnce(&T) -> R) -> Option<R> {
        let State::Owned(owner, _) = &*self.state.borrow() else { return None };
        (&*owner.object as &dyn Any).downcast_ref().map(look)
    }

    /// Has `launch`, which must not call Ruby, add to the run of commands that this queue is in, if it is in one.
    #[inline(always)]
    pub fn continue_run(&self, launch: impl FnOnce(&Arc<Queue>) -> Option<u64>) -> Option<Stub> {
        let State::Owned(_, current) = &*self.state.borrow() else { return None };
        let mut page = current.take()?;
        let stub = launch(&page.queue).map(|number| page.stub(number, cl::COMMAND_NDRANGE_KERNEL));
        current.set(Some(page));
        stub
    }

    /// Writes a receipt on this handle's page, if it still owns `queue`.
    fn stub(&self, queue: &Arc<Queue>, number: u64, command_type: u32) -> Option<Stub> {
        self.look(|own| std::ptr::eq(own, &**queue)).filter(|same| *same)?;
        let State::Owned(_, current) = &*self.state.borrow() else { return None };
        let mut page = current.take().unwrap_or_else(|| Page::new(queue.clone(), number));
        let stub = page.stub(number, command_type);
        current.set(Some(page));
        Some(stub)
    }

    fn set(&self, owner: Owner) {
        self.address.set(owner.object.handle().address());
        self.state.replace(State::Owned(owner, None.into()));
    }
}

/// A core type that has a Ruby class.
pub trait Wrapped: Object + Sized {
    const CLASS: &'static Lazy<RClass>;
}

/// What differs between the classes at run time.
struct Kind {
    class: &'static Lazy<RClass>,
    core: fn() -> &'static opencl_core::Class,
    adopt: fn(opencl_core::Handle) -> opencl_core::Result<Owner>,
}

macro_rules! kinds {
    ($($type:ident $class:ident),*) => {
        $(impl Wrapped for $type {
            const CLASS: &'static Lazy<RClass> = &known::$class;
        })*
        static KINDS: &[Kind] = &[$(Kind { class: &known::$class, core: $type::class, adopt: opencl_core::adopt::<$type> }),*];
    };
}

kinds! {
    Platform PLATFORM, Device DEVICE, Context CONTEXT, Queue QUEUE, Mem MEM, Program PROGRAM, Kernel KERNEL,
    Event EVENT, Sampler SAMPLER, Accelerator ACCELERATOR, CommandBuffer COMMAND_BUFFER
}

fn kind_of(value: Value) -> Result<&'static Kind> {
    let ruby = Ruby::get_with(value);
    let kind = KINDS.iter().find(|kind| value.is_kind_of(ruby.get_inner(kind.class)));
    kind.ok_or_else(|| Fault::wrong_type(value, "an OpenCL object"))
}

#[inline]
pub fn wrap<T: Wrapped>(ruby: &Ruby, object: Arc<T>) -> Value {
    let class = match (&*object as &dyn Any).downcast_ref::<Mem>().map(|mem| mem.kind) {
        None => T::CLASS,
        Some(cl::MEM_OBJECT_BUFFER) => &known::BUFFER,
        Some(cl::MEM_OBJECT_PIPE) => &known::PIPE,
        Some(_) => &known::IMAGE,
    };
    let handle = Handle::default();
    handle.set(Owner::first(object));
    wrapper::wrap(ruby.get_inner(class), handle)
}

/// [`wrap`] for a command that may have a receipt in place of an event. It was enqueued `on` what stands for `queue`.
#[inline]
pub fn wrap_issued(ruby: &Ruby, on: Value, queue: &Arc<Queue>, issued: Issued, command_type: u32) -> Value {
    let number = match issued {
        Issued::Event(event) => return wrap(ruby, event),
        Issued::Number(number) => number,
    };
    match peek(on, |handle: &Handle| handle.stub(queue, number, command_type)).flatten() {
        Some(stub) => stub.wrap(ruby),
        None => {
            wrapper::wrap(ruby.get_inner(&known::EVENT), Receipt { queue: queue.clone(), number, command_type }.into())
        }
    }
}

pub fn wrap_all<T: Wrapped>(ruby: &Ruby, objects: impl IntoIterator<Item = Arc<T>>) -> RArray {
    let array = ruby.ary_new();
    objects.into_iter().for_each(|object| _ = array.push(wrap(ruby, object)));
    array
}

/// The core object behind an argument.
#[inline]
pub fn object<T: Wrapped>(value: Value) -> Result<Arc<T>> {
    peek(value, Handle::get).flatten().map_or_else(|| stand_in(value), Ok)
}

/// 1.3.13 also took a pointer, or anything with `to_ptr`, for a handle.
#[cold]
fn stand_in<T: Wrapped>(value: Value) -> Result<Arc<T>> {
    let ruby = Ruby::get_with(value);
    let handle: Value = ruby.get_inner(T::CLASS).funcall("coerce_handle", (value,))?;
    any(handle)?;
    peek(handle, Handle::get).flatten().ok_or_else(|| Fault::wrong_type(value, T::class().noun))
}

/// The core object behind a handle of any class.
#[inline]
pub fn any(value: Value) -> Result<Arc<dyn Object>> {
    peek(value, Handle::any).flatten().ok_or_else(|| released(value))
}

#[cold]
fn released(value: Value) -> Fault {
    if let Some(Err(error)) = peek(value, Handle::claim) {
        return error.into();
    }
    kind_of(value).map_or_else(
        |fault| fault,
        |kind| {
            let class = (kind.core)();
            Error::new(class.invalid, format!("{} was used after its release", class.noun)).into()
        },
    )
}

fn with<T>(value: Value, use_it: impl FnOnce(&Handle) -> T) -> Result<T> {
    peek(value, use_it).ok_or_else(|| Fault::wrong_type(value, "an OpenCL object"))
}

/// `Native.adopt(handle, address, retain, context)`
fn adopt(call: &Call) -> Result<()> {
    let (kind, address) = (kind_of(call.arg(0))?, number(call.arg(1), "an address")?);
    let context = optional(call.arg(3), object::<Context>)?;
    let handle = crate::sys::object::foreign((kind.core)(), address, call.arg(2).to_bool(), context.as_deref())?;
    let owner = (kind.adopt)(handle)?;
    owner.object.expose();
    with(call.arg(0), |handle| handle.set(owner))
}

/// `Native.share(handle, other)`
fn share(call: &Call) -> Result<()> {
    let (kind, object) = (kind_of(call.arg(0))?, any(call.arg(1))?);
    if !object.handle().is((kind.core)()) {
        return Err(Fault::wrong_type(call.arg(1), (kind.core)().noun));
    }
    let owner = Owner::another(object)?;
    with(call.arg(0), |handle| handle.set(owner))
}

fn release(call: &Call) -> Result<()> {
    let backlog = stall::backlog();
    drop(with(call.arg(0), |handle| handle.state.take())?);
    upkeep::settle(call.ruby);
    if stall::backlog() > backlog { upkeep::clear_backlog(call.ruby) } else { Ok(()) }
}

fn same(call: &Call) -> Result<bool> {
    let (Ok(this), Some(Some(other))) = (with(call.this, Handle::any), peek(call.arg(0), Handle::any)) else {
        return Ok(crate::sys::object::identical(call.this, call.arg(0)));
    };
    let identity = |object: &dyn Object| (object.handle().address(), std::ptr::from_ref(object.handle().class()));
    Ok(this.is_some_and(|this| identity(&*this) == identity(&*other)))
}

pub fn reference_count(call: &Call) -> Result<u32> {
    Ok(any(call.this)?.handle().reference_count()?)
}

pub fn define(ruby: &Ruby) -> Defined {
    // Ruby copies an allocator when a subclass is defined, and these were defined first.
    for class in
        KINDS.iter().map(|kind| kind.class).chain([&known::HANDLE, &known::BUFFER, &known::IMAGE, &known::PIPE])
    {
        wrapper::define_allocator(ruby.get_inner(class));
    }
    methods!(ruby, HANDLE,
        "==" 1..=1 => same,
        "eql?" 1..=1 => same,
        "hash" 0..=0 => |call| with(call.this, |handle| (handle.any(), handle.address.get() >> 3).1),
    )?;
    methods!(ruby, Native,
        "adopt" 3..=4 => adopt,
        "share" 2..=2 => share,
        "release" 1..=1 => release,
        "released?" 1..=1 => |call| with(call.arg(0), |handle| matches!(*handle.state.borrow(), State::Released)),
        "address" 1..=1 => |call| Ok(any(call.arg(0))?.handle().address()),
        "expose" 1..=1 => |call| any(call.arg(0)).map(|object| object.expose()),
        "leak" 1..=1 => |call| any(call.arg(0)).map(std::mem::forget),
    )
}
