//! Medians along the last axis.

use super::kernels::{Defines, templates};
use crate::{Arg, Error, Kind, Operand, Result, Session};

/// The median of each row. NaN is left out, or with `keep_nan` is the result.
pub fn median(session: &Session, operand: &Operand, keep_nan: bool) -> Result<Operand> {
    let (ty, (length, others)) = (operand.ty, super::split_last_axis(operand)?);
    super::refuse_bits(ty, "a median")?;
    if length == 0 {
        return Err(Error::new(Kind::Shape, "an empty array has no median"));
    }
    let defines = Defines::default()
        .with("T", ty.c_name())
        .flag("FLOATING", ty.is_float());
    let kernels = defines.build(session, templates!("median"))?;
    let sorted = session.contiguous(&super::sort(session, operand)?, ty)?;
    let rows = operand.size() / length;
    let out = session.allocate(ty, rows)?;
    let args = [
        Arg::Read(sorted),
        Arg::ulong(rows),
        Arg::ulong(length),
        Arg::uint(keep_nan.into()),
    ];
    kernels.launch_items(
        session,
        "median",
        rows,
        args.into_iter().chain([Arg::Write(out.clone())]).collect(),
    )?;
    Ok(session.stored(out, ty, others))
}
