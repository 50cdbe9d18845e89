//! Matrix products over the last two axes, broadcast over the others.

use super::kernels::{Defines, group_size, templates};
use crate::{
    Arg, Block, Error, Kind, Operand, Result, Session, Type, broadcast_shapes, checked_size,
};
use std::sync::Arc;

/// A result of at most this many elements would leave most of a tile unused.
const SMALL_RESULT: usize = 32;
/// The bounds on the steps of k that one work-item adds up.
const SHORTEST_PART: usize = 256;
const LONGEST_PART: usize = 1 << 14;

/// `a` is `[.., m, k]`, `b` is `[.., k, n]`, and the result `[.., m, n]`.
pub fn product(session: &Session, a: &Operand, b: &Operand) -> Result<Operand> {
    let ([a_batch @ .., m, k], [b_batch @ .., b_k, n]) = (a.shape(), b.shape()) else {
        return Err(Error::new(
            Kind::Dimension,
            "a matrix product needs two axes in each operand",
        ));
    };
    let (m, n, k, ty) = (*m, *n, *k, a.ty.promote(b.ty));
    super::refuse_bits(ty, "a matrix product")?;
    if k != *b_k {
        return Err(Error::new(
            Kind::Shape,
            format!("cannot multiply {k} columns by {b_k} rows"),
        ));
    }
    let batch = broadcast_shapes(a_batch, b_batch)?;
    let shape = [&batch, &[m, n][..]].concat();
    let batches = checked_size(&batch)?;
    // With one right operand for all, the left ones are the rows of one matrix.
    let (batches, rows) = if b.size() == k * n {
        (1, checked_size(&[batches, m])?)
    } else {
        (batches, m)
    };
    let size = checked_size(&shape)?;

    // Where each element is used once or twice, speed depends on memory alone, and a reduction also fuses.
    if rows == 1 || n == 1 || rows * n <= SMALL_RESULT || size == 0 || k == 0 {
        let a = session.reshape(a, &[a_batch, &[m, k, 1]].concat())?;
        let b = session.reshape(b, &[b_batch, &[1, k, n]].concat())?;
        let sums = session.reduce(
            "sum",
            &session.apply("*", vec![a, b])?,
            &[batch.len() + 1],
            ty,
        )?;
        return session.reshape(&sums, &shape);
    }

    let product = Product {
        ty,
        batches,
        m: rows,
        n,
        k,
    };
    let a = product.matrices(session, a, &batch, [rows, k])?;
    let b = product.matrices(session, b, &batch, [k, n])?.transposed();
    let (block, parts) = if session.device.is_cpu {
        product.serial(session, a, b)
    } else {
        product.tiles(session, a, b)
    }?;
    if parts == 1 {
        return Ok(session.stored(block, ty, &shape));
    }
    let sums = session.reduce(
        "sum",
        &session.stored(block, ty, &[batches, parts, rows * n]),
        &[1],
        ty,
    )?;
    session.reshape(&sums, &shape)
}

/// One operand. Its `side` is m or n. The strides are in elements.
struct Matrices {
    block: Arc<Block>,
    offset: usize,
    batch: isize,
    side: isize,
    k: isize,
}

impl Matrices {
    fn transposed(self) -> Self {
        Self {
            side: self.k,
            k: self.side,
            ..self
        }
    }

    fn along_k(&self) -> bool {
        self.k.abs() < self.side.abs()
    }

    fn args(self) -> Vec<Arg> {
        let strides = [self.batch, self.side, self.k].map(|stride| Arg::ulong(stride as usize));
        [Arg::Read(self.block), Arg::ulong(self.offset)]
            .into_iter()
            .chain(strides)
            .collect()
    }
}

struct Product {
    ty: Type,
    batches: usize,
    m: usize,
    n: usize,
    k: usize,
}

impl Product {
    fn matrices(
        &self,
        session: &Session,
        operand: &Operand,
        batch: &[usize],
        shape: [usize; 2],
    ) -> Result<Matrices> {
        let single = operand.size() == shape[0] * shape[1];
        let all = if single {
            operand.clone()
        } else {
            operand.broadcast(&[batch, &shape].concat())?
        };
        let all = session.reshape(
            &all,
            &[if single { 1 } else { self.batches }, shape[0], shape[1]],
        )?;
        let (block, offset, strides) = session.strided(&all, self.ty)?;
        Ok(Matrices {
            block,
            offset,
            batch: if single { 0 } else { strides[0] },
            side: strides[1],
            k: strides[2],
        })
    }

    fn defines(&self) -> Defines {
        Defines::default()
            .with("T", super::storage(self.ty).c_name())
            .with("SUM", super::wrapping(self.ty).c_name())
    }

    /// Cuts k into parts until `wanted` work-groups have a tile each. Gives the results, the number of parts, and the
    /// kernel's last arguments.
    fn results(
        &self,
        session: &Session,
        tiles: usize,
        wanted: usize,
    ) -> Result<(Arc<Block>, usize, Vec<Arg>)> {
        let part = self
            .k
            .div_ceil((wanted / tiles).max(1))
            .next_multiple_of(64)
            .clamp(SHORTEST_PART, LONGEST_PART);
        let parts = self.k.div_ceil(part);
        let out = session.allocate(
            self.ty,
            checked_size(&[self.batches, parts, self.m, self.n])?,
        )?;
        let sizes = [self.m, self.n, self.k].map(Arg::ulong);
        Ok((
            out.clone(),
            parts,
            [Arg::Write(out)]
                .into_iter()
                .chain(sizes)
                .chain([Arg::uint(part)])
                .collect(),
        ))
    }

    fn tiles(&self, session: &Session, a: Matrices, b: Matrices) -> Result<(Arc<Block>, usize)> {
        let (device, bytes) = (&session.device, super::wrapping(self.ty).size());
        let count = |tile_m: usize, tile_n: usize| {
            self.batches * self.m.div_ceil(tile_m) * self.n.div_ceil(tile_n)
        };
        let fills_device = count(128, 128) * self.k.div_ceil(SHORTEST_PART) >= device.units;
        let [mut height, mut width, rows, columns, mut depth] = match (self.m, self.n) {
            (..=16, ..=16) => [16, 16, 1, 1, 64],
            (..=16, _) => [4, 64, 4, 2, 16],
            (_, ..=16) => [64, 4, 2, 4, 16],
            (65.., 65..) if fills_device => [16, 16, 8, 32 / bytes, 8],
            _ => [16, 16, 4, 4, 16],
        };
        while height * width > group_size(session) {
            *(if height > width {
                &mut height
            } else {
                &mut width
            }) /= 2;
        }
        let (tile_m, tile_n) = (height * rows, width * columns);
        while depth > 1 && 2 * depth * (tile_m + tile_n + 8) * bytes > device.local_memory {
            depth /= 2;
        }

        let defines = self
            .defines()
            .with("HEIGHT", height)
            .with("WIDTH", width)
            .with("DEPTH", depth);
        let defines = defines.with("ROWS", rows).with("COLUMNS", columns);
        let defines = defines
            .flag("A_ALONG_K", a.along_k())
            .flag("B_ALONG_K", b.along_k());
        let kernels = defines.build(session, templates!("product_tiles"))?;
        let tiles = count(tile_m, tile_n);
        let (out, parts, last) = self.results(session, tiles, 4 * device.units)?;
        let args = a.args().into_iter().chain(b.args()).chain(last).collect();
        kernels.launch_groups(session, "product_tiles", tiles * parts, args)?;
        Ok((out, parts))
    }

    fn serial(&self, session: &Session, a: Matrices, b: Matrices) -> Result<(Arc<Block>, usize)> {
        let (device, sum) = (&session.device, super::wrapping(self.ty));
        let lanes = (device.vector_bytes / sum.size()).clamp(2, 16);
        // The sums take three quarters of the vector registers, of which 64-byte units have 32 and others 16.
        let wide = if device.vector_bytes >= 64 { 4 } else { 2 };
        let (rows, vectors) = if self.n <= 2 * lanes {
            (8, 1)
        } else {
            (6, wide)
        };
        let defines = self
            .defines()
            .with("ROWS", rows)
            .with("LANES", lanes)
            .with("VECTORS", vectors);
        let kernels = defines.build(session, templates!("product_serial"))?;

        let panels = self.n.div_ceil(lanes * vectors);
        let packed_batches = if b.batch == 0 { 1 } else { self.batches };
        let packed = session.allocate(
            sum,
            checked_size(&[packed_batches, panels, self.k, lanes * vectors])?,
        )?;
        let mut args = b.args();
        args.extend([
            Arg::Write(packed.clone()),
            Arg::ulong(self.n),
            Arg::ulong(self.k),
        ]);
        kernels.launch_groups(
            session,
            "product_pack",
            packed_batches * panels * self.k.div_ceil(64),
            args,
        )?;

        let tiles = self.batches * panels * self.m.div_ceil(rows);
        let (out, parts, last) = self.results(session, tiles, 4 * device.units)?;
        let args = a
            .args()
            .into_iter()
            .chain([Arg::Read(packed), Arg::ulong(packed_batches)])
            .chain(last)
            .collect();
        kernels.launch_groups(session, "product_serial", tiles * parts, args)?;
        Ok((out, parts))
    }
}
