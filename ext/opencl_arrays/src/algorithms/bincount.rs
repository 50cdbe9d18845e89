//! Counts of the values along the last axis.

use super::kernels::{Defines, templates};
use super::sort::sort_rows;
use crate::{Arg, Error, Kind, Operand, Result, Session, Type, checked_size};

/// The weights that are added up ahead as one block.
const BLOCK: usize = 512;

/// How often each of `0..bins` occurs in each row, or the sum of its `weights`. The caller checks that all values lie
/// in that range: others give wrong counts.
pub fn bincount(
    session: &Session,
    values: &Operand,
    weights: Option<&Operand>,
    bins: usize,
) -> Result<Operand> {
    if values.ty.is_float() || weights.is_some_and(|weights| !weights.ty.is_float()) {
        return Err(Error::new(
            Kind::Type,
            "bincount needs integer values and floating-point weights",
        ));
    }
    let (length, others) = super::split_last_axis(values)?;
    let counter = if u32::try_from(length).is_ok() {
        Type::UInt32
    } else {
        Type::UInt64
    };
    let ty = weights.map_or(counter, |weights| weights.ty);
    let shape = [others, &[bins]].concat();
    let size = checked_size(&shape)?;
    let out = session.allocate(ty, size)?;

    let weights = weights
        .map(|weights| weights.broadcast(values.shape()))
        .transpose()?;
    let bits = usize::BITS - bins.saturating_sub(1).leading_zeros();
    let (sorted, weights) = sort_rows(session, values, weights.as_ref(), bits)?;
    let mut args = vec![Arg::Read(session.contiguous(&sorted, values.ty)?)];
    args.extend(
        [length, bins, size]
            .map(Arg::ulong)
            .into_iter()
            .chain([Arg::Write(out.clone())]),
    );
    if let Some(weights) = &weights {
        let each = session.contiguous(weights, ty)?;
        let sums = match weights.size() / BLOCK {
            0 => each.clone(),
            blocks => {
                let blocks = session.stored(each.clone(), ty, &[blocks, BLOCK]);
                session.contiguous(&session.reduce("sum", &blocks, &[1], ty)?, ty)?
            }
        };
        args.extend([each, sums].map(Arg::Read));
    }

    let defines = Defines::default()
        .with("T", values.ty.unsigned().c_name())
        .with("RESULT", ty.c_name());
    let defines = defines
        .flag("WEIGHTED", weights.is_some())
        .with("BLOCK", BLOCK);
    defines
        .build(session, templates!("bincount"))?
        .launch_items(session, "bincount", size, args)?;
    Ok(session.stored(out, ty, &shape))
}
