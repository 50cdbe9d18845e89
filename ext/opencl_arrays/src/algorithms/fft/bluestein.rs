//! Transforms of other lengths, as a convolution whose length is a power of two.

use super::Transform;
use crate::Result;
use crate::algorithms::template::{Kernels, Template};
use crate::runtime::{Arg, Block};
use std::sync::Arc;

impl Transform<'_> {
    pub(super) fn bluestein(&self, input: &Arc<Block>) -> Result<Arc<Block>> {
        let kernels = Template::new(concat!(
            include_str!("roots.cl"),
            include_str!("bluestein.cl")
        ))
        .define("T", self.real.c_name())
        .build(self.stream, self.tiling.group_size)?;
        let padded = Self {
            length: (2 * self.length - 1).next_power_of_two(),
            inverse: false,
            ..*self
        };
        let filter = padded.filter(&kernels, self.length)?;
        let chirped = padded.chirp(&kernels, input, self.length, [self.sign(), 1.0, 1.0])?;
        let spectra = padded.stockham(&chirped)?;
        drop(chirped);

        let mut args = vec![Arg::Write(spectra.clone()), Arg::Read(filter)];
        args.extend([padded.size(), padded.length, self.inner].map(Arg::ulong));
        kernels.launch_items(self.stream, "apply_filter", padded.size(), args)?;

        let back = Self {
            inverse: true,
            ..padded
        };
        let convolved = back.stockham(&spectra)?;
        self.chirp(
            &kernels,
            &convolved,
            padded.length,
            [1.0, self.sign(), self.scale()],
        )
    }

    /// The transform of the conjugate chirp of that length.
    fn filter(&self, kernels: &Kernels, chirp_length: usize) -> Result<Arc<Block>> {
        let single = Self {
            outer: 1,
            inner: 1,
            ..*self
        };
        let filter = single.allocate()?;
        let args = vec![
            Arg::Write(filter.clone()),
            Arg::ulong(self.length),
            Arg::ulong(chirp_length),
        ];
        kernels.launch_items(self.stream, "chirp_filter", self.length, args)?;
        single.stockham(&filter)
    }

    /// The input times the chirp, at this transform's length. The factors are `chirp_and_resize`'s signs and scale.
    fn chirp(
        &self,
        kernels: &Kernels,
        input: &Arc<Block>,
        input_length: usize,
        factors: [f64; 3],
    ) -> Result<Arc<Block>> {
        let out = self.allocate()?;
        let mut args = vec![Arg::Read(input.clone()), Arg::Write(out.clone())];
        args.extend([self.size(), input_length, self.length, self.inner].map(Arg::ulong));
        for factor in factors {
            args.push(self.real_arg(factor)?);
        }
        kernels.launch_items(self.stream, "chirp_and_resize", self.size(), args)?;
        Ok(out)
    }
}
