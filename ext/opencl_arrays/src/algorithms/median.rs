//! Medians of rows.

use super::template::{Template, group_size};
use crate::runtime::{Arg, Block, Stream};
use crate::{Result, Type};
use std::sync::Arc;

/// The median of each row. NaN is left out, or with `keep_nan` is the result.
pub fn median(
    stream: &Stream,
    ty: Type,
    values: &Arc<Block>,
    [rows, length]: [usize; 2],
    keep_nan: bool,
) -> Result<Arc<Block>> {
    let kernels = Template::new(include_str!("median.cl"))
        .define("T", ty.c_name())
        .flag("FLOATING", ty.is_float())
        .build(stream, group_size(&stream.limits()))?;
    let sorted = super::sort(stream, ty, values, [rows, length])?;
    let out = stream.allocate(ty, rows)?;
    let args = vec![
        Arg::Read(sorted),
        Arg::ulong(rows),
        Arg::ulong(length),
        Arg::uint(keep_nan.into()),
        Arg::Write(out.clone()),
    ];
    kernels.launch_items(stream, "median", rows, args)?;
    Ok(out)
}
