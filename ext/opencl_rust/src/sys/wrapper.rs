//! The Ruby objects around a [`Handle`].
//!
//! Most events are never looked at. So that one costs no allocation, the object's data pointer holds a [`Stub`] until
//! the first look, and only then a boxed `Handle`.

use super::object::{Data, slot};
use crate::handle::Handle;
use crate::known;
use magnus::rb_sys::{AsRawValue, FromRawValue};
use magnus::{RClass, Ruby, Value};
use opencl_core::generated as cl;
use opencl_core::{Queue, Receipt};
use rb_sys::rbimpl_typeddata_flags::{RUBY_TYPED_FREE_IMMEDIATELY, RUBY_TYPED_WB_PROTECTED};
use rb_sys::{VALUE, rb_data_type_t};
use std::ffi::c_void;
use std::mem::offset_of;
use std::sync::Arc;

/// The commands that get receipts.
const COMMAND_TYPES: [u32; 3] = [cl::COMMAND_NDRANGE_KERNEL, cl::COMMAND_READ_BUFFER, cl::COMMAND_WRITE_BUFFER];
/// A page stays under a kilobyte. For more, malloc would first merge the small blocks that the driver is about to reuse.
const LINES: usize = 128;

/// What [`LINES`] receipts in a row have in common.
pub struct Page {
    pub queue: Arc<Queue>,
    first: u64,
    /// One for each line and command type. Each holds its own index, so its address leads back to the page.
    marks: [u16; LINES * COMMAND_TYPES.len()],
}

impl Page {
    #[cold]
    pub fn new(queue: Arc<Queue>, first: u64) -> Arc<Self> {
        Arc::new(Self { queue, first, marks: std::array::from_fn(|index| index as u16) })
    }

    /// The receipt of that number, after turning the page if it is full.
    #[inline]
    pub fn stub(self: &mut Arc<Self>, number: u64, command_type: u32) -> Stub {
        if number.wrapping_sub(self.first) >= LINES as u64 {
            *self = Self::new(self.queue.clone(), number);
        }
        let kind = COMMAND_TYPES.iter().position(|it| *it == command_type).expect("such a command gets no receipt");
        let index = (number - self.first) as usize * COMMAND_TYPES.len() + kind;
        Stub(Arc::into_raw(self.clone()).cast_mut().cast::<c_void>().wrapping_byte_add(Self::offset(index) + 1))
    }

    fn offset(index: usize) -> usize {
        offset_of!(Self, marks) + index * size_of::<u16>()
    }
}

/// A share in a page, as the address of a mark plus one. Being odd tells it from a box.
#[must_use]
pub struct Stub(*mut c_void);

impl Stub {
    #[inline]
    fn within(data: *mut c_void) -> Option<Self> {
        (data.addr() & 1 == 1).then_some(Self(data))
    }

    #[inline]
    fn into_parts(self) -> (Arc<Page>, usize) {
        // SAFETY: this undoes `Page::stub`, and each stub is taken apart once.
        unsafe {
            let mark = self.0.byte_sub(1).cast::<u16>();
            let index = usize::from(*mark);
            (Arc::from_raw(mark.byte_sub(Page::offset(index)).cast()), index)
        }
    }

    #[cold]
    fn into_box(self) -> *mut c_void {
        let ((page, index), kinds) = (self.into_parts(), COMMAND_TYPES.len());
        let (number, command_type) = (page.first + (index / kinds) as u64, COMMAND_TYPES[index % kinds]);
        boxed(Receipt { queue: page.queue.clone(), number, command_type }.into())
    }

    /// The Event that holds it.
    #[inline]
    pub fn wrap(self, ruby: &Ruby) -> Value {
        object(ruby.get_inner(&known::EVENT).as_raw(), self.0)
    }
}

struct DataType(rb_data_type_t);

// SAFETY: it is never changed, and points only to static data.
unsafe impl Sync for DataType {}

static TYPE: DataType = {
    // SAFETY: every field is a number, or a pointer that may be null. Their set differs between Rubies.
    let mut fields: rb_data_type_t = unsafe { std::mem::zeroed() };
    fields.wrap_struct_name = c"opencl_ruby_ffi".as_ptr();
    fields.function.dfree = Some(free);
    fields.function.dsize = Some(size);
    fields.flags = RUBY_TYPED_FREE_IMMEDIATELY as VALUE | RUBY_TYPED_WB_PROTECTED as VALUE;
    DataType(fields)
};

/// Runs inside the collector, so nothing that it drops may call Ruby.
unsafe extern "C" fn free(data: *mut c_void) {
    match Stub::within(data) {
        Some(stub) => drop(stub.into_parts()),
        // SAFETY: what is not a stub came from `boxed`, and Ruby frees it once.
        None => drop(unsafe { Box::from_raw(data.cast::<Handle>()) }),
    }
}

unsafe extern "C" fn size(data: *const c_void) -> rb_sys::size_t {
    // SAFETY: what is not a stub came from `boxed`.
    Stub::within(data.cast_mut()).map_or_else(|| unsafe { &*data.cast::<Handle>() }.size() as _, |_| 0)
}

impl Data for Handle {
    #[inline]
    fn data_type() -> *const rb_data_type_t {
        &raw const TYPE.0
    }

    #[inline]
    unsafe fn within(value: Value) -> *const Self {
        // SAFETY: the caller has checked the object's type, and the box takes the stub's place at once.
        unsafe {
            if let Some(stub) = Stub::within(*slot(value)) {
                *slot(value) = stub.into_box();
            }
            (*slot(value)).cast()
        }
    }
}

fn boxed(handle: Handle) -> *mut c_void {
    Box::into_raw(Box::new(handle)).cast()
}

#[inline]
fn object(class: VALUE, data: *mut c_void) -> Value {
    // SAFETY: `class` is a class, and `data` is a stub or a box, which the new object now owns.
    unsafe { Value::from_raw(rb_sys::rb_data_typed_object_wrap(class, data, Handle::data_type())) }
}

#[inline]
pub fn wrap(class: RClass, handle: Handle) -> Value {
    object(class.as_raw(), boxed(handle))
}

/// Makes `class.allocate` give a released handle.
pub fn define_allocator(class: RClass) {
    extern "C" fn allocate(class: VALUE) -> VALUE {
        object(class, boxed(Handle::default())).as_raw()
    }
    // SAFETY: it is a class, and an allocator takes the class to allocate.
    unsafe { rb_sys::rb_define_alloc_func(class.as_raw(), Some(allocate)) };
}
