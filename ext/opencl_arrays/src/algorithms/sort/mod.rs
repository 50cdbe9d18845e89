//! Sorts of rows: a bitonic network for those that fit local memory, and a radix sort for longer ones.

use super::template::{LOCAL_BYTES_PER_ITEM, Template, group_size};
use crate::runtime::{Arg, Block, Limits, Stream};
use crate::{Result, Type};
use std::sync::Arc;

/// The values of a radix sort's digit.
const DIGITS: usize = 256;
/// Every chunk of a row reads the counts of all the others.
const MAX_CHUNKS: usize = 256;
/// The elements that a work-item of a GPU holds in registers.
const MAX_RADIX_ITEMS: usize = 20;
const MAX_BITONIC_SLOTS: usize = 4096;

/// Each row in ascending order, with NaN last.
pub fn sort(stream: &Stream, ty: Type, keys: &Arc<Block>, shape: [usize; 2]) -> Result<Arc<Block>> {
    Sort::new(ty, shape, false).run(stream, keys)
}

/// The positions that sort each row, of type `Type::index_for(length)`. Equal elements keep their order.
pub fn argsort(
    stream: &Stream,
    ty: Type,
    keys: &Arc<Block>,
    shape: [usize; 2],
) -> Result<Arc<Block>> {
    Sort::new(ty, shape, true).run(stream, keys)
}

struct Sort {
    ty: Type,
    position: Type,
    rows: usize,
    length: usize,
    is_argsort: bool,
}

impl Sort {
    fn new(ty: Type, [rows, length]: [usize; 2], is_argsort: bool) -> Self {
        Self {
            ty,
            position: Type::index_for(length),
            rows,
            length,
            is_argsort,
        }
    }

    fn run(&self, stream: &Stream, keys: &Arc<Block>) -> Result<Arc<Block>> {
        let (slots, lanes) = self.bitonic_tile(&stream.limits());
        if self.length <= slots {
            self.bitonic(stream, keys, slots, lanes)
        } else {
            self.radix(stream, keys)
        }
    }

    /// The bytes that move for each element.
    fn element_size(&self) -> usize {
        self.ty.size() + usize::from(self.is_argsort) * self.position.size()
    }

    fn template(&self, text: &'static str) -> Template {
        let template = Template::new(text)
            .define("KEY", self.ty.unsigned().c_name())
            .define("POSITION", self.position.unsigned().c_name())
            .flag("ARGSORT", self.is_argsort);
        match self.ty {
            Type::SFloat => template.define("INFINITE", format!("{}u", f32::INFINITY.to_bits())),
            Type::DFloat => template.define("INFINITE", format!("{}ul", f64::INFINITY.to_bits())),
            ty => template.flag("SIGNED", ty.is_signed()),
        }
    }

    /// The slots and lanes of bitonic.cl's tile.
    fn bitonic_tile(&self, limits: &Limits) -> (usize, usize) {
        let (lanes, bytes) = if !limits.is_cpu {
            (1, group_size(limits) * LOCAL_BYTES_PER_ITEM * 3 / 4)
        } else if self.rows >= 4 {
            (16, (limits.local_memory / 2).min(128 << 10))
        } else {
            (1, 1 << 10)
        };
        let slots = (bytes / (lanes * self.element_size())).clamp(2, MAX_BITONIC_SLOTS);
        (1 << slots.ilog2(), lanes)
    }

    fn bitonic(
        &self,
        stream: &Stream,
        keys: &Arc<Block>,
        slots: usize,
        lanes: usize,
    ) -> Result<Arc<Block>> {
        let kernels = self
            .template(concat!(include_str!("key.cl"), include_str!("bitonic.cl")))
            .define("SLOTS", slots)
            .define("LANES", lanes)
            .build(stream, group_size(&stream.limits()))?;
        let result_type = if self.is_argsort {
            self.position
        } else {
            self.ty
        };
        let out = stream.allocate(result_type, self.rows * self.length)?;
        let padded = self.length.next_power_of_two();
        let args = vec![
            Arg::Read(keys.clone()),
            Arg::Write(out.clone()),
            Arg::ulong(self.rows),
            Arg::uint(self.length),
            Arg::uint(padded),
        ];
        let groups = self.rows.div_ceil(slots / padded * lanes);
        kernels.launch_groups(stream, "sort_bitonic", groups, args)?;
        Ok(out)
    }

    /// The radix sort's template, and the number of elements of which a chunk is a multiple.
    fn radix_template(&self, limits: &Limits) -> (Template, usize) {
        if limits.is_cpu {
            let text = concat!(
                include_str!("key.cl"),
                include_str!("radix.cl"),
                include_str!("radix_serial.cl")
            );
            return (self.template(text), 1 << 14);
        }
        let text = concat!(
            include_str!("../prefix_sum.cl"),
            include_str!("key.cl"),
            include_str!("radix.cl"),
            include_str!("radix_tiles.cl")
        );
        // The longer a tile, the longer the stretches that are written in one piece.
        let room = limits.local_memory * 7 / 8 / group_size(limits);
        let items = (room / self.element_size()).min(MAX_RADIX_ITEMS);
        let template = self.template(text).define("ITEMS", items);
        (template, group_size(limits) * items)
    }

    fn radix(&self, stream: &Stream, keys: &Arc<Block>) -> Result<Arc<Block>> {
        let limits = stream.limits();
        let (template, tile) = self.radix_template(&limits);
        let kernels = template.build(stream, group_size(&limits))?;

        // On a GPU short chunks are best, since work-groups that run together then write to neighbouring addresses.
        let chunks_per_unit = if limits.is_cpu { 4 } else { 64 };
        let chunks = (chunks_per_unit * limits.compute_units)
            .div_ceil(self.rows)
            .min(MAX_CHUNKS);
        let chunk_length = self.length.div_ceil(chunks).next_multiple_of(tile);
        let groups = self.rows * self.length.div_ceil(chunk_length);
        let counts = stream.allocate(self.position, groups * DIGITS)?;

        let size = self.rows * self.length;
        let mut keys = keys.clone();
        // The first pass reads no positions, and a plain sort never does.
        let mut positions = keys.clone();
        for shift in (0..8 * self.ty.size()).step_by(8) {
            let args = |counts: Arg| {
                vec![
                    Arg::Read(keys.clone()),
                    counts,
                    Arg::ulong(self.length),
                    Arg::ulong(chunk_length),
                    Arg::uint(shift),
                ]
            };
            kernels.launch_groups(
                stream,
                "radix_count",
                groups,
                args(Arg::Write(counts.clone())),
            )?;

            let mut args = args(Arg::Read(counts.clone()));
            args.push(Arg::Read(positions));
            keys = stream.allocate(self.ty, size)?;
            positions = if self.is_argsort {
                stream.allocate(self.position, size)?
            } else {
                keys.clone()
            };
            args.extend([Arg::Write(keys.clone()), Arg::Write(positions.clone())]);
            kernels.launch_groups(stream, "radix_move", groups, args)?;
        }
        Ok(if self.is_argsort { positions } else { keys })
    }
}
