//! Calls that are accepted, as they always were, but are nearly always wrong.

use crate::ruby::constants::MISTAKES;
use crate::ruby::error::Result;
use magnus::value::ReprValue;
use magnus::{Ruby, Value};
use std::sync::atomic::AtomicBool;

/// `OpenCL.strict`, which also turns on the checks that need the compiler.
pub static STRICT: AtomicBool = AtomicBool::new(false);

/// Warns once for each line of the program, or raises in strict mode.
pub fn report(ruby: &Ruby, message: String) -> Result<()> {
    let _: Value = ruby.get_inner(&MISTAKES).funcall("report", (message,))?;
    Ok(())
}
