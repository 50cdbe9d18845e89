//! The sizes for panels.cl, the product on a CPU.

use super::{Product, Share};
use crate::Type;
use crate::algorithms::arithmetic_type;
use crate::algorithms::template::Template;
use crate::runtime::Limits;

/// The limits of a block. Its sums and its packed panels take at most 128 KiB each, and stay in the second-level cache.
const MAX_HEIGHT: usize = 128;
const MAX_PANELS: usize = 16;
/// A longer part would let the rounding error grow.
const MAX_STEPS: usize = 1 << 20;
/// Fewer multiplications than this are not worth another thread.
const MIN_WORK: usize = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Panels {
    pub lanes: usize,
    /// The rows whose sums are in registers.
    rows: usize,
}

impl Panels {
    pub fn new(ty: Type, limits: &Limits) -> Self {
        Self {
            lanes: (limits.vector_bytes / arithmetic_type(ty).size()).clamp(4, 16),
            // The sums take half of the vector registers, of which 64-byte units have 32 and others 16.
            rows: if limits.vector_bytes >= 64 { 8 } else { 4 },
        }
    }

    /// The largest blocks that give each core one, since every block packs its operands anew.
    pub fn share(self, product: &Product, limits: &Limits) -> Share {
        let Product { m, n, k, .. } = *product;
        let work = product.blocks(1, 1).saturating_mul(k);
        let threads = (work / MIN_WORK).clamp(1, limits.compute_units);
        let even = |size: usize, pieces: usize| size.div_ceil(pieces).next_multiple_of(self.lanes);

        let mut height = even(m, m.div_ceil(MAX_HEIGHT));
        let mut width = even(n, n.div_ceil(MAX_PANELS * self.lanes));
        let is_mostly_k = k >= 32 * m.max(n);
        while product.blocks(height, width) < threads && !is_mostly_k {
            if width > height.max(2 * self.lanes) {
                width = even(width, 2);
            } else if height > self.lanes {
                height = even(height, 2);
            } else {
                break;
            }
        }
        let parts = if is_mostly_k {
            threads / product.blocks(height, width)
        } else {
            1
        };
        Share {
            height,
            width,
            steps: product.part_length(parts, MAX_STEPS),
        }
    }

    pub fn template(self) -> Template {
        Template::new(concat!(include_str!("block.cl"), include_str!("panels.cl")))
            .define("ROWS", self.rows)
            .define("MAX_HEIGHT", MAX_HEIGHT)
            .define("MAX_PANELS", MAX_PANELS)
    }
}
