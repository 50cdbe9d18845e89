//! Platforms.

use super::registry::{borrow, object};
use crate::driver::handle::RawHandle;
use crate::error::Result;
use crate::generated as cl;
use std::sync::Arc;

pub struct Platform {
    handle: RawHandle,
    pub(super) extensions: String,
    pub(super) name: String,
}

object! { Platform, PLATFORM, |this| &this.handle,
    fn describe(handle: RawHandle) -> Result<Self> {
        Ok(Self {
            extensions: handle.text(cl::PLATFORM_EXTENSIONS)?,
            name: handle.text(cl::PLATFORM_NAME)?,
            handle,
        })
    }
}

impl Platform {
    /// Every platform. The first call starts the drivers.
    pub fn all() -> Result<Vec<Arc<Self>>> {
        RawHandle::platforms()?.iter().map(borrow).collect()
    }
}
