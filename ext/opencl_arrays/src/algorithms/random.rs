//! Random numbers from a counter-based generator.

use super::storage_type;
use super::template::{Template, group_size};
use crate::ops::Distribution;
use crate::runtime::{Arg, Block, Stream};
use crate::{Number, Result, Type};
use std::sync::Arc;

/// The counters of one block in random.cl.
const BLOCK: usize = 16;

/// `size` numbers that depend only on the arguments. `call` tells apart the arrays of one `seed`.
pub fn random(
    stream: &Stream,
    ty: Type,
    size: usize,
    distribution: Distribution,
    [seed, call]: [u64; 2],
) -> Result<Arc<Block>> {
    let limits = stream.limits();
    let out = stream.allocate(ty, size)?;
    // A complex array is a real one of twice the size, whose odd elements have parameters of their own.
    let size = size * ty.size() / ty.real().size();
    let ty = ty.real();
    let (is_normal, parameters) = match distribution {
        Distribution::Uniform { low, high } => (false, [even_and_odd(low), even_and_odd(high)]),
        Distribution::Normal { mean, deviation } => {
            let [deviation, _] = even_and_odd(deviation);
            (true, [even_and_odd(mean), [deviation; 2]])
        }
    };
    // An integer takes twice its size in random bits, and at least 64, to keep the bias negligible.
    let results = if ty.is_float() {
        16 / ty.size()
    } else {
        8 / ty.size().max(4)
    };
    let lanes = if limits.is_cpu { BLOCK } else { 4 };
    let kernels = Template::new(include_str!("random.cl"))
        .define("T", storage_type(ty).c_name())
        .define("LANES", lanes)
        .define("RESULTS", results)
        .flag("FLOATING", ty.is_float())
        .flag("NORMAL", is_normal)
        .build(stream, group_size(&limits))?;

    let mut args = vec![
        Arg::Write(out.clone()),
        Arg::ulong(size),
        Arg::Number(Number::integer(Type::UInt64, seed.into())),
        Arg::Number(Number::integer(Type::UInt64, call.into())),
    ];
    args.extend(parameters.into_iter().flatten().map(Arg::Number));
    let work_items = size.div_ceil(BLOCK * results) * (BLOCK / lanes);
    kernels.launch_items(stream, "random_fill", work_items, args)?;
    Ok(out)
}

fn even_and_odd(parameter: Number) -> [Number; 2] {
    if parameter.ty.is_complex() {
        parameter.parts()
    } else {
        [parameter; 2]
    }
}
