//! Sorts along the last axis: a bitonic network for rows that fit local memory, and a radix sort for longer ones.

use super::kernels::{Defines, LOCAL_BYTES, group_size, templates};
use super::scan::running_totals;
use crate::{Arg, Block, Operand, Result, Session, Type};
use std::sync::Arc;

/// The values of a radix sort's digit.
const DIGITS: usize = 256;

/// Each row in ascending order, with NaN last.
pub fn sort(session: &Session, operand: &Operand) -> Result<Operand> {
    Ok(sort_rows(session, operand, None, u32::MAX)?.0)
}

/// The positions along the last axis that sort each row. Equal elements keep their order.
pub fn argsort(session: &Session, operand: &Operand) -> Result<Operand> {
    let (length, _) = super::split_last_axis(operand)?;
    let positions =
        Operand::positions(Type::index_for(length), &[length]).broadcast(operand.shape())?;
    Ok(sort_rows(session, operand, Some(&positions), u32::MAX)?
        .1
        .unwrap_or(positions))
}

/// Sorts `keys`, and moves a `payload` of the same shape with them. The keys may differ only in their lowest `bits`.
pub(super) fn sort_rows(
    session: &Session,
    keys: &Operand,
    payload: Option<&Operand>,
    bits: u32,
) -> Result<(Operand, Option<Operand>)> {
    let (length, _) = super::split_last_axis(keys)?;
    let sort = Sort {
        ty: keys.ty,
        payload: payload.map(|payload| payload.ty),
        length,
        size: keys.size(),
    };
    let mut rows = Rows {
        keys: session.contiguous(keys, keys.ty)?,
        payload: payload
            .map(|payload| session.contiguous(payload, payload.ty))
            .transpose()?,
    };
    if sort.size > 0 {
        let (slots, lanes) = sort.bitonic_tile(session);
        rows = if length <= slots {
            sort.bitonic(session, rows, slots, lanes)
        } else {
            sort.radix(session, rows, bits)
        }?;
    }
    let stored = |(block, ty)| session.stored(block, ty, keys.shape());
    Ok((
        stored((rows.keys, keys.ty)),
        rows.payload.zip(sort.payload).map(stored),
    ))
}

struct Rows {
    keys: Arc<Block>,
    payload: Option<Arc<Block>>,
}

struct Sort {
    ty: Type,
    payload: Option<Type>,
    length: usize,
    size: usize,
}

impl Sort {
    fn defines(&self) -> Defines {
        let defines = Defines::default().with("BITS", self.ty.unsigned().c_name());
        let defines = match self.ty {
            Type::SFloat => defines.with("INFINITE", format_args!("{}u", f32::INFINITY.to_bits())),
            Type::DFloat => defines.with("INFINITE", format_args!("{}ul", f64::INFINITY.to_bits())),
            ty => defines.flag("SIGNED", ty.is_signed()),
        };
        match self.payload {
            Some(ty) => defines.with("PAYLOAD", ty.unsigned().c_name()),
            None => defines,
        }
    }

    /// Allocates what a kernel moves `from` into, and appends both to its arguments.
    fn target(&self, session: &Session, from: Rows, args: &mut Vec<Arg>) -> Result<Rows> {
        let mut pair = |(block, ty)| -> Result<Arc<Block>> {
            let to = session.allocate(ty, self.size)?;
            args.extend([Arg::Read(block), Arg::Write(to.clone())]);
            Ok(to)
        };
        Ok(Rows {
            keys: pair((from.keys, self.ty))?,
            payload: from.payload.zip(self.payload).map(pair).transpose()?,
        })
    }

    /// The slots and lanes of sort_bitonic.cl's tile.
    fn bitonic_tile(&self, session: &Session) -> (usize, usize) {
        let device = &session.device;
        let (lanes, bytes) = if device.is_cpu && self.size >= 4 * self.length {
            (16, device.local_memory.min(128 << 10))
        } else if device.is_cpu {
            (1, 1 << 10)
        } else {
            (1, group_size(session) * LOCAL_BYTES * 3 / 4)
        };
        let slots = bytes / (lanes * (self.ty.size() + self.payload.map_or(0, Type::size)));
        (1 << slots.clamp(2, 4096).ilog2(), lanes)
    }

    fn bitonic(&self, session: &Session, from: Rows, slots: usize, lanes: usize) -> Result<Rows> {
        let defines = self.defines().with("SLOTS", slots).with("LANES", lanes);
        let kernels = defines.build(session, templates!("sort_key", "sort_bitonic"))?;
        let (rows, padded) = (self.size / self.length, self.length.next_power_of_two());
        let mut args = vec![Arg::ulong(rows), Arg::uint(self.length), Arg::uint(padded)];
        let to = self.target(session, from, &mut args)?;
        kernels.launch_groups(
            session,
            "sort_bitonic",
            rows.div_ceil(slots / padded * lanes),
            args,
        )?;
        Ok(to)
    }

    fn radix(&self, session: &Session, mut rows: Rows, bits: u32) -> Result<Rows> {
        let device = &session.device;
        let (kernels, tile) = if device.is_cpu {
            (
                self.defines()
                    .build(session, templates!("sort_key", "radix_serial"))?,
                1 << 14,
            )
        } else {
            let items = if self.ty.size().max(self.payload.map_or(0, Type::size)) == 8 {
                7
            } else {
                15
            };
            let templates = templates!("sort_key", "group_sum", "radix_tiles");
            (
                self.defines()
                    .with("ITEMS", items)
                    .build(session, templates)?,
                group_size(session) * items,
            )
        };
        // Long chunks make few counts, but there must be enough chunks to keep the device busy.
        let chunk = tile * (self.size / tile / (device.units * 16)).clamp(1, 64);
        let groups = self.size / self.length * self.length.div_ceil(chunk);
        for shift in (0..(bits as usize).min(8 * self.ty.size())).step_by(8) {
            let common = || vec![Arg::ulong(self.length), Arg::uint(chunk), Arg::uint(shift)];
            let counts = session.allocate(Type::UInt64, groups * DIGITS)?;
            let mut args = common();
            args.extend([Arg::Read(rows.keys.clone()), Arg::Write(counts.clone())]);
            kernels.launch_groups(session, "radix_count", groups, args)?;

            let mut args = common();
            args.push(Arg::Read(running_totals(
                session,
                &counts,
                groups * DIGITS,
            )?));
            rows = self.target(session, rows, &mut args)?;
            kernels.launch_groups(session, "radix_move", groups, args)?;
        }
        Ok(rows)
    }
}
