//! Inclusive scans. On a GPU a long axis is cut into chunks, whose totals a first launch finds, so that no work-group
//! waits for another.

use super::template::{Template, group_size};
use super::{arithmetic_type, storage_type};
use crate::runtime::{Arg, Block, Limits, Stream};
use crate::{Result, Type};
use std::sync::Arc;

/// How a scan combines neighbours. With `skip_nan`, NaN is the result only until the first number.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Combine {
    Add {
        skip_nan: bool,
    },
    Multiply {
        skip_nan: bool,
    },
    /// An associative OpenCL C expression in `a` and `b`.
    Line(String),
}

/// The neighbouring columns that a CPU scans side by side.
const CPU_COLUMNS: usize = 256;

/// The scan along the middle axis of `[outer, length, inner]`.
pub fn scan(
    stream: &Stream,
    combine: &Combine,
    ty: Type,
    values: &Arc<Block>,
    shape: [usize; 3],
) -> Result<Arc<Block>> {
    let [outer, length, inner] = shape;
    let limits = stream.limits();
    let plan = if inner == 1 && !limits.is_cpu {
        Plan::tiles(&limits, ty, shape)
    } else {
        Plan::serial(&limits, shape)
    };
    let kernels =
        define_partials(plan.template, combine, ty, &limits).build(stream, group_size(&limits))?;

    let out = stream.allocate(ty, outer * length * inner)?;
    let chunks = length.div_ceil(plan.chunk_length);
    let total_count = if chunks > 1 {
        outer * chunks * inner
    } else {
        1
    };
    // A Partial takes the room of two elements at most.
    let totals = stream.allocate(ty, 2 * total_count)?;
    let launch = |only_totals: bool| {
        let mut args = vec![
            Arg::Read(values.clone()),
            Arg::Write(totals.clone()),
            Arg::Write(out.clone()),
            Arg::uint(only_totals.into()),
            Arg::ulong(length),
            Arg::ulong(plan.chunk_length),
        ];
        args.extend(plan.sizes.iter().copied().map(Arg::ulong));
        kernels.launch_groups(stream, "scan", plan.groups, args)
    };
    if chunks > 1 {
        launch(true)?;
    }
    launch(false)?;
    Ok(out)
}

struct Plan {
    template: Template,
    chunk_length: usize,
    groups: usize,
    /// The kernel's last arguments.
    sizes: Vec<usize>,
}

impl Plan {
    fn tiles(limits: &Limits, ty: Type, [rows, length, _]: [usize; 3]) -> Self {
        let items = 64 / ty.size().max(4) - 1;
        let tile = group_size(limits) * items;
        let (segment_length, chunk_length) = if length <= tile {
            (rows * length, tile / length * length)
        } else {
            let chunks = (4 * limits.compute_units).div_ceil(rows);
            (length, length.div_ceil(chunks).next_multiple_of(tile))
        };
        let text = concat!(include_str!("partial.cl"), include_str!("tiles.cl"));
        Self {
            template: Template::new(text).define("ITEMS", items),
            chunk_length,
            groups: rows * length / segment_length * segment_length.div_ceil(chunk_length),
            sizes: vec![segment_length],
        }
    }

    fn serial(limits: &Limits, [outer, length, inner]: [usize; 3]) -> Self {
        let chunk_length = if takes_one_pass(limits) {
            length
        } else {
            // Each chunk combines the totals of all before it, so there must be fewer chunks than steps in one.
            let filling_device = outer * length * inner / (2048 * limits.compute_units);
            length.isqrt().max(filling_device.clamp(32, 4096))
        };
        let columns = if limits.is_cpu && inner > 1 {
            CPU_COLUMNS
        } else {
            1
        };
        let work_items = outer * length.div_ceil(chunk_length) * inner.div_ceil(columns);
        let text = concat!(include_str!("partial.cl"), include_str!("serial.cl"));
        Self {
            template: Template::new(text).define("COLUMNS", columns),
            chunk_length,
            groups: work_items.div_ceil(group_size(limits)),
            sizes: vec![inner, work_items],
        }
    }
}

/// A CPU's core scans about as fast as memory delivers, and doubles keep a long sum accurate without chunks.
fn takes_one_pass(limits: &Limits) -> bool {
    limits.is_cpu && limits.has_doubles
}

/// Adds what partial.cl needs.
fn define_partials(template: Template, combine: &Combine, ty: Type, limits: &Limits) -> Template {
    let (kind, operator, skip_nan) = match combine {
        Combine::Add { skip_nan } => ("FLOAT_SUM", '+', *skip_nan),
        Combine::Multiply { skip_nan } => ("FLOAT_PRODUCT", '*', *skip_nan),
        Combine::Line(line) => return define_operator(template, ty, line),
    };
    if ty.is_integer() {
        let expression = format!("({})a {operator} b", arithmetic_type(ty).c_name());
        return define_operator(template, storage_type(ty), &expression);
    }
    template
        .flag(
            if takes_one_pass(limits) {
                "IN_DOUBLES"
            } else {
                kind
            },
            true,
        )
        .flag("MULTIPLIES", operator == '*')
        .define("T", ty.c_name())
        .define("REAL", ty.real().c_name())
        .flag("COMPLEX", ty.is_complex())
        .flag("SKIP_NAN", skip_nan)
}

fn define_operator(template: Template, ty: Type, expression: &str) -> Template {
    let function = format!("T apply(T a, T b) {{ return\n#line 1\n{expression}\n;}}\n");
    template
        .flag("OPERATOR", true)
        .define("T", ty.c_name())
        .code(&function)
}
