//! The positions of the set or the clear elements of a mask.

use super::template::{Template, group_size};
use crate::runtime::{Arg, Block, Stream};
use crate::{Result, Type};
use std::sync::Arc;

/// The positions at which `mask` is `wanted`, in order and of type `Type::index_for(size)`, and their number, for which
/// it waits.
pub fn positions_where(
    stream: &Stream,
    mask: &Arc<Block>,
    size: usize,
    wanted: bool,
) -> Result<(Arc<Block>, usize)> {
    let limits = stream.limits();
    let ty = Type::index_for(size);
    let words_per_item = if limits.is_cpu { 256 } else { 1 };
    let group_size = group_size(&limits);
    let text = concat!(include_str!("prefix_sum.cl"), include_str!("positions.cl"));
    let kernels = Template::new(text)
        .define("POSITION", ty.c_name())
        .define("WORDS", words_per_item)
        .build(stream, group_size)?;

    let words_per_group = words_per_item * group_size;
    let groups = size.div_ceil(32 * words_per_group);
    let words = stream.allocate(Type::UInt32, groups * words_per_group)?;
    let counts = stream.allocate(Type::UInt32, groups)?;
    let args = vec![
        Arg::Read(mask.clone()),
        Arg::ulong(size),
        Arg::uint(wanted.into()),
        Arg::Write(words.clone()),
        Arg::Write(counts.clone()),
    ];
    kernels.launch_groups(stream, "where_count", groups, args)?;

    // The host must wait for the total anyway, so it adds up the counts.
    let mut count_bytes = vec![0; 4 * groups];
    stream.read_bytes(&counts, 0, &mut count_bytes)?;
    let mut starts = Vec::with_capacity(8 * groups);
    let mut total = 0;
    for count in count_bytes.as_chunks().0 {
        starts.extend((total as u64).to_ne_bytes());
        total += u32::from_ne_bytes(*count) as usize;
    }

    let out = stream.allocate(ty, total)?;
    if total > 0 {
        let starts = stream.upload_bytes(&starts)?;
        let args = vec![Arg::Read(words), Arg::Read(starts), Arg::Write(out.clone())];
        kernels.launch_groups(stream, "where_write", groups, args)?;
    }
    Ok((out, total))
}
