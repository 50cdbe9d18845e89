//! Matrix products: a plan and a source, which the caller builds and launches with its own function to store results.

mod panels;
mod tiles;

use super::template::Template;
use crate::runtime::Limits;
use crate::{Number, Type};
use panels::Panels;
use tiles::Tiles;

/// The products of `m` by `k` and `k` by `n` matrices of a real type, over two batch axes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Product {
    pub ty: Type,
    /// The outer axis first.
    pub batches: [usize; 2],
    pub m: usize,
    pub n: usize,
    pub k: usize,
}

/// Where an operand lies in its block, in elements.
#[derive(Debug, Clone, Copy)]
pub struct Matrices {
    pub offset: isize,
    pub batch_strides: [isize; 2],
    pub row_stride: isize,
    pub column_stride: isize,
}

/// One launch.
pub struct ProductPlan {
    pub kernel: ProductKernel,
    pub groups: usize,
    pub group_size: usize,
    /// They follow the operands' blocks.
    pub arguments: Vec<Number>,
}

/// All that a product's source depends on.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ProductKernel {
    ty: Type,
    method: Method,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Method {
    Panels(Panels),
    /// With whether neighbours in memory are neighbours in k, for each operand.
    Tiles(Tiles, [bool; 2]),
}

/// The share of a product that one work-group computes.
#[derive(Clone, Copy)]
struct Share {
    height: usize,
    width: usize,
    steps: usize,
}

impl Product {
    /// Into how many parts k is cut. The results are `[batches[0], batches[1], parts, m, n]`, and the caller adds up
    /// the parts.
    pub fn parts(&self, limits: &Limits) -> usize {
        let share = if limits.is_cpu {
            Panels::new(self.ty, limits).share(self, limits)
        } else {
            Tiles::choose(self, limits).share(self, limits)
        };
        self.k.div_ceil(share.steps)
    }

    pub fn plan(&self, limits: &Limits, a: &Matrices, b: &Matrices) -> ProductPlan {
        let (method, share) = if limits.is_cpu {
            let panels = Panels::new(self.ty, limits);
            (Method::Panels(panels), panels.share(self, limits))
        } else {
            let tiles = Tiles::choose(self, limits);
            let along_k = [
                a.column_stride.abs() < a.row_stride.abs(),
                b.row_stride.abs() < b.column_stride.abs(),
            ];
            (Method::Tiles(tiles, along_k), tiles.share(self, limits))
        };
        let parts = self.k.div_ceil(share.steps);
        let down = self.m.div_ceil(share.height);
        let across = self.n.div_ceil(share.width);

        let mut arguments = Vec::with_capacity(20);
        for operand in [a, b] {
            let layout = [
                operand.offset,
                operand.batch_strides[0],
                operand.batch_strides[1],
                operand.row_stride,
                operand.column_stride,
            ];
            arguments.extend(layout.map(|value| Number::integer(Type::Int64, value as i128)));
        }
        let sizes = [
            self.m,
            self.n,
            self.k,
            share.steps,
            share.height,
            share.width,
        ];
        arguments.extend(sizes.map(|size| Number::integer(Type::Int64, size as i128)));
        let counts = [self.batches[1], parts, down, across];
        arguments.extend(counts.map(|count| Number::integer(Type::UInt32, count as i128)));

        let kernel = ProductKernel {
            ty: self.ty,
            method,
        };
        ProductPlan {
            groups: self.blocks(share.height, share.width) * parts,
            group_size: kernel.group_size(),
            kernel,
            arguments,
        }
    }

    /// How many blocks of that size cover the results.
    fn blocks(&self, height: usize, width: usize) -> usize {
        self.batches[0] * self.batches[1] * self.m.div_ceil(height) * self.n.div_ceil(width)
    }

    /// The steps in each of about `parts` equal parts of k, and at most `max_steps`.
    fn part_length(&self, parts: usize, max_steps: usize) -> usize {
        let parts = parts.max(self.k.div_ceil(max_steps));
        // Whole rounds of either kernel, which also keeps each part as well aligned as the first.
        self.k.div_ceil(parts).next_multiple_of(128)
    }
}

impl ProductKernel {
    /// How many neighbouring columns are stored at once.
    pub fn lanes(&self) -> usize {
        match self.method {
            Method::Panels(panels) => panels.lanes,
            Method::Tiles(tiles, _) => tiles.lanes(),
        }
    }

    fn group_size(&self) -> usize {
        match self.method {
            Method::Panels(_) => 1,
            Method::Tiles(tiles, _) => tiles.group_size(),
        }
    }

    /// The text of `kernel void name(a, b, the plan's arguments, parameters)`, which leaves no macro behind.
    ///
    /// It hands over its results as `store(row, column, count, values, arguments)`. The row counts through batches,
    /// parts and m. The first `count` lanes of the vector `values` belong to `column` and the columns after it.
    /// Each name in `parameters` must contain a digit, which none of the kernel's own do.
    pub fn source(&self, name: &str, store: &str, parameters: &str, arguments: &str) -> String {
        let template: Template = match self.method {
            Method::Panels(panels) => panels.template(),
            Method::Tiles(tiles, along_k) => tiles.template(along_k),
        };
        let call = format!("{store}(row, column, count, values, {arguments})");
        template
            .define("NAME", name)
            .define("PARAMETERS", parameters.replace('\n', " "))
            .define("STORE(row, column, count, values)", call.replace('\n', " "))
            .define("T", self.ty.c_name())
            .define("SUM", super::arithmetic_type(self.ty).c_name())
            .define("LANES", self.lanes())
            .enclosed_source(self.group_size())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn product(ty: Type, [m, n, k]: [usize; 3]) -> Product {
        Product {
            ty,
            batches: [1, 1],
            m,
            n,
            k,
        }
    }

    fn plan(product: Product, limits: &Limits) -> ProductPlan {
        let row_major = |columns: usize| Matrices {
            offset: 0,
            batch_strides: [0, 0],
            row_stride: columns as isize,
            column_stride: 1,
        };
        product.plan(limits, &row_major(product.k), &row_major(product.n))
    }

    #[test]
    fn small_products_fill_a_gpu_with_one_part() {
        for sizes in [[128, 256, 784], [784, 256, 128], [64, 1024, 1024]] {
            let product = product(Type::SFloat, sizes);
            assert_eq!(product.parts(&Limits::gpu()), 1);
            assert!(plan(product, &Limits::gpu()).groups >= 128);
        }
    }

    #[test]
    fn a_small_result_of_a_long_product_is_shared_out() {
        for limits in [Limits::cpu(), Limits::gpu()] {
            let product = product(Type::DFloat, [10, 100, 200_000]);
            assert!(plan(product, &limits).groups >= limits.compute_units);
        }
    }

    #[test]
    fn a_cpu_has_one_kernel_for_all_sizes() {
        let kernel = |sizes| plan(product(Type::SFloat, sizes), &Limits::cpu()).kernel;
        assert_eq!(kernel([2, 2, 1]), kernel([4096, 10, 100_000]));
    }

    #[test]
    fn groups_keep_to_the_limit() {
        for max_work_group_size in [1, 24, 64, 192] {
            let limits = Limits {
                max_work_group_size,
                ..Limits::gpu()
            };
            for ty in [Type::SFloat, Type::DFloat] {
                for sizes in [[2, 2, 2], [4096, 10, 64], [10, 4096, 64], [4096, 4096, 64]] {
                    assert!(plan(product(ty, sizes), &limits).group_size <= max_work_group_size);
                }
            }
        }
    }
}
