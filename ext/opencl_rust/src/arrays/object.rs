//! The Ruby objects of arrays.

use super::classes::{ArrayClass, NARRAY, class_of, is_same, refusal};
use super::session::with_session;
use crate::convert::values::{FromRuby, ToRuby};
use crate::ruby::error::{Error, Result, class_name};
use crate::ruby::object::{Held, define_allocator, peek, typed_data, wrap};
use magnus::value::ReprValue;
use magnus::{Class, DataTypeFunctions, Exception, RClass, Ruby, Value, kwargs};
use opencl_arrays::{Array, Kind, Number, Operand, Type};
use std::cell::Cell;
use std::sync::Arc;

pub fn define_allocators(ruby: &Ruby) {
    define_allocator::<RubyArray>(ruby.get_inner(&NARRAY));
    for ty in Type::all() {
        define_allocator::<RubyArray>(class_of(ruby, ty));
    }
}

#[derive(Clone, Copy, Default)]
pub struct Flags {
    /// Whether the public operators write their results to the array.
    pub inplace: bool,
    pub byte_swapped: bool,
    pub is_view: bool,
    /// A bit for each axis that an index such as `:sum` has made the default of reductions.
    pub marked_axes: u64,
}

#[derive(Default)]
pub struct RubyArray {
    /// Empty until `initialize`, and while there is a `number`.
    array: Held<Arc<Array>>,
    /// The element of an array with no dimensions, until something needs that as an [`Array`]. So the array that
    /// `coerce` makes for `2.5 * x` reaches the engine as a plain number.
    number: Cell<Option<Number>>,
    pub flags: Cell<Flags>,
}

typed_data!(RubyArray, NARRAY, wb_protected);

impl DataTypeFunctions for RubyArray {}

impl RubyArray {
    #[inline]
    pub fn create(class: RClass, array: Array, flags: Flags) -> Value {
        let object = Self::default();
        object.array.0.replace(Some(Arc::new(array)));
        object.flags.set(flags);
        wrap(class, object)
    }

    /// An array with no dimensions.
    pub fn of_number(class: RClass, number: Number) -> Value {
        let object = Self::default();
        object.number.set(Some(number));
        wrap(class, object)
    }

    /// Shows `look` the data of an object that may not have been initialized.
    #[inline]
    pub fn with<T>(value: Value, look: impl FnOnce(&Self) -> T) -> Result<T> {
        peek(value, look).ok_or_else(|| Error::wrong_type(value, "an array"))
    }

    /// The number of an object from [`Self::of_number`], unless that has been needed as an array since.
    #[inline]
    pub fn number(value: Value) -> Option<Number> {
        peek(value, |object: &Self| object.number.get())?
    }

    /// `None` if the object was never initialized.
    #[inline]
    pub fn array(value: Value) -> Result<Option<Arc<Array>>> {
        if let Some(number) = Self::number(value) {
            Self::store_number(value, number)?;
        }
        Self::with(value, |object| object.array.0.borrow().clone())
    }

    #[cold]
    fn store_number(value: Value, number: Number) -> Result<()> {
        let array = with_session(&Ruby::get_with(value), |session| {
            Array::new(session, &Operand::number(number), number.ty)
        })?;
        Self::with(value, |object| {
            // Another thread may have done it meanwhile.
            if object.number.take().is_some() {
                object.array.0.replace(Some(Arc::new(array)));
            }
        })
    }

    /// Makes the object stand for another array.
    pub fn replace(value: Value, array: Arc<Array>) -> Result<()> {
        check_frozen(value)?;
        Self::change_flags(value, |flags| flags.marked_axes = 0)?;
        Self::with(value, |object| {
            object.number.set(None);
            object.array.0.replace(Some(array));
        })
    }

    pub fn change_flags(value: Value, change: impl FnOnce(&mut Flags)) -> Result<()> {
        Self::with(value, |object| {
            let mut flags = object.flags.get();
            change(&mut flags);
            object.flags.set(flags);
        })
    }
}

impl ToRuby for Array {
    #[inline]
    fn to_ruby(self, ruby: &Ruby) -> Value {
        RubyArray::create(class_of(ruby, self.ty()), self, Flags::default())
    }
}

impl ArrayClass {
    /// An instance for an array of this type. As with `dup`, a subclass's `initialize` is not called.
    pub fn wrap(self, array: Array) -> Value {
        RubyArray::create(self.class, array, Flags::default())
    }
}

#[inline]
pub fn check_frozen(value: Value) -> Result<()> {
    if !value.is_frozen() {
        return Ok(());
    }
    let ruby = Ruby::get_with(value);
    let text = format!("can't modify frozen {}", class_name(value));
    let arguments = (text, kwargs!(&ruby, "receiver" => value));
    let exception: Exception = ruby.exception_frozen_error().new_instance(arguments)?;
    Err(magnus::Error::from(exception).into())
}

/// An array as a receiver or an argument.
pub struct ArrayArg {
    pub value: Value,
    pub array: Arc<Array>,
    pub flags: Flags,
}

impl ArrayArg {
    /// `None` if it is no array.
    #[inline]
    pub fn find(value: Value) -> Result<Option<Self>> {
        let look = |object: &RubyArray| (object.array.0.borrow().clone(), object.flags.get());
        let Some((array, flags)) = peek(value, look) else {
            return Ok(None);
        };
        let array = match array {
            Some(array) => array,
            None => RubyArray::array(value)?
                .ok_or_else(|| refusal(Kind::Runtime, "cannot read unallocated NArray"))?,
        };
        Ok(Some(Self {
            value,
            array,
            flags,
        }))
    }

    /// The object's class, which its views and copies have too.
    #[inline]
    pub fn class(&self, ruby: &Ruby) -> Result<RClass> {
        let class = class_of(ruby, self.array.ty());
        // What magnus calls the class may be a singleton class.
        if is_same(self.value.class(), class) {
            return Ok(class);
        }
        let kernel_class: Value = ruby
            .module_kernel()
            .funcall("instance_method", ("class",))?;
        Ok(kernel_class.funcall("bind_call", (self.value,))?)
    }

    /// The flags of a copy.
    pub fn inherited_flags(&self) -> Flags {
        Flags {
            byte_swapped: self.flags.byte_swapped,
            ..Flags::default()
        }
    }

    #[inline]
    pub fn view(&self, ruby: &Ruby, view: Array) -> Result<Value> {
        let flags = Flags {
            is_view: true,
            ..self.inherited_flags()
        };
        Ok(RubyArray::create(self.class(ruby)?, view, flags))
    }
}

impl FromRuby for ArrayArg {
    #[inline]
    fn from_ruby(value: Value, _: &str) -> Result<Self> {
        Self::find(value)?.ok_or_else(|| Error::wrong_type(value, "an array"))
    }
}
