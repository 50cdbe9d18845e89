//! Size, pitch and region arithmetic. Nothing here wraps.

use crate::error::{Error, Result};
use crate::generated as cl;

pub type Triple = [usize; 3];

/// Checks that `size` bytes at `offset` lie within the `limit` bytes of `what`.
pub fn check_bounds(offset: usize, size: usize, limit: usize, what: &str) -> Result<()> {
    match offset.checked_add(size) {
        Some(end) if end <= limit => Ok(()),
        _ => Err(Error::invalid(format!(
            "{size} bytes at offset {offset} do not fit the {limit} bytes of {what}"
        ))),
    }
}

pub fn product(factors: &[usize]) -> Result<usize> {
    let total = factors
        .iter()
        .try_fold(1_usize, |total, &factor| total.checked_mul(factor));
    total.ok_or_else(|| Error::invalid(format!("the size {factors:?} is too large")))
}

/// Where a box of bytes lies in linear memory. A pitch of 0 means tightly packed.
#[derive(Debug, Clone, Copy, Default)]
pub struct RectLayout {
    pub origin: Triple,
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

impl RectLayout {
    /// The offset just past the last byte of `region` (bytes, rows, slices).
    pub fn end(&self, region: Triple) -> Result<usize> {
        if region.contains(&0) {
            return Err(Error::invalid(format!("the region {region:?} is empty")));
        }
        let row = pitch(self.row_pitch, region[0], region[1], "row")?;
        let slice = pitch(
            self.slice_pitch,
            product(&[row, region[1]])?,
            region[2],
            "slice",
        )?;
        let add_axis = |end: usize, (axis, step): (usize, usize)| {
            let last = self.origin[axis].checked_add(region[axis] - 1)?;
            end.checked_add(last.checked_mul(step)?)
        };
        let end = [1, row, slice]
            .into_iter()
            .enumerate()
            .try_fold(1, add_axis);
        end.ok_or_else(|| {
            Error::invalid(format!(
                "the region {region:?} at {:?} is too large",
                self.origin
            ))
        })
    }
}

fn pitch(given: usize, packed: usize, count: usize, what: &str) -> Result<usize> {
    if given == 0 {
        return Ok(packed);
    }
    if given < packed && count != 1 {
        let detail = format!("the {what} pitch {given} is shorter than a {what} of {packed} bytes");
        return Err(Error::invalid(detail));
    }
    Ok(given)
}

/// The work sizes of a launch.
#[derive(Debug, Clone, Copy)]
pub struct NdRange {
    dimensions: usize,
    pub global: Triple,
    pub local: Option<Triple>,
    pub offset: Option<Triple>,
    /// Whether it is one work item, to be launched as a task where the platform still has them.
    pub is_task: bool,
}

impl NdRange {
    pub fn new(dimensions: usize, global: Triple) -> Result<Self> {
        if !(1..=3).contains(&dimensions) {
            let detail = format!("a work size has 1 to 3 dimensions, not {dimensions}");
            return Err(Error::new(cl::INVALID_WORK_DIMENSION, detail));
        }
        Ok(Self {
            dimensions,
            global,
            local: None,
            offset: None,
            is_task: false,
        })
    }

    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// Raises each global size to the next multiple of the local size.
    pub fn round_up(&mut self) {
        let Some(local) = self.local else { return };
        for (global, local) in self.global.iter_mut().zip(local) {
            *global = global.checked_next_multiple_of(local).unwrap_or(*global);
        }
    }

    /// Refuses ranges whose arithmetic would wrap in the driver; PoCL does not notice them.
    pub fn check(&self) -> Result<()> {
        let global = &self.global[..self.dimensions];
        if !product(global).is_ok_and(|items| isize::try_from(items).is_ok()) {
            return Err(Error::new(
                cl::INVALID_GLOBAL_WORK_SIZE,
                format!("the work size {global:?} is too large"),
            ));
        }
        let offset = self.offset.unwrap_or_default();
        let mut axes = global.iter().zip(offset);
        if axes.any(|(size, offset)| size.checked_add(offset).is_none()) {
            return Err(Error::new(
                cl::INVALID_GLOBAL_OFFSET,
                "the work offset is too large",
            ));
        }
        Ok(())
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// A seeded xorshift generator.
    pub struct Rng(pub u64);

    impl Rng {
        pub fn below(&mut self, limit: usize) -> usize {
            self.0 ^= self.0 << 13;
            self.0 ^= self.0 >> 7;
            self.0 ^= self.0 << 17;
            (self.0 % limit as u64) as usize
        }

        /// Small, near a power of two, or near the top of the range.
        pub fn edge_case(&mut self) -> usize {
            match self.below(4) {
                0 => usize::MAX - self.below(3),
                1 => (1 << self.below(usize::BITS as usize)) - self.below(2),
                _ => self.below(6),
            }
        }
    }

    #[test]
    fn check_bounds_agrees_with_wide_arithmetic() {
        let mut rng = Rng(1);
        for _ in 0..20_000 {
            let offset = rng.edge_case();
            let size = rng.edge_case();
            let limit = rng.edge_case();
            assert_eq!(
                check_bounds(offset, size, limit, "x").is_ok(),
                offset as u128 + size as u128 <= limit as u128
            );
        }
    }

    #[test]
    fn end_is_one_past_the_last_byte_that_a_copy_touches() {
        let mut rng = Rng(2);
        for _ in 0..5_000 {
            let region = [(); 3].map(|()| 1 + rng.below(5));
            let origin = [(); 3].map(|()| rng.below(4));
            let row = region[0] + rng.below(2) * rng.below(5);
            let slice = row * region[1] + rng.below(2) * rng.below(9);
            let given = |pitch, packed| if pitch == packed { 0 } else { pitch };
            let layout = RectLayout {
                origin,
                row_pitch: given(row, region[0]),
                slice_pitch: given(slice, row * region[1]),
            };
            let along = |axis: usize| origin[axis]..origin[axis] + region[axis];
            let rows = along(2).flat_map(|z| along(1).map(move |y| z * slice + y * row));
            let last = rows
                .flat_map(|start| along(0).map(move |x| start + x))
                .max()
                .unwrap();
            assert_eq!(
                layout.end(region).unwrap(),
                last + 1,
                "{layout:?} {region:?}"
            );
        }
    }

    #[test]
    fn end_never_wraps() {
        let mut rng = Rng(3);
        let mut accepted = 0;
        for _ in 0..50_000 {
            let region = [(); 3].map(|()| rng.edge_case());
            let layout = RectLayout {
                origin: [(); 3].map(|()| rng.edge_case()),
                row_pitch: rng.edge_case(),
                slice_pitch: 0,
            };
            let Ok(end) = layout.end(region) else {
                continue;
            };
            let row = if layout.row_pitch == 0 {
                region[0]
            } else {
                layout.row_pitch
            } as u128;
            let last = |axis: usize| layout.origin[axis] as u128 + region[axis] as u128 - 1;
            assert_eq!(
                end as u128,
                last(2) * row * region[1] as u128 + last(1) * row + last(0) + 1
            );
            accepted += 1;
        }
        assert!(accepted > 1_000);
    }

    #[test]
    fn overlapping_rows_and_empty_regions_are_refused() {
        let packed = RectLayout::default();
        let short_rows = RectLayout {
            row_pitch: 3,
            ..packed
        };
        let short_slices = RectLayout {
            slice_pitch: 7,
            ..packed
        };
        assert!(short_rows.end([4, 2, 1]).is_err());
        assert!(short_slices.end([4, 2, 2]).is_err());
        assert!(packed.end([4, 0, 1]).is_err());
    }

    #[test]
    fn ranges_that_wrap_are_refused() {
        let range = |global| NdRange::new(2, global).unwrap();
        assert!(range([1 << 20, 1 << 10, usize::MAX]).check().is_ok());
        assert_eq!(
            range([usize::MAX, 1, 1]).check().unwrap_err().code(),
            cl::INVALID_GLOBAL_WORK_SIZE
        );
        let shifted = NdRange {
            offset: Some([0, usize::MAX, 0]),
            ..range([1, 1, 1])
        };
        assert_eq!(
            shifted.check().unwrap_err().code(),
            cl::INVALID_GLOBAL_OFFSET
        );
    }
}
