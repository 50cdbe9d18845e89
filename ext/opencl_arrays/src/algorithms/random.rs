//! Random numbers from a counter-based generator.

use super::kernels::{Defines, templates};
use crate::{Arg, Error, Kind, Number, Operand, Result, Session, Type, checked_size};

/// The numbers have the type of the array.
#[derive(Clone, Copy)]
pub enum Distribution {
    /// `high` is excluded. Equal integer bounds stand for the whole range of the type.
    Uniform {
        low: Number,
        high: Number,
    },
    Normal {
        mean: Number,
        deviation: Number,
    },
}

/// The counters of one block in random.cl.
const BLOCK: usize = 16;

/// A new array that depends only on the arguments. `call` tells apart the arrays of one `seed`.
pub fn random(
    session: &Session,
    ty: Type,
    shape: &[usize],
    distribution: Distribution,
    [seed, call]: [u64; 2],
) -> Result<Operand> {
    super::refuse_bits(ty, "a random array")?;
    let (normal, p, q) = match distribution {
        Distribution::Uniform { low, high } => (false, low, high),
        Distribution::Normal { mean, deviation } if ty.is_float() => (true, mean, deviation),
        Distribution::Normal { .. } => {
            return Err(Error::new(
                Kind::Type,
                "a normal distribution needs a float type",
            ));
        }
    };
    let size = checked_size(shape)?;
    let out = session.allocate(ty, size)?;
    // An integer takes twice its size in random bits, and at least 64, to keep the bias negligible.
    let results = if ty.is_float() {
        16 / ty.size()
    } else {
        8 / ty.size().max(4)
    };
    let lanes = if session.device.is_cpu { BLOCK } else { 4 };
    let defines = Defines::default()
        .with("T", super::storage(ty).c_name())
        .with("LANES", lanes)
        .with("RESULTS", results);
    let kernels = defines
        .flag("FLOATING", ty.is_float())
        .flag("NORMAL", normal)
        .build(session, templates!("random"))?;

    let mut args = vec![Arg::Write(out.clone()), Arg::ulong(size)];
    args.extend(
        [seed, call]
            .map(|word| Number::integer(Type::UInt64, word.into()))
            .map(Arg::Number),
    );
    args.extend([p, q].map(Arg::Number));
    kernels.launch_items(
        session,
        "random_fill",
        size.div_ceil(BLOCK * results) * (BLOCK / lanes),
        args,
    )?;
    Ok(session.stored(out, ty, shape))
}
