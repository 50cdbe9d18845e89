//! How many bytes a region takes, and whether it fits.

pub mod image;
pub mod linear;
