//! Scans, sorts, selections, products and random numbers.

use crate::runtime::method::Defined;
use magnus::Ruby;

pub fn define(_: &Ruby) -> Defined {
    Ok(())
}
