//! A quick `new` for `Int1`, `Float1` and their kin, which programs make for every launch.

use crate::arguments::with_plain;
use crate::call::{Call, Defined, Result};
use crate::known;
use crate::sys::mould::Mould;
use crate::sys::object::{call_super, own_allocator};
use magnus::value::ReprValue;
use magnus::{Object, RClass, Ruby, Value};
use opencl_core::Scalar;
use std::sync::OnceLock;

/// Leaves subclasses, and all but a plain number that fits, to ffi.
#[inline(always)]
fn new(call: &Call, mould: Option<&Mould>, scalar: Scalar) -> Result<Value> {
    let cast = |value| with_plain(scalar, value, |bytes| mould?.cast(call.this, bytes))?;
    match call.args.first().filter(|_| call.args.len() == 1).copied().and_then(cast) {
        Some(made) => Ok(made),
        None => Ok(call_super(call.ruby, call.args)?),
    }
}

pub fn define(ruby: &Ruby) -> Defined {
    use Scalar::{Double, Signed, Unsigned};
    macro_rules! scalars {
        ($($name:literal $scalar:expr),*) => {$({
            static MOULD: OnceLock<Mould> = OnceLock::new();
            let class: RClass = ruby.get_inner(&known::NATIVE).funcall("inline_scalar", ($name,))?;
            own_allocator(class);
            let _ = MOULD.set(Mould::of(class, $scalar.size())?);
            methods!(@ class, Object::define_singleton_method,
                "new" 0..=usize::MAX => |call| new(call, MOULD.get(), $scalar),
            )?;
        })*};
    }
    scalars!("Char1" Signed(1), "Short1" Signed(2), "Int1" Signed(4), "Long1" Signed(8), "UChar1" Unsigned(1),
        "UShort1" Unsigned(2), "UInt1" Unsigned(4), "ULong1" Unsigned(8), "Float1" Scalar::Float, "Double1" Double);
    Ok(())
}
