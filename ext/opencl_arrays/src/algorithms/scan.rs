//! Inclusive scans. A long axis is cut into pieces, whose totals are scanned in turn, so no work-group waits for another.

use super::kernels::{Defines, Kernels, group_size, templates};
use crate::{Arg, Block, Error, Kind, Operand, Result, Session, Type};
use std::sync::Arc;

/// How a scan combines neighbours.
pub enum Combine {
    Add,
    Multiply,
    /// An associative OpenCL C expression in `a` and `b`.
    Line(String),
}

/// The most steps that one work-item takes, which also bounds the rounding error of a sum.
const LONGEST_CHUNK: usize = 4096;
/// The neighbouring columns that a CPU scans side by side.
const CPU_COLUMNS: usize = 256;

/// The scan along one axis.
pub fn scan(
    session: &Session,
    combine: &Combine,
    operand: &Operand,
    axis: usize,
) -> Result<Operand> {
    let (ty, shape) = (operand.ty, operand.shape());
    let Some(&length) = shape.get(axis) else {
        return Err(Error::new(
            Kind::Dimension,
            format!("an array of {} dimensions has no axis {axis}", shape.len()),
        ));
    };
    super::refuse_bits(ty, "a scan")?;
    let mut block = session.contiguous(operand, ty)?;
    if operand.size() > 0 {
        let (outer, inner) = (
            shape[..axis].iter().product(),
            shape[axis + 1..].iter().product(),
        );
        block = Scan::build(session, combine, ty, inner)?.run(session, &block, outer, length)?;
    }
    Ok(session.stored(block, ty, shape))
}

/// The running totals of `size` counts of type `ulong`.
pub(super) fn running_totals(
    session: &Session,
    counts: &Arc<Block>,
    size: usize,
) -> Result<Arc<Block>> {
    Scan::build(session, &Combine::Add, Type::UInt64, 1)?.run(session, counts, 1, size)
}

/// Scans the middle axis of `[outer][length][inner]`.
struct Scan {
    kernels: Kernels,
    ty: Type,
    inner: usize,
    layout: Layout,
}

enum Layout {
    Tiles { tile: usize },
    Serial { columns: usize },
}

impl Scan {
    fn build(session: &Session, combine: &Combine, ty: Type, inner: usize) -> Result<Self> {
        let (element, body) = match combine {
            Combine::Add => (
                super::storage(ty),
                format!("({})a + b", super::wrapping(ty).c_name()),
            ),
            Combine::Multiply => (
                super::storage(ty),
                format!("({})a * b", super::wrapping(ty).c_name()),
            ),
            Combine::Line(line) => (ty, line.clone()),
        };
        let defines = Defines::default()
            .with("T", element.c_name())
            .code(&format!(
                "T combine(T a, T b) {{ return\n#line 1\n{body}\n;}}\n"
            ));
        let (kernels, layout) = if inner == 1 && !session.device.is_cpu {
            let items = if ty.size() == 8 { 7 } else { 15 };
            let kernels = defines
                .with("ITEMS", items)
                .build(session, templates!("scan_tiles"))?;
            (
                kernels,
                Layout::Tiles {
                    tile: group_size(session) * items,
                },
            )
        } else {
            let columns = if inner > 1 && session.device.is_cpu {
                CPU_COLUMNS
            } else {
                1
            };
            (
                defines
                    .with("COLUMNS", columns)
                    .build(session, templates!("scan_serial"))?,
                Layout::Serial { columns },
            )
        };
        Ok(Self {
            kernels,
            ty,
            inner,
            layout,
        })
    }

    fn run(
        &self,
        session: &Session,
        input: &Arc<Block>,
        outer: usize,
        length: usize,
    ) -> Result<Arc<Block>> {
        let size = outer * length * self.inner;
        let piece = match self.layout {
            Layout::Tiles { tile } => tile,
            Layout::Serial { .. } if session.device.is_cpu => LONGEST_CHUNK,
            Layout::Serial { .. } => {
                (size / (session.device.units * 2048)).clamp(32, LONGEST_CHUNK)
            }
        };
        let pieces = length.div_ceil(piece);
        let pass = |carries: &Arc<Block>, only_totals: bool| -> Result<Arc<Block>> {
            let out = session.allocate(
                self.ty,
                if only_totals {
                    outer * pieces * self.inner
                } else {
                    size
                },
            )?;
            let mut args = vec![
                Arg::Read(input.clone()),
                Arg::Read(carries.clone()),
                Arg::Write(out.clone()),
            ];
            args.extend([Arg::uint(only_totals.into()), Arg::ulong(length)]);
            match self.layout {
                Layout::Tiles { tile } => {
                    let (run, step) = if pieces > 1 {
                        (length, tile)
                    } else {
                        (size, tile / length * length)
                    };
                    args.extend([Arg::ulong(run), Arg::uint(step)]);
                    self.kernels.launch_groups(
                        session,
                        "scan_tiles",
                        size / run * run.div_ceil(step),
                        args,
                    )?;
                }
                Layout::Serial { columns } => {
                    let work_items = outer * pieces * self.inner.div_ceil(columns);
                    args.extend([self.inner, piece, work_items].map(Arg::ulong));
                    self.kernels
                        .launch_items(session, "scan_serial", work_items, args)?;
                }
            }
            Ok(out)
        };
        let carries = if pieces > 1 {
            self.run(session, &pass(input, true)?, outer, pieces)?
        } else {
            input.clone()
        };
        pass(&carries, false)
    }
}
