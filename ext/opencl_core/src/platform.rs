//! Platforms.

use crate::generated as cl;
use crate::object::{object, own};
use crate::{Error, Handle, Result};
use std::sync::{Arc, OnceLock};

pub struct Platform {
    pub(crate) handle: Handle,
    pub(crate) extensions: String,
}

object! { Platform, PLATFORM,
    fn describe(handle: Handle) -> Result<Self> {
        Ok(Self { extensions: handle.text(cl::PLATFORM_EXTENSIONS)?, handle })
    }
}

impl Platform {
    /// Every platform. The first call starts the drivers.
    pub fn all() -> Result<&'static [Arc<Self>]> {
        static ALL: OnceLock<Vec<Arc<Platform>>> = OnceLock::new();
        if let Some(all) = ALL.get() {
            return Ok(all);
        }
        let all = Self::handles()?.into_iter().map(own).collect::<Result<_>>()?;
        Ok(ALL.get_or_init(|| all))
    }

    pub(crate) fn at(address: usize) -> Result<&'static Arc<Self>> {
        let found = Self::all()?.iter().find(|platform| platform.handle.address() == address);
        found.ok_or_else(|| Error::new(cl::INVALID_PLATFORM, format!("{address:#x} is not a platform")))
    }

    /// Checks the platform in a list of context properties, since loaders follow it blindly.
    pub(crate) fn named_in(properties: &[usize]) -> Result<Option<&'static Arc<Self>>> {
        let pairs = properties.chunks(2).take_while(|pair| pair[0] != 0);
        let mut named = pairs.filter(|pair| pair[0] == cl::CONTEXT_PLATFORM as usize);
        named.try_fold(None, |_, pair| Self::at(pair.get(1).copied().unwrap_or(0)).map(Some))
    }
}
