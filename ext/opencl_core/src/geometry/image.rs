//! The shape of images, and how much host memory their pixels take.

use super::linear::{RectLayout, Triple, product};
use crate::error::{Error, Result};
use crate::generated as cl;

/// `cl_image_format`
#[repr(C)]
#[derive(Debug, Clone, Copy, Default)]
pub struct ImageFormat {
    pub order: u32,
    pub data_type: u32,
}

impl ImageFormat {
    /// Bytes per pixel, unless the format is a vendor's own.
    fn element_size(self) -> Option<usize> {
        let channel_size = match self.data_type {
            cl::UNORM_SHORT_565 | cl::UNORM_SHORT_555 => return Some(2),
            cl::UNORM_INT_101010 | cl::UNORM_INT_101010_2 | cl::UNORM_INT24 => return Some(4),
            cl::SNORM_INT8 | cl::UNORM_INT8 | cl::SIGNED_INT8 | cl::UNSIGNED_INT8 => 1,
            cl::SNORM_INT16
            | cl::UNORM_INT16
            | cl::SIGNED_INT16
            | cl::UNSIGNED_INT16
            | cl::HALF_FLOAT => 2,
            cl::SIGNED_INT32 | cl::UNSIGNED_INT32 | cl::FLOAT => 4,
            _ => return None,
        };
        let channels = match self.order {
            cl::R | cl::A | cl::INTENSITY | cl::LUMINANCE | cl::DEPTH => 1,
            cl::RG | cl::RA | cl::Rx | cl::DEPTH_STENCIL => 2,
            cl::RGB | cl::RGx | cl::sRGB => 3,
            cl::RGBA
            | cl::BGRA
            | cl::ARGB
            | cl::ABGR
            | cl::RGBx
            | cl::sRGBA
            | cl::sBGRA
            | cl::sRGBx => 4,
            _ => return None,
        };
        Some(channel_size * channels)
    }
}

/// `cl_image_desc`
#[repr(C)]
#[derive(Debug, Clone, Copy, Default)]
pub struct ImageDesc {
    pub kind: u32,
    pub width: usize,
    pub height: usize,
    pub depth: usize,
    pub array_size: usize,
    pub row_pitch: usize,
    pub slice_pitch: usize,
    pub mip_levels: u32,
    pub samples: u32,
    pub buffer: usize,
}

impl ImageDesc {
    pub(crate) fn shape(&self, element_size: usize) -> ImageShape {
        let extent = match self.kind {
            cl::MEM_OBJECT_IMAGE1D_ARRAY => [self.width, self.array_size, 1],
            cl::MEM_OBJECT_IMAGE2D => [self.width, self.height, 1],
            cl::MEM_OBJECT_IMAGE2D_ARRAY => [self.width, self.height, self.array_size],
            cl::MEM_OBJECT_IMAGE3D => [self.width, self.height, self.depth],
            _ => [self.width, 1, 1],
        };
        ImageShape {
            kind: self.kind,
            element_size,
            extent,
            mipmapped: self.mip_levels > 1,
        }
    }

    /// The bytes that the driver may read from `host_ptr` or from the underlying buffer.
    pub(crate) fn storage_size(&self, format: ImageFormat) -> Result<usize> {
        let shape = self.shape(format.element_size().unwrap_or(1));
        let [width, height, depth] = shape.extent;
        let row = self.row_pitch.max(product(&[width, shape.element_size])?);
        match self.kind {
            cl::MEM_OBJECT_IMAGE1D_ARRAY => product(&[self.slice_pitch.max(row), height]),
            cl::MEM_OBJECT_IMAGE2D_ARRAY | cl::MEM_OBJECT_IMAGE3D => {
                product(&[self.slice_pitch.max(product(&[row, height])?), depth])
            }
            _ => product(&[row, height]),
        }
    }
}

/// An image as a box of pixels. The layers of an array count as its last axis.
#[derive(Debug, Clone, Copy)]
pub struct ImageShape {
    kind: u32,
    element_size: usize,
    extent: Triple,
    mipmapped: bool,
}

impl ImageShape {
    /// The region from `origin` to the far corner.
    pub fn region_from(&self, origin: Triple) -> Triple {
        [0, 1, 2].map(|axis| self.extent[axis].saturating_sub(origin[axis]))
    }

    /// Checks that the region lies in the image, and gives its size in bytes.
    pub(crate) fn region_size(&self, origin: Triple, region: Triple) -> Result<usize> {
        // A mipmap's origin also holds the level, so its bounds are left to the driver.
        let available = if self.mipmapped {
            self.extent
        } else {
            self.region_from(origin)
        };
        if (0..3).any(|axis| region[axis] == 0 || region[axis] > available[axis]) {
            let extent = self.extent;
            return Err(Error::invalid(format!(
                "the region {region:?} at {origin:?} does not fit an image of {extent:?}"
            )));
        }
        product(&[self.element_size, region[0], region[1], region[2]])
    }

    /// The bytes from the first pixel of `region` to the last, in host memory with these pitches.
    pub(crate) fn host_span(
        &self,
        region: Triple,
        row_pitch: usize,
        slice_pitch: usize,
    ) -> Result<usize> {
        let layout = if self.kind == cl::MEM_OBJECT_IMAGE1D_ARRAY {
            // Drivers differ on which pitch separates the layers.
            RectLayout {
                row_pitch: row_pitch.max(slice_pitch),
                ..RectLayout::default()
            }
        } else {
            RectLayout {
                row_pitch,
                slice_pitch,
                ..RectLayout::default()
            }
        };
        layout.end([
            product(&[region[0], self.element_size])?,
            region[1],
            region[2],
        ])
    }

    /// The size of a mapping: whole rows or slices where they cannot end past the image.
    pub(crate) fn mapped_span(
        &self,
        origin: Triple,
        region: Triple,
        row: usize,
        slice: usize,
    ) -> Result<usize> {
        let whole = match (self.kind, origin) {
            (cl::MEM_OBJECT_IMAGE2D, [0, ..]) => product(&[region[1], row])?,
            (cl::MEM_OBJECT_IMAGE2D_ARRAY | cl::MEM_OBJECT_IMAGE3D, [0, 0, _]) => {
                product(&[region[2], slice])?
            }
            _ => 0,
        };
        Ok(self.host_span(region, row, slice)?.max(whole))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::linear::tests::Rng;

    const RGBA_HALF: ImageFormat = ImageFormat {
        order: cl::RGBA,
        data_type: cl::HALF_FLOAT,
    };

    #[test]
    fn a_mapping_reaches_its_last_pixel_and_ends_within_the_image() {
        let mut rng = Rng(4);
        for _ in 0..10_000 {
            let kind = cl::MEM_OBJECT_IMAGE2D + rng.below(5) as u32;
            let [width, height, depth, array_size] = [(); 4].map(|()| 1 + rng.below(6));
            let mut desc = ImageDesc {
                kind,
                width,
                height,
                depth,
                array_size,
                ..ImageDesc::default()
            };
            let shape = desc.shape(8);
            let row = 8 * (width + rng.below(3));
            let slice = if kind == cl::MEM_OBJECT_IMAGE1D_ARRAY {
                row
            } else {
                row * shape.extent[1]
            };
            desc.row_pitch = row;
            desc.slice_pitch = slice;
            let origin = shape.extent.map(|size| rng.below(size));
            let region = shape.region_from(origin).map(|size| 1 + rng.below(size));
            let offset = |at: Triple| at[0] * 8 + at[1] * row + at[2] * slice;

            let span = shape.mapped_span(origin, region, row, slice).unwrap();
            assert_eq!(
                shape.region_size(origin, region).unwrap(),
                8 * region.iter().product::<usize>()
            );
            assert!(
                span >= offset(region.map(|size| size - 1)) + 8,
                "{desc:?} {region:?}"
            );
            assert!(
                offset(origin) + span <= desc.storage_size(RGBA_HALF).unwrap(),
                "{desc:?} {origin:?} {region:?}"
            );
        }
    }

    #[test]
    fn only_regions_inside_the_image_are_accepted() {
        let mut rng = Rng(5);
        let desc = ImageDesc {
            kind: cl::MEM_OBJECT_IMAGE3D,
            width: 7,
            height: 8,
            depth: 9,
            ..ImageDesc::default()
        };
        for _ in 0..20_000 {
            let origin = [(); 3].map(|()| rng.edge_case());
            let region = [(); 3].map(|()| rng.edge_case());
            let inside = (0..3)
                .all(|i| region[i] > 0 && origin[i] as u128 + region[i] as u128 <= 7 + i as u128);
            assert_eq!(desc.shape(4).region_size(origin, region).is_ok(), inside);
        }
    }
}
