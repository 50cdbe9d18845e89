//! A quick `new` for `Int1`, `Float1` and their kin, which programs make for every launch.

use crate::call::{Call, Defined, Result};
use crate::known;
use crate::sys::ffi::Mould;
use crate::sys::object::call_super;
use magnus::value::ReprValue;
use magnus::{Fixnum, Float, Object, RClass, Ruby, Value};
use opencl_core::{Bytes, Scalar};
use std::sync::OnceLock;

/// Leaves subclasses, and all but a plain number that fits, to ffi.
#[inline(always)]
fn new(call: &Call, mould: Option<&Mould>, scalar: Scalar) -> Result<Value> {
    let real = |value| Float::from_value(value).map(Float::to_f64);
    let bytes = match (call.args, scalar) {
        ([value], Scalar::Float) => real(*value).map(|real| Bytes::new(&(real as f32).to_ne_bytes())),
        ([value], Scalar::Double) => real(*value).map(|real| Bytes::new(&real.to_ne_bytes())),
        ([value], _) => Fixnum::from_value(*value).and_then(|integer| scalar.integer(integer.to_i64().into())),
        _ => None,
    };
    match bytes.and_then(|bytes| mould?.cast(call.this, &bytes)) {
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
