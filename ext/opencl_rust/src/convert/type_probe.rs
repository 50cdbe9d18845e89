//! Asking the compiler about a type of a kernel's program, through lib/opencl_ruby_ffi/internal/type_probe.rb.

use crate::ruby::constants::NATIVE;
use crate::ruby::error::Result;
use magnus::Ruby;
use magnus::value::ReprValue;
use opencl_core::{Kernel, Scalar, TypeInfo};

/// `None` if there is no answer. The first question about a name builds the program again.
pub fn measure(ruby: &Ruby, kernel: &Kernel, type_name: &str) -> Result<Option<TypeInfo>> {
    kernel.type_info(type_name, || {
        let question = (kernel.program_handle().address(), type_name);
        let answer: Option<(usize, Option<String>)> =
            ruby.get_inner(&NATIVE).funcall("measure_type", question)?;
        Ok(answer.map(|(size, name)| TypeInfo {
            size,
            scalar: name.as_deref().and_then(Scalar::named),
            components: name.as_deref().and_then(Scalar::of_vector),
        }))
    })
}
