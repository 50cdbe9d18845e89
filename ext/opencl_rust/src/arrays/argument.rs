//! Arrays as arguments of a program's own kernels.

use super::object::ArrayArg;
use super::session::with_session;
use crate::convert::type_probe;
use crate::ruby::error::{Error, Result};
use magnus::{Ruby, Value};
use opencl_arrays::Array;
use opencl_core::{Argument, Kernel, Param, ParamKind, Scalar};
use std::sync::Arc;

const FROZEN: &str = "a frozen array can only be passed as a pointer to const";

/// The argument for the kernel's parameter at `index`, if `value` is an array.
pub fn argument(
    ruby: &Ruby,
    kernel: &Kernel,
    index: usize,
    value: Value,
) -> Result<Option<Argument>> {
    let Some(ArrayArg { array, .. }) = ArrayArg::find(value)? else {
        return Ok(None);
    };
    let refuse = |class, reason: String| {
        let label = kernel.label(index);
        Err(Error::new(class, format!("{label}: {reason}")))
    };
    let param = kernel.param(index)?;
    if let Some(reason) = mismatch(ruby, kernel, param, &array)? {
        return refuse(ruby.exception_type_error(), reason);
    }
    // Where the driver withholds the signature, the program is trusted.
    let may_write = param.kind == ParamKind::Pointer && !param.is_const;
    if may_write && array.is_frozen() {
        return refuse(ruby.exception_frozen_error(), FROZEN.into());
    }
    let mut loan = with_session(ruby, |session| {
        array
            .lend(session, kernel.context())
            .map_err(|it| it.about(&kernel.label(index)))
    })?;
    if may_write {
        // The kernel may keep the argument until after the array is frozen.
        loan.check_launches(move || {
            if array.is_frozen() {
                return Err(opencl_core::Error::frozen(format!(
                    "argument {index}: {FROZEN}"
                )));
            }
            Ok(())
        });
    } else if param.is_const {
        loan.make_read_only();
    }
    Ok(Some(Argument::Mem(Arc::new(loan))))
}

/// Why the array does not suit the parameter's type, if it does not. Signedness does not count, and a pointer to a struct
/// or to void takes any array.
fn mismatch(ruby: &Ruby, kernel: &Kernel, param: &Param, array: &Array) -> Result<Option<String>> {
    let ty = array.ty();
    let type_name = &param.type_name;
    let refusal = || format!("an array of {ty:?} cannot be passed as {type_name}");
    if param.kind == ParamKind::Unknown {
        return Ok(None);
    }
    if param.kind != ParamKind::Pointer {
        return Ok(Some(refusal()));
    }
    let Some((scalar, width)) = pointee(ruby, kernel, type_name)? else {
        return Ok(None);
    };
    let part = ty.real();
    if scalar.size() != part.size() || scalar.is_integer() == part.is_float() {
        let kind = if scalar.is_integer() {
            "integers"
        } else {
            "floats"
        };
        let bits = 8 * scalar.size();
        return Ok(Some(format!(
            "{}, which points to {kind} of {bits} bits",
            refusal()
        )));
    }
    let row = array.shape().last().unwrap_or(&1) * ty.size() / part.size();
    if width == 3 && !row.is_multiple_of(4) {
        return Ok(Some(format!(
            "{type_name} points to vectors of 3 that lie 4 elements apart, and the array's rows have {row}; \
             pad the rows to 4, or take a pointer to scalars and use vload3"
        )));
    }
    Ok(None)
}

/// The type and number of the components of what a pointer type points to, if that is a scalar or a vector.
fn pointee(ruby: &Ruby, kernel: &Kernel, pointer: &str) -> Result<Option<(Scalar, usize)>> {
    let name = pointer.trim_end_matches(['*', ' ']);
    if let Some(components) = Scalar::of_vector(name) {
        return Ok(Some(components));
    }
    if name == "void" || name.starts_with("struct ") {
        return Ok(None);
    }
    Ok(type_probe::measure(ruby, kernel, name)?.and_then(|info| info.components))
}
