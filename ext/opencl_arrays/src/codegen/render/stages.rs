//! The stages of a kernel: the passes along a row, and the values that are computed once between them.
//!
//! Element-wise work has no pass. A sum has one, and a softmax three: for the maximum, the sum and the results.

use super::Renderer;
use super::values::constant;
use crate::codegen::kernel::{Access, AxisKind, Combine, Kernel, Schedule, Step, Stride, ValueId};

/// What a value depends on.
#[derive(Clone, Copy, Default)]
pub struct Variation {
    pub along_row: bool,
    pub across_lanes: bool,
    /// How many passes must be over before it can be computed.
    passes: usize,
}

impl Variation {
    fn of_layout(kernel: &Kernel, layout: usize) -> Self {
        let moves = |axis: usize| kernel.stride(layout, axis) != Stride::Zero;
        Self {
            along_row: (0..kernel.axes.len())
                .any(|axis| kernel.axes[axis] == AxisKind::Reduced && moves(axis)),
            across_lanes: moves(kernel.lane_axis),
            passes: 0,
        }
    }

    fn with(self, variations: &[Self], values: &[ValueId]) -> Self {
        values
            .iter()
            .map(|value| variations[*value])
            .fold(self, |a, b| Self {
                along_row: a.along_row || b.along_row,
                across_lanes: a.across_lanes || b.across_lanes,
                passes: a.passes.max(b.passes),
            })
    }
}

pub fn variations(kernel: &Kernel) -> Vec<Variation> {
    let mut variations = Vec::with_capacity(kernel.values.len());
    for (_, step) in &kernel.values {
        let own = match step {
            Step::Positions(layout) | Step::Load(Access { layout, .. }) => {
                Variation::of_layout(kernel, *layout)
            }
            Step::Product => Variation {
                across_lanes: true,
                ..Variation::default()
            },
            Step::Total { accumulator, .. } => Variation {
                along_row: false,
                across_lanes: kernel.axes[kernel.lane_axis] != AxisKind::Reduced,
                passes: pass_of(kernel, &variations, *accumulator) + 1,
            },
            _ => Variation::default(),
        };
        variations.push(own.with(&variations, step.operands()));
    }
    variations
}

/// The pass in which an accumulator goes along the row.
fn pass_of(kernel: &Kernel, variations: &[Variation], accumulator: usize) -> usize {
    Variation::default()
        .with(variations, &kernel.accumulators[accumulator].inputs)
        .passes
}

type Store = (Access, ValueId);

fn stored_values(stores: &[Store]) -> Vec<ValueId> {
    stores
        .iter()
        .flat_map(|(access, value)| access.shift.into_iter().chain([*value]))
        .collect()
}

impl Renderer<'_> {
    /// All that is done for one result, once the coordinates of the kept axes are known.
    pub(super) fn write_stages(&mut self) {
        let kernel = self.kernel;
        let varies = |(access, _): &Store| {
            Variation::of_layout(kernel, access.layout)
                .with(&self.variations, access.shift.as_slice())
                .along_row
        };
        let (in_row, after_row): (Vec<Store>, Vec<Store>) =
            kernel.stores.iter().copied().partition(varies);
        let passes_of: Vec<_> = (0..kernel.accumulators.len())
            .map(|it| pass_of(kernel, &self.variations, it))
            .collect();
        // Stores wait for the last pass, so that a kernel that writes in place reads only old values.
        let store_pass = stored_values(&in_row)
            .into_iter()
            .map(|value| self.variations[value].passes)
            .max();
        let passes = passes_of
            .iter()
            .copied()
            .chain(store_pass)
            .max()
            .map_or(0, |last| last + 1);

        for pass in 0..passes {
            let accumulators: Vec<_> = (0..passes_of.len())
                .filter(|it| passes_of[*it] == pass)
                .collect();
            self.write_pass(
                &accumulators,
                if pass + 1 == passes { &in_row } else { &[] },
            );
        }
        if after_row.is_empty() {
            return;
        }
        let is_shared = kernel.schedule == Schedule::GpuRows;
        if is_shared {
            self.out.open("if (thread == 0 && is_active)");
        }
        for value in self.undefined_values(&stored_values(&after_row)) {
            self.write_value(value);
        }
        for (access, value) in &after_row {
            self.write_store(access, *value);
        }
        if is_shared {
            self.out.close();
        }
    }

    /// The values that `roots` need and that are not defined outside the loops, in order.
    fn undefined_values(&self, roots: &[ValueId]) -> Vec<ValueId> {
        let values = &self.kernel.values;
        let mut is_needed = vec![false; values.len()];
        for root in roots {
            is_needed[*root] = true;
        }
        for value in (0..values.len()).rev() {
            is_needed[value] &= !self.is_hoisted[value];
            if is_needed[value] {
                for operand in values[value].1.operands() {
                    is_needed[*operand] = true;
                }
            }
        }
        (0..values.len())
            .filter(|value| is_needed[*value])
            .collect()
    }

    fn write_pass(&mut self, accumulators: &[usize], stores: &[Store]) {
        let kernel = self.kernel;
        let mut roots = stored_values(stores);
        roots.extend(
            accumulators
                .iter()
                .flat_map(|it| &kernel.accumulators[*it].inputs),
        );
        let needed = self.undefined_values(&roots).into_iter();
        let (inside, before): (Vec<_>, Vec<_>) =
            needed.partition(|value| self.variations[*value].along_row);
        for value in before {
            self.write_value(value);
            self.is_hoisted[value] = true;
        }
        for accumulator in accumulators {
            for (component, identity) in kernel.accumulators[*accumulator]
                .combine
                .identity()
                .iter()
                .enumerate()
            {
                let vector = self.vector(identity.ty);
                self.out.line(format!(
                    "{vector} total{accumulator}_{component} = {};",
                    constant(*identity, kernel.lanes)
                ));
            }
        }

        self.open_row_loop();
        for value in inside {
            self.write_value(value);
        }
        for accumulator in accumulators {
            self.write_accumulation(*accumulator);
        }
        for (access, value) in stores {
            self.write_store(access, *value);
        }
        self.out.close();

        if accumulators.is_empty() || kernel.axes[kernel.lane_axis] != AxisKind::Reduced {
            return;
        }
        self.write_lane_totals(accumulators);
        if kernel.schedule == Schedule::GpuRows {
            self.write_thread_totals(accumulators);
        }
    }

    fn write_accumulation(&mut self, accumulator: usize) {
        let kernel = self.kernel;
        let combine = &kernel.accumulators[accumulator].combine;
        let must_mask = kernel.axes[kernel.lane_axis] == AxisKind::Reduced;
        let input = |(value, identity): (&ValueId, _)| match combine {
            _ if must_mask => self.masked(*value, &constant(identity, kernel.lanes)),
            Combine::Custom(..) => self.without_stray_lanes(*value),
            _ => format!("v{value}"),
        };
        let inputs = kernel.accumulators[accumulator]
            .inputs
            .iter()
            .zip(combine.identity());
        self.out
            .line(self.combine_call(accumulator, inputs.map(input)));
    }

    /// The suffix of each component's variables, and its vector type.
    fn components(&self, accumulator: usize) -> Vec<(String, String)> {
        let identity = self.kernel.accumulators[accumulator].combine.identity();
        let numbered = identity.iter().enumerate();
        numbered
            .map(|(component, it)| (format!("{accumulator}_{component}"), self.vector(it.ty)))
            .collect()
    }

    /// Leaves the total of all lanes in each.
    fn write_lane_totals(&mut self, accumulators: &[usize]) {
        self.out.line("#pragma unroll");
        self.out.open(format!(
            "for (int width = {}; width > 1; width /= 2)",
            self.kernel.lanes
        ));
        for accumulator in accumulators {
            let components = self.components(*accumulator);
            for (id, vector) in &components {
                self.out.line(format!(
                    "const {vector} odd{id} = ({vector})(total{id}.odd, total{id}.odd);"
                ));
                self.out.line(format!(
                    "total{id} = ({vector})(total{id}.even, total{id}.even);"
                ));
            }
            self.out.line(self.combine_call(
                *accumulator,
                components.iter().map(|(id, _)| format!("odd{id}")),
            ));
        }
        self.out.close();
    }

    /// Leaves the total of all work-items of a row in each.
    fn write_thread_totals(&mut self, accumulators: &[usize]) {
        let all: Vec<_> = accumulators
            .iter()
            .flat_map(|it| self.components(*it))
            .collect();
        let share = |renderer: &mut Self| {
            for (id, _) in &all {
                renderer
                    .out
                    .line(format!("shared{id}[local_id] = total{id}.s0;"));
            }
        };
        share(self);
        self.out.line("barrier(CLK_LOCAL_MEM_FENCE);");
        self.out
            .open("for (int distance = threads / 2; distance > 0; distance /= 2)");
        self.out.open("if (thread < distance)");
        for accumulator in accumulators {
            let components = self.components(*accumulator).into_iter();
            let other = |(id, vector)| {
                format!("({vector})(shared{id}[local_id + distance * thread_stride])")
            };
            self.out
                .line(self.combine_call(*accumulator, components.map(other)));
        }
        share(self);
        self.out.close();
        self.out.line("barrier(CLK_LOCAL_MEM_FENCE);");
        self.out.close();
        for (id, vector) in &all {
            self.out.line(format!(
                "total{id} = ({vector})(shared{id}[local_id - thread * thread_stride]);"
            ));
        }
    }
}
