//! ffi structs of one number, made for a small share of what ffi's `new` costs.
//!
//! Such a struct has no MemoryPointer, and no allocation of its own either: it lies in a slab with a few others. The
//! slab is a hidden String that each of them marks, so it is collected with the last.

use super::ffi::{Layout, Memory, READABLE, Struct, WRITABLE, ivar, place};
use super::object::slot;
use crate::known;
use magnus::rb_sys::{AsRawValue, FromRawValue};
use magnus::value::ReprValue;
use magnus::{RClass, Ruby, Value};
use rb_sys::{RUBY_DATA_FUNC, VALUE, rb_data_type_t};
use std::ffi::{c_long, c_void};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// One struct that is kept holds its whole slab, which therefore stays under a kilobyte.
const PER_SLAB: usize = 10;

/// The slab that is being filled, which is a root for the collector, and the places left in it.
static SLAB: AtomicUsize = AtomicUsize::new(0);
static ROOM: AtomicUsize = AtomicUsize::new(0);
static MODEL: OnceLock<Model> = OnceLock::new();

#[repr(C)]
struct Inline {
    fields: Struct,
    /// In case a later ffi's struct is longer.
    spare: [usize; 2],
    memory: Memory,
    value: [u8; 8],
    slab: VALUE,
}

/// How ffi wraps its structs.
struct Model {
    mark: RUBY_DATA_FUNC,
    /// From ffi 1.16 on, a subtype of its own type.
    data_type: Option<rb_data_type_t>,
}

// SAFETY: it is never changed, and points only to static data.
unsafe impl Sync for Model {}
// SAFETY: as above.
unsafe impl Send for Model {}

impl Model {
    fn of(blank: Value) -> Self {
        // SAFETY: `blank` is a data object; an untyped one has its mark function two words before its pointer. The
        // root is a static word that holds false or a slab.
        unsafe {
            rb_sys::rb_gc_register_address(SLAB.as_ptr().cast());
            if !rb_sys::RTYPEDDATA_P(blank.as_raw()) {
                return Self { mark: *slot(blank).sub(2).cast(), data_type: None };
            }
            let parent = rb_sys::RTYPEDDATA_TYPE(blank.as_raw());
            let mut own = rb_data_type_t { parent, ..*parent };
            own.function.dmark = Some(mark);
            own.function.dfree = None;
            Self { mark: (*parent).function.dmark, data_type: Some(own) }
        }
    }
}

unsafe extern "C" fn mark(inline: *mut c_void) {
    // SAFETY: Ruby passes what `cast` gave it, which starts with ffi's struct. Marking also pins the slab.
    unsafe {
        rb_sys::rb_gc_mark((*inline.cast::<Inline>()).slab);
        MODEL.get().and_then(|model| model.mark).inspect(|theirs| theirs(inline));
    }
}

/// An unused place, and its slab.
#[inline]
fn vacancy() -> (*mut Inline, VALUE) {
    // SAFETY: the GVL keeps other callers out. A slab has room for that many, and a String's bytes are word-aligned.
    unsafe {
        if ROOM.load(Relaxed) == 0 {
            // Frozen, or `Ractor.make_shareable` would call a method on it.
            let slab = rb_sys::rb_obj_freeze(rb_sys::rb_str_tmp_new((PER_SLAB * size_of::<Inline>()) as c_long));
            // Fetches the slab's cache lines at once, where each struct would wait for its own.
            rb_sys::RSTRING_PTR(slab).cast::<Inline>().cast_mut().write_bytes(0, PER_SLAB);
            SLAB.store(slab as usize, Relaxed);
            ROOM.store(PER_SLAB, Relaxed);
        }
        let (slab, room) = (SLAB.load(Relaxed) as VALUE, ROOM.load(Relaxed));
        ROOM.store(room - 1, Relaxed);
        (rb_sys::RSTRING_PTR(slab).cast::<Inline>().cast_mut().add(PER_SLAB - room), slab)
    }
}

/// What it takes to make the structs of one class. The class and its layout are never collected or moved.
pub struct Mould {
    class: VALUE,
    layout: VALUE,
    model: &'static Model,
}

impl Mould {
    pub fn of(class: RClass, size: usize) -> Result<Self, magnus::Error> {
        let ruby = Ruby::get_with(class);
        let (blank, layout): (Value, _) = (class.funcall("allocate", ())?, ivar(class.as_value(), id!("@layout")));
        // SAFETY: this is a StructLayout's C struct.
        let sized = place::<Layout>(layout, &known::FFI_LAYOUT).is_some_and(|it| unsafe { *it.read().size } == size);
        assert!(sized && size <= 8 && place::<Struct>(blank, &known::FFI_STRUCT).is_some());
        [class.as_value(), layout].into_iter().for_each(|it| ruby.gc_register_mark_object(it));
        Ok(Self { class: class.as_raw(), layout: layout.as_raw(), model: MODEL.get_or_init(|| Model::of(blank)) })
    }

    /// A struct that holds `bytes`, as many as the class's size, unless `class` is another.
    #[inline(always)]
    pub fn cast(&self, class: Value, bytes: &[u8]) -> Option<Value> {
        // SAFETY: `of` checked the layout. The slab stays the root until the object that marks it has been made.
        (class.as_raw() == self.class).then(|| unsafe {
            let ((inline, slab), layout) = (vacancy(), (*slot(Value::from_raw(self.layout))).cast());
            let (address, size) = ((&raw mut (*inline).value) as usize, bytes.len() as c_long);
            let (memory, pointer) = (&raw const (*inline).memory, rb_sys::Qnil.into());
            inline.write(Inline {
                fields: Struct { layout, memory, references: 0, layout_object: self.layout, pointer },
                spare: [0; 2],
                memory: Memory { address, size, flags: READABLE | WRITABLE, type_size: 1 },
                value: [0; 8],
                slab,
            });
            (&mut (*inline).value)[..bytes.len()].copy_from_slice(bytes);
            Value::from_raw(match &self.model.data_type {
                Some(data_type) => rb_sys::rb_data_typed_object_wrap(self.class, inline.cast(), data_type),
                None => rb_sys::rb_data_object_wrap(self.class, inline.cast(), Some(mark), None),
            })
        })
    }
}
