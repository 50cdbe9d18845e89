//! Quick looks into Ruby objects.

use magnus::rb_sys::{AsRawValue, protect};
use magnus::value::ReprValue;
use magnus::{RArray, RClass, RString, TypedData, Value};
use opencl_core::{Class, Context, Handle, Object};
use rb_sys::{RB_TYPE_P, RTYPEDDATA_P, RTYPEDDATA_TYPE, rb_data_type_t, ruby_value_type::RUBY_T_DATA};
use std::ffi::{c_int, c_void};
use std::ptr;

/// Implements `TypedData` for a type whose class is in `known`. It is freed inside the collector, so its `Drop`
/// must not call Ruby.
macro_rules! typed_data {
    ($type:ident, $class:ident $(, $option:ident)*) => {
        // SAFETY: the data type is this type's alone.
        #[allow(unsafe_code)]
        unsafe impl magnus::TypedData for $type {
            fn class(ruby: &magnus::Ruby) -> magnus::RClass {
                ruby.get_inner(&$crate::known::$class)
            }

            fn data_type() -> &'static magnus::DataType {
                static TYPE: magnus::DataType = magnus::DataType::builder::<$type>(c"opencl_ruby_ffi")
                    .free_immediately()$(.$option())*.build();
                &TYPE
            }
        }
    };
}
pub(crate) use typed_data;

/// The C struct of a data object that is an instance of `class`; null for any other value.
#[inline]
pub(super) fn data(value: Value, class: RClass) -> *mut c_void {
    // SAFETY: `value` is a live object; typed and untyped data keep their pointer in the same place.
    unsafe {
        if RB_TYPE_P(value.as_raw(), RUBY_T_DATA) && value.is_kind_of(class) { *slot(value) } else { ptr::null_mut() }
    }
}

/// Where a data object keeps its pointer: after the header and two more words, in every Ruby so far.
pub(super) fn slot(value: Value) -> *mut *mut c_void {
    (value.as_raw() as *mut u8).wrapping_add(size_of::<rb_sys::RBasic>() + 2 * size_of::<usize>()).cast()
}

/// What Ruby's typed data objects hold.
pub trait Data {
    fn data_type() -> *const rb_data_type_t;

    /// # Safety
    /// `value` is an object of that type.
    #[inline]
    unsafe fn within(value: Value) -> *const Self
    where
        Self: Sized,
    {
        // SAFETY: the caller has checked that it is a data object.
        unsafe { (*slot(value)).cast() }
    }
}

impl<T: TypedData> Data for T {
    fn data_type() -> *const rb_data_type_t {
        // A `DataType` is an `rb_data_type_t`.
        ptr::from_ref(T::data_type()).cast()
    }
}

/// Shows `look` the `T` in `value`, if that is what it wraps. Unlike magnus's conversion this sets no jump buffer.
#[inline(always)]
pub fn peek<T: Data, R>(value: Value, look: impl FnOnce(&T) -> R) -> Option<R> {
    // SAFETY: an object of that type holds a `T`, and `value` keeps it alive.
    unsafe {
        let raw = value.as_raw();
        let matches = RB_TYPE_P(raw, RUBY_T_DATA) && RTYPEDDATA_P(raw) && RTYPEDDATA_TYPE(raw) == T::data_type();
        if matches { Some(look(&*T::within(value))) } else { None }
    }
}

/// Shows `look`, which must not call Ruby, the bytes of `string`.
#[inline]
pub fn with_bytes<R>(string: RString, look: impl FnOnce(&[u8]) -> R) -> R {
    // SAFETY: only Ruby could change or move the bytes.
    look(unsafe { string.as_slice() })
}

/// Shows `look`, which must not call Ruby, the entries of `array`.
#[inline]
pub fn with_entries<R>(array: RArray, look: impl FnOnce(&[Value]) -> R) -> R {
    // SAFETY: only Ruby could change or move the entries.
    look(unsafe { array.as_slice() })
}

/// The name of a Symbol, without a copy.
pub fn symbol_name(symbol: Value) -> Option<RString> {
    use magnus::rb_sys::FromRawValue;
    // SAFETY: the value is a Symbol, for which this cannot raise.
    let name =
        magnus::Symbol::from_value(symbol).map(|_| unsafe { Value::from_raw(rb_sys::rb_sym2str(symbol.as_raw())) });
    name.and_then(RString::from_value)
}

/// A number that stands for a Symbol for good. One that the collector may free has none.
#[inline]
pub fn symbol_tag(symbol: Value) -> Option<usize> {
    rb_sys::STATIC_SYM_P(symbol.as_raw()).then_some(symbol.as_raw() as usize)
}

pub fn identical(a: Value, b: Value) -> bool {
    a.as_raw() == b.as_raw()
}

/// Whether `value` is of `class` itself, with no singleton.
pub fn is_exactly(value: Value, class: RClass) -> bool {
    identical(value.class().as_value(), class.as_value())
}

/// A reference to the object at an address that Ruby code supplied.
pub fn foreign(
    class: &'static Class,
    address: usize,
    retain: bool,
    context: Option<&Context>,
) -> opencl_core::Result<Handle> {
    // SAFETY: a bare address is its giver's promise, as it is everywhere in FFI; docs/safety.md says so.
    unsafe { Handle::foreign(class, address, retain, context.map(Object::handle)) }
}

/// The name of the method that is running, as a Symbol.
pub fn current_method(_: &magnus::Ruby) -> Option<Value> {
    // SAFETY: this only reads the current frame, and a name that it gives is a live ID.
    unsafe {
        let name = rb_sys::rb_frame_this_func();
        (name != 0).then(|| magnus::rb_sys::FromRawValue::from_raw(rb_sys::rb_id2sym(name)))
    }
}

/// Calls the running method's `super` with the same arguments, keywords included.
pub fn call_super(_: &magnus::Ruby, args: &[Value]) -> Result<Value, magnus::Error> {
    // SAFETY: a `Value` is a VALUE, the count is that of the slice, and what Ruby returns is a live object.
    unsafe {
        let made = protect(|| {
            rb_sys::rb_call_super_kw(args.len() as c_int, args.as_ptr().cast(), rb_sys::rb_keyword_given_p())
        });
        made.map(|made| magnus::rb_sys::FromRawValue::from_raw(made))
    }
}

/// Gives `class` itself the allocator that it inherits, for which Ruby would search its ancestors at every object.
pub fn own_allocator(class: RClass) {
    // SAFETY: it is a class, and an allocator takes the class to allocate.
    unsafe { rb_sys::rb_define_alloc_func(class.as_raw(), rb_sys::rb_get_alloc_func(class.as_raw())) };
}
