//! Arrays as arguments of a program's own kernels.

use super::object::ArrayArg;
use super::session::with_session;
use crate::ruby::error::{Error, Result};
use magnus::{Ruby, Value};
use opencl_core::{Argument, Kernel, ParamKind, Scalar};
use std::sync::Arc;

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
    let (param, ty) = (kernel.param(index)?, array.ty());
    let refuse = |class, reason: String| {
        Err(Error::new(
            class,
            format!("{}: {reason}", kernel.label(index)),
        ))
    };
    // A pointer to a struct, a typedef or void takes any array. Signedness does not count.
    let pointee = Scalar::named(
        param
            .type_name
            .trim_end_matches(|it: char| it.is_numeric() || "* ".contains(it)),
    );
    let differs =
        pointee.is_some_and(|it| it.size() != ty.size() || it.is_integer() == ty.is_float());
    if differs || !matches!(param.kind, ParamKind::Pointer | ParamKind::Unknown) {
        return refuse(
            ruby.exception_type_error(),
            format!("an array of {ty:?} cannot be passed as {}", param.type_name),
        );
    }
    let loan = with_session(ruby, |session| {
        array
            .lend(session, kernel.context())
            .map_err(|it| it.about(&kernel.label(index)))
    })?;
    Ok(Some(Argument::Mem(Arc::new(loan))))
}
