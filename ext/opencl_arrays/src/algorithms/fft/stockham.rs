//! Transforms of lengths whose prime factors are all small.

use super::{Transform, plan};
use crate::algorithms::template::{Kernels, Template};
use crate::runtime::{Arg, Block};
use crate::{Result, Type};
use std::f64::consts::{FRAC_1_SQRT_2, TAU};
use std::sync::Arc;

impl Transform<'_> {
    pub(super) fn stockham(&self, input: &Arc<Block>) -> Result<Arc<Block>> {
        let mut values = input.clone();
        let mut span = 1;
        for radix in self.tiling.passes(self.length, self.inner) {
            let out = self.allocate()?;
            let butterflies = self.size() / radix;
            let is_last = span * radix == self.length;
            let args = vec![
                Arg::Read(values),
                Arg::Write(out.clone()),
                Arg::ulong(butterflies),
                Arg::ulong(self.length / radix * self.inner),
                Arg::ulong(span * self.inner),
                Arg::ulong(self.inner),
                Arg::ulong(span),
                self.real_arg(self.sign())?,
                self.real_arg(if is_last { self.scale() } else { 1.0 })?,
            ];
            let groups = butterflies.div_ceil(self.tiling.columns(radix));
            self.pass(radix)?
                .launch_groups(self.stream, "fft_pass", groups, args)?;
            values = out;
            span *= radix;
        }
        Ok(values)
    }

    fn pass(&self, length: usize) -> Result<Kernels> {
        let mut radices = plan::stages(length);
        let mut stages = String::new();
        let mut span = 1;
        for radix in &radices {
            stages += &format!("STAGE({radix}, {span}) ");
            span *= radix;
        }

        radices.dedup();
        let mut odd_radices = String::new();
        for radix in radices.into_iter().filter(|radix| radix % 2 == 1) {
            let angles = (0..radix).map(|k| TAU * k as f64 / radix as f64);
            let parts = angles.flat_map(|angle| [angle.cos(), angle.sin()]);
            let table: Vec<String> = parts.map(|part| self.literal(part)).collect();
            let table = table.join(", ");
            odd_radices += &format!("constant T roots{radix}[] = {{{table}}}; ");
            odd_radices += &format!("ODD_RADIX({radix}, roots{radix}) ");
        }

        Template::new(concat!(
            include_str!("roots.cl"),
            include_str!("stockham.cl")
        ))
        .define("T", self.real.c_name())
        .define("LENGTH", length)
        .define("COLUMNS", self.tiling.columns(length))
        .define("BANKS", self.tiling.banks)
        .define("SQRT_HALF", self.literal(FRAC_1_SQRT_2))
        .define("STAGES", stages)
        .define("ODD_RADICES", odd_radices)
        .build(self.stream, self.tiling.group_size)
    }

    fn literal(&self, value: f64) -> String {
        let suffix = if self.real == Type::SFloat { "f" } else { "" };
        format!("{value:?}{suffix}")
    }
}
