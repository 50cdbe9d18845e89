//! Counts of the values in rows, or sums of their weights, which are the same on every run.

use super::template::{LOCAL_BYTES_PER_ITEM, Template, group_size};
use crate::runtime::{Arg, Block, Stream};
use crate::{Result, Type, checked_size};
use std::sync::Arc;

/// The bins whose chunks one work-item of a CPU adds up.
const CPU_BLOCK: usize = 4096;
const MIN_CPU_CHUNK: usize = 1 << 16;
/// On a GPU, places in a chunk have 32 bits.
const MAX_GPU_CHUNK: usize = 1 << 30;

/// How often each of `0..bins` occurs in each row, as UInt32, or as UInt64 if a row is too long for that; or the sums
/// of the `weights`, which have the shape of the values. The caller checks that all values lie in that range.
pub fn bincount(
    stream: &Stream,
    (value_type, values): (Type, &Arc<Block>),
    weights: Option<(Type, &Arc<Block>)>,
    [rows, length]: [usize; 2],
    bins: usize,
) -> Result<Arc<Block>> {
    let count_type = if u32::try_from(length).is_ok() {
        Type::UInt32
    } else {
        Type::UInt64
    };
    // Without weights the kernels read none, so any block will do.
    let (result_type, weight_block) = weights.unwrap_or((count_type, values));
    let bincount = Bincount {
        value_type,
        values,
        result_type,
        weights: weight_block,
        rows,
        length,
        bins,
        size: checked_size(&[rows, bins])?,
    };
    let limits = stream.limits();
    if limits.is_cpu && (limits.has_doubles || weights.is_none()) {
        bincount.serial(stream)
    } else {
        bincount.atomic(stream)
    }
}

struct Bincount<'a> {
    value_type: Type,
    values: &'a Arc<Block>,
    result_type: Type,
    weights: &'a Arc<Block>,
    rows: usize,
    length: usize,
    bins: usize,
    /// The bins of all rows.
    size: usize,
}

impl Bincount<'_> {
    fn is_weighted(&self) -> bool {
        self.result_type.is_float()
    }

    fn template(&self, text: &'static str) -> Template {
        Template::new(text)
            .define("VALUE", self.value_type.unsigned().c_name())
            .define("RESULT", self.result_type.c_name())
            .flag("WEIGHTED", self.is_weighted())
    }

    fn serial(&self, stream: &Stream) -> Result<Arc<Block>> {
        let sum_type = if self.is_weighted() {
            Type::DFloat
        } else {
            self.result_type
        };
        let kernels = self
            .template(include_str!("serial.cl"))
            .define("SUM", sum_type.c_name())
            .define("BLOCK", CPU_BLOCK)
            .build(stream, 1)?;
        let out = stream.allocate(self.result_type, self.size)?;

        // Each chunk has bins of its own, so it must be longer than they are many.
        let chunks = (self.length / MIN_CPU_CHUNK.max(4 * self.bins)).max(1);
        let chunk_length = self.length.div_ceil(chunks);
        let chunks = self.length.div_ceil(chunk_length);
        let sums = stream.allocate(sum_type, self.size * chunks)?;
        let args = vec![
            Arg::Read(self.values.clone()),
            Arg::Read(self.weights.clone()),
            Arg::Write(sums.clone()),
            Arg::ulong(self.length),
            Arg::ulong(chunk_length),
            Arg::ulong(self.bins),
        ];
        kernels.launch_groups(stream, "bincount_chunks", self.rows * chunks, args)?;

        let args = vec![
            Arg::Read(sums),
            Arg::Write(out.clone()),
            Arg::ulong(chunks),
            Arg::ulong(self.bins),
        ];
        let groups = self.rows * self.bins.div_ceil(CPU_BLOCK);
        kernels.launch_groups(stream, "bincount_totals", groups, args)?;
        Ok(out)
    }

    fn atomic(&self, stream: &Stream) -> Result<Arc<Block>> {
        let limits = stream.limits();
        let group_size = group_size(&limits);
        // A sum of weights takes one word more than a weight, and another for its exponent.
        let extra = usize::from(self.is_weighted());
        let total_words = self.result_type.size() / 4 + extra;
        let bin_words = total_words + extra;
        let cached_bins = group_size * LOCAL_BYTES_PER_ITEM * 3 / 4 / (4 * bin_words);
        let kernels = self
            .template(include_str!("atomic.cl"))
            .define("WORDS", total_words)
            .define("CACHED_BINS", cached_bins)
            .build(stream, group_size)?;

        let out = stream.allocate(self.result_type, self.size)?;
        let totals = if self.is_weighted() {
            stream.allocate(Type::UInt32, self.size * bin_words)?
        } else {
            out.clone()
        };
        let args = vec![
            Arg::Write(totals.clone()),
            Arg::ulong(self.size * bin_words),
        ];
        kernels.launch_items(stream, "bincount_clear", self.size * bin_words, args)?;

        let chunks = (8 * limits.compute_units).div_ceil(self.rows);
        let chunk_length = self
            .length
            .div_ceil(chunks)
            .next_multiple_of(16 * group_size)
            .min(MAX_GPU_CHUNK);
        let groups = self.rows * self.length.div_ceil(chunk_length);
        let is_cached = self.bins <= cached_bins.min(self.length);
        // A whole row of weights this large still fits a signed total.
        let fraction = 62 - self.length.ilog2() as usize;
        let args = || {
            vec![
                Arg::Read(self.values.clone()),
                Arg::Read(self.weights.clone()),
                Arg::Write(totals.clone()),
                Arg::ulong(self.size * total_words),
                Arg::ulong(self.length),
                Arg::ulong(chunk_length),
                Arg::ulong(self.bins),
                Arg::uint(is_cached.into()),
                Arg::uint(fraction),
            ]
        };
        if !self.is_weighted() {
            kernels.launch_groups(stream, "bincount_add", groups, args())?;
            return Ok(out);
        }

        kernels.launch_groups(stream, "bincount_exponents", groups, args())?;
        kernels.launch_groups(stream, "bincount_add", groups, args())?;
        let args = vec![
            Arg::Read(totals),
            Arg::ulong(self.size),
            Arg::uint(fraction),
            Arg::Write(out.clone()),
        ];
        kernels.launch_items(stream, "bincount_finish", self.size, args)?;
        Ok(out)
    }
}
