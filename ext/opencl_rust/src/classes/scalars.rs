//! A quick `initialize` for `Int1`, `Float1` and their kin, which programs make for every launch.

use crate::call::{Call, Defined, Result};
use crate::known;
use crate::sys::ffi;
use magnus::value::ReprValue;
use magnus::{Fixnum, Float, Module, RClass, Ruby, Value};
use opencl_core::{Bytes, Scalar};

/// Leaves all but a plain number that fits to ffi's own conversions.
#[inline]
fn initialize(call: &Call, scalar: Scalar) -> Result<()> {
    let real = || Float::from_value(call.arg(0)).map(Float::to_f64);
    let bytes = match scalar {
        Scalar::Float => real().map(|real| Bytes::new(&(real as f32).to_ne_bytes())),
        Scalar::Double => real().map(|real| Bytes::new(&real.to_ne_bytes())),
        _ => Fixnum::from_value(call.arg(0)).and_then(|integer| scalar.integer(integer.to_i64().into())),
    };
    if !bytes.is_some_and(|bytes| ffi::initialize_scalar(call.this, &bytes)) {
        let _: Value = call.ruby.call_super(call.args)?;
    }
    Ok(())
}

pub fn define(ruby: &Ruby) -> Defined {
    use Scalar::{Double, Signed, Unsigned};
    macro_rules! scalars {
        ($($name:literal $scalar:expr),*) => {$({
            let class: RClass = ruby.get_inner(&known::NATIVE).funcall("inline_scalar", ($name,))?;
            methods!(@ class, Module::define_method, "initialize" 0..=1 => |call| initialize(call, $scalar),)?;
        })*};
    }
    scalars!("Char1" Signed(1), "Short1" Signed(2), "Int1" Signed(4), "Long1" Signed(8), "UChar1" Unsigned(1),
        "UShort1" Unsigned(2), "UInt1" Unsigned(4), "ULong1" Unsigned(8), "Float1" Scalar::Float, "Double1" Double);
    Ok(())
}
