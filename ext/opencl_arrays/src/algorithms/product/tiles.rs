//! The sizes for tiles.cl, the product on a GPU.

use super::{Product, Share};
use crate::algorithms::arithmetic_type;
use crate::algorithms::template::{Template, group_size};
use crate::runtime::Limits;

/// A work-item adds up no more steps than this, which bounds the rounding error.
const MAX_STEPS: usize = 1 << 14;
/// A shorter part of k does not pay for the launch that adds up the parts.
const MIN_PART_LENGTH: usize = 1024;

/// A work-group's shape. tiles.cl explains the names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Tiles {
    element_size: usize,
    height: usize,
    width: usize,
    slices: usize,
    rows: usize,
    columns: usize,
    depth: usize,
}

/// Height, width, slices, rows, columns and depth; and the speed on a full H100, in percent of the best.
type Shape = ([usize; 6], u8);

#[rustfmt::skip]
const SHAPES_OF_4_BYTES: [Shape; 7] = [
    ([16, 16,  1, 8, 8,  8], 100),
    ([16,  8,  1, 8, 8,  8],  95),
    ([16, 16,  1, 4, 4, 16],  72),
    ([ 8,  8,  4, 4, 4, 32],  58),
    ([32,  4,  2, 4, 4, 16],  45),
    ([ 4, 16,  4, 4, 4, 32],  50),
    ([ 4,  4, 16, 4, 4, 64],  36),
];

#[rustfmt::skip]
const SHAPES_OF_8_BYTES: [Shape; 5] = [
    ([16,  8, 1, 8, 8,  8], 100),
    ([16, 16, 1, 4, 4,  8],  80),
    ([16,  8, 2, 4, 2, 16],  45),
    ([ 4, 32, 2, 4, 2, 16],  45),
    ([ 4,  8, 8, 4, 2, 64],  30),
];

impl Tiles {
    /// The shape with which the busiest compute unit finishes first.
    pub fn choose(product: &Product, limits: &Limits) -> Self {
        let element_size = arithmetic_type(product.ty).size();
        let shapes: &[Shape] = if element_size == 4 {
            &SHAPES_OF_4_BYTES
        } else {
            &SHAPES_OF_8_BYTES
        };
        let timed = shapes.iter().map(|&(shape, speed)| {
            let tiles = Self::fitted(shape, element_size, limits);
            (
                tiles.busiest_work(product, limits) / f64::from(speed),
                tiles,
            )
        });
        let fastest = timed.min_by(|a, b| a.0.total_cmp(&b.0));
        fastest.expect("there are shapes").1
    }

    /// The multiplications of the compute unit that gets the most work-groups.
    fn busiest_work(self, product: &Product, limits: &Limits) -> f64 {
        let share = self.share(product, limits);
        let groups = product.blocks(share.height, share.width) * product.k.div_ceil(share.steps);
        let steps = share.steps.min(product.k).next_multiple_of(self.depth);
        groups.div_ceil(limits.compute_units) as f64 * (share.height * share.width * steps) as f64
    }

    /// The shape, made smaller until the device can run it.
    fn fitted(shape: [usize; 6], element_size: usize, limits: &Limits) -> Self {
        let [height, width, slices, rows, columns, depth] = shape;
        let mut tiles = Self {
            element_size,
            height,
            width,
            slices,
            rows,
            columns,
            depth,
        };
        while tiles.group_size() > group_size(limits) {
            if tiles.slices > 1 {
                tiles.slices /= 2;
                tiles.depth = (tiles.depth / 2).max(8);
            } else if tiles.height > tiles.width {
                tiles.height /= 2;
            } else {
                tiles.width /= 2;
            }
        }
        let min_depth = tiles.slices.max(2 * tiles.lanes());
        while tiles.local_size() * element_size >= limits.local_memory && tiles.depth > min_depth {
            tiles.depth /= 2;
        }
        tiles
    }

    /// Cuts k into parts if there are too few tiles to fill the device.
    pub fn share(self, product: &Product, limits: &Limits) -> Share {
        let height = self.height * self.rows;
        let width = self.width * self.columns;
        let wanted = 2 * limits.compute_units / product.blocks(height, width);
        let parts = wanted.min(product.k / MIN_PART_LENGTH);
        Share {
            height,
            width,
            steps: product.part_length(parts, MAX_STEPS * self.slices),
        }
    }

    pub fn lanes(self) -> usize {
        16 / self.element_size
    }

    pub fn group_size(self) -> usize {
        self.height * self.width * self.slices
    }

    /// In elements: two buffers for the operands, which later hold the slices' sums.
    fn local_size(self) -> usize {
        let sides = self.height * self.rows + self.width * self.columns;
        let operands = 2 * self.depth * (sides + 2 * self.lanes());
        if self.slices == 1 {
            operands
        } else {
            operands.max(self.group_size() * self.rows * self.columns)
        }
    }

    pub fn template(self, [a_along_k, b_along_k]: [bool; 2]) -> Template {
        Template::new(concat!(include_str!("block.cl"), include_str!("tiles.cl")))
            .define("HEIGHT", self.height)
            .define("WIDTH", self.width)
            .define("SLICES", self.slices)
            .define("ROWS", self.rows)
            .define("COLUMNS", self.columns)
            .define("DEPTH", self.depth)
            .define("LOCAL_SIZE", self.local_size())
            .flag("A_ALONG_K", a_along_k)
            .flag("B_ALONG_K", b_along_k)
    }
}
