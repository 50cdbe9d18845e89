//! Each schedule's way from a work-item to coordinates.

use super::Renderer;
use super::functions::vector_of;
use crate::codegen::kernel::{AxisKind, Schedule};
use crate::codegen::tiling::GPU_TILE_WIDTH;

/// A digit of a number: the variable that it becomes, and how many values it has.
type Digit = (String, String);

impl Renderer<'_> {
    pub(super) fn write_work_item(&mut self) {
        let kernel = self.kernel;
        let kept: Vec<_> = (0..kernel.axes.len())
            .filter(|axis| kernel.axes[*axis] != AxisKind::Reduced)
            .collect();
        match kernel.schedule {
            Schedule::Cpu => self.write_cpu_block(&kept),
            Schedule::Gpu { is_tiled } => self.write_gpu_item(&kept, is_tiled),
            Schedule::GpuRows => self.write_gpu_row(&kept),
            Schedule::Product { .. } => self.write_product_vector(&kept),
        }
    }

    fn write_cpu_block(&mut self, kept: &[usize]) {
        let index = self.index();
        let (outer, inner) = kept.split_at(kept.len() - 1);
        let width = self.count(inner);
        let mut block = format!("({index})get_group_id(0)");
        if !outer.is_empty() {
            self.out.line(format!(
                "const {index} blocks = ({width} + block_width - 1) / block_width;"
            ));
            self.out.line(format!(
                "const {index} first_row = {block} / blocks * block_height;"
            ));
            self.out.line(format!(
                "const {index} end_row = min(first_row + block_height, {});",
                self.count(outer)
            ));
            block += " % blocks";
        }
        self.out.line(format!(
            "const {index} first_column = {block} * block_width;"
        ));
        self.out.line(format!(
            "const {index} end_column = min(first_column + block_width, {width});"
        ));
        if !outer.is_empty() {
            self.out.open(format!(
                "for ({index} row = first_row; row < end_row; row++)"
            ));
            self.write_coordinates("row", outer);
        }
        self.out.open(format!(
            "for ({index} column = first_column; column < end_column; column++)"
        ));
        self.write_coordinates("column", inner);
        self.write_step_range("0");
        self.write_stages();
        self.out.close();
        if !outer.is_empty() {
            self.out.close();
        }
    }

    fn write_gpu_item(&mut self, kept: &[usize], is_tiled: bool) {
        let index = self.index();
        let size = self.kernel.group_size;
        // Some drivers compute get_global_id in 32 bits.
        self.out.line(format!(
            "const {index} item = ({index})get_group_id(0) * {size} + ({index})get_local_id(0);"
        ));
        let mut digits = self.digits(kept);
        if is_tiled {
            let last = kept.len() - 1;
            self.out.line(format!(
                "const {index} tiles = (length{last} + {}) / {GPU_TILE_WIDTH};",
                GPU_TILE_WIDTH - 1
            ));
            digits[last] = ("in_tile".into(), GPU_TILE_WIDTH.to_string());
            digits.insert(last - 1, ("tile".into(), "tiles".into()));
        }
        let counts: Vec<_> = digits.iter().map(|(_, count)| count.as_str()).collect();
        self.out
            .line(format!("if (item >= {}) return;", counts.join(" * ")));
        self.write_digits("item", &digits);
        if is_tiled {
            let last = kept.len() - 1;
            self.out.line(format!(
                "const {index} i{last} = tile * {GPU_TILE_WIDTH} + in_tile;"
            ));
            self.out
                .line(format!("if (i{last} >= length{last}) return;"));
        }
        self.write_lanes();
        self.write_step_range("0");
        self.write_stages();
    }

    fn write_gpu_row(&mut self, kept: &[usize]) {
        let kernel = self.kernel;
        let index = self.index();
        let size = kernel.group_size;
        for (accumulator, it) in kernel.accumulators.iter().enumerate() {
            for (component, identity) in it.combine.identity().iter().enumerate() {
                self.out.line(format!(
                    "local {} shared{accumulator}_{component}[{size}];",
                    identity.ty.c_name()
                ));
            }
        }
        self.out.line("const int local_id = get_local_id(0);");
        self.out
            .line("const int thread = local_id / (int)thread_stride % (int)threads;");
        self.out.line("const int in_group = thread_stride > 1 ? local_id % (int)thread_stride : local_id / (int)threads;");
        self.out.line(format!(
            "const {index} item = ({index})get_group_id(0) * ({size} / (int)threads) + in_group;"
        ));
        // A work-item past the end must still reach the barriers, so it takes the first row and no steps.
        self.out.line(format!(
            "const bool is_active = item < {};",
            self.count(kept)
        ));
        self.out
            .line(format!("const {index} row = is_active ? item : 0;"));
        self.write_coordinates("row", kept);
        self.write_step_range("thread");
        self.write_stages();
    }

    fn write_product_vector(&mut self, kept: &[usize]) {
        let last = kept.len() - 1;
        self.write_digits("row", &self.digits(&kept[..last]));
        self.out
            .line(format!("const {} i{last} = column;", self.index()));
        self.write_lanes();
        self.write_stages();
    }

    fn reduced_axes(&self) -> Vec<usize> {
        let axes = &self.kernel.axes;
        (0..axes.len())
            .filter(|axis| axes[*axis] == AxisKind::Reduced)
            .collect()
    }

    /// Defines the steps that a work-item takes along a row, of which `first` is its place among those that share it.
    fn write_step_range(&mut self, first: &str) {
        let reduced = self.reduced_axes();
        if reduced.is_empty() {
            return;
        }
        let mut first = first.to_owned();
        let mut end = self.count(&reduced);
        if let Some(part) = self
            .kernel
            .axes
            .iter()
            .position(|kind| *kind == AxisKind::Part)
        {
            first = format!("i{part} * part_steps + {first}");
            end = format!("min((i{part} + 1) * part_steps, {end})");
        }
        if self.kernel.schedule == Schedule::GpuRows {
            end = format!("is_active ? {end} : 0");
        }
        let index = self.index();
        self.out
            .line(format!("const {index} first_step = {first};"));
        self.out.line(format!("const {index} end_step = {end};"));
    }

    pub(super) fn open_row_loop(&mut self) {
        let advance = if self.kernel.schedule == Schedule::GpuRows {
            "step += threads"
        } else {
            "step++"
        };
        self.out.open(format!(
            "for ({} step = first_step; step < end_step; {advance})",
            self.index()
        ));
        self.write_coordinates("step", &self.reduced_axes());
    }

    /// How many points some axes have, counting a vector as one.
    fn count(&self, axes: &[usize]) -> String {
        let counts: Vec<_> = self
            .digits(axes)
            .into_iter()
            .map(|(_, count)| count)
            .collect();
        counts.join(" * ")
    }

    fn digits(&self, axes: &[usize]) -> Vec<Digit> {
        let digit = |axis: &usize| match *axis == self.kernel.lane_axis {
            true if self.lanes_are_neighbours() => ("vector_number".into(), "vectors".into()),
            true => (format!("i{axis}"), "vectors".into()),
            false => (format!("i{axis}"), format!("length{axis}")),
        };
        axes.iter().map(digit).collect()
    }

    /// Splits a number into its digits, of which the last varies fastest.
    fn write_digits(&mut self, number: &str, digits: &[Digit]) {
        let index = self.index();
        let mut rest = number.to_owned();
        if digits.len() > 1 {
            // Unsigned division is quicker.
            self.out.line(format!("u{index} {number}_rest = {number};"));
            rest = format!("{number}_rest");
        }
        for (name, count) in digits[1..].iter().rev() {
            self.out
                .line(format!("const {index} {name} = {rest} % {count};"));
            self.out.line(format!("{rest} /= {count};"));
        }
        self.out
            .line(format!("const {index} {} = {rest};", digits[0].0));
    }

    fn write_coordinates(&mut self, number: &str, axes: &[usize]) {
        let kernel = self.kernel;
        self.write_digits(number, &self.digits(axes));
        let axis = kernel.lane_axis;
        if !axes.contains(&axis) {
            return;
        }
        if self.lanes_are_neighbours() {
            let index = self.index();
            let lanes = kernel.lanes;
            self.out
                .line(format!("const {index} i{axis} = vector_number * {lanes};"));
            self.out.line(format!(
                "const int count = min(length{axis} - i{axis}, ({index}){lanes});"
            ));
        }
        self.write_lanes();
    }

    fn write_lanes(&mut self) {
        let kernel = self.kernel;
        let axis = kernel.lane_axis;
        let indexes = self.vector(kernel.index_type);
        let numbers = vector_of(kernel.index_type, kernel.lanes, |lane| lane.to_string());
        let spacing = if self.lanes_are_neighbours() {
            ""
        } else {
            "vectors * "
        };
        self.out.line(format!(
            "const {indexes} unclamped = i{axis} + {spacing}{numbers};"
        ));
        self.out.line(format!(
            "const {indexes} inside = unclamped < length{axis};"
        ));
        // Lanes past the end repeat this work-item's first. Clamping them to the last element would race with the
        // work-item that writes it in place.
        self.out.line(format!(
            "const {indexes} lanes = select(({indexes})(i{axis}), unclamped, inside);"
        ));
    }
}
