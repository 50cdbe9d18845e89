//! The positions of the set or the clear elements of a mask.

use super::kernels::{Defines, group_size, templates};
use super::scan::running_totals;
use crate::{Arg, Operand, Result, Session, Type};

/// The flat positions at which `mask` is `wanted`, in order. Waits for their number.
pub fn positions_where(session: &Session, mask: &Operand, wanted: bool) -> Result<Operand> {
    let size = mask.size();
    let ty = Type::index_for(size);
    if size == 0 {
        return Ok(session.stored(session.allocate(ty, 0)?, ty, &[0]));
    }
    let item_words = if session.device.is_cpu { 128 } else { 1 };
    let defines = Defines::default()
        .with("INDEX", ty.c_name())
        .with("WORDS", item_words);
    let kernels = defines.build(session, templates!("group_sum", "where"))?;
    let group_words = item_words * group_size(session);
    let groups = size.div_ceil(32 * group_words);

    let mask = session.contiguous(mask, Type::Bit)?;
    let words = session.allocate(Type::UInt32, groups * group_words)?;
    let counts = session.allocate(Type::UInt64, groups)?;
    let mut args = vec![Arg::Read(mask), Arg::ulong(size), Arg::uint(wanted.into())];
    args.extend([Arg::Write(words.clone()), Arg::Write(counts.clone())]);
    kernels.launch_groups(session, "where_count", groups, args)?;

    let ends = running_totals(session, &counts, groups)?;
    let count = session.read(&ends, Type::UInt64, groups - 1)?.to_i128() as usize;
    let out = session.allocate(ty, count)?;
    if count > 0 {
        let args = vec![Arg::Read(words), Arg::Read(ends), Arg::Write(out.clone())];
        kernels.launch_groups(session, "where_write", groups, args)?;
    }
    Ok(session.stored(out, ty, &[count]))
}
