//! A pool of host buffers.
//!
//! A garbage collection drops many results at once, and the C library then gives their pages back to the system. The
//! page faults of new buffers take longer than computing with them.

use crate::types::{Elements, Type};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Mutex;

/// About what Ruby lets a program allocate between two collections.
const MAX_IDLE_BYTES: usize = 32 << 20;
const POOLED_BYTES: RangeInclusive<usize> = 4 << 10..=MAX_IDLE_BYTES / 4;

struct Pool {
    /// By length and type.
    idle: BTreeMap<(usize, Type), Vec<Elements>>,
    idle_bytes: usize,
}

/// Nothing waits for this lock, since in a forked child its holder may be gone.
static POOL: Mutex<Pool> = Mutex::new(Pool {
    idle: BTreeMap::new(),
    idle_bytes: 0,
});

/// Empty elements with room for `len`, if there are idle ones.
#[inline]
pub fn reuse(ty: Type, len: usize) -> Option<Elements> {
    let bytes = len.checked_mul(ty.size())?;
    if !POOLED_BYTES.contains(&bytes) {
        return None;
    }
    let mut pool = POOL.try_lock().ok()?;
    let elements = pool.idle.get_mut(&(len, ty))?.pop()?;
    pool.idle_bytes -= bytes;
    Some(elements)
}

/// Takes the elements' memory, if it is worth keeping.
#[inline]
pub fn take_back(ty: Type, elements: &mut Elements) {
    let key = (elements.len(), ty);
    let bytes = elements.len() * ty.size();
    if !POOLED_BYTES.contains(&bytes) {
        return;
    }
    let Ok(mut pool) = POOL.try_lock() else {
        return;
    };
    if pool.idle_bytes + bytes > MAX_IDLE_BYTES {
        // The program may be done with the other sizes.
        pool.idle.retain(|other, _| *other == key);
        pool.idle_bytes = pool.idle.get(&key).map_or(0, Vec::len) * bytes;
    }
    if pool.idle_bytes + bytes <= MAX_IDLE_BYTES {
        elements.clear();
        let kept = std::mem::replace(elements, Elements::empty(ty));
        pool.idle.entry(key).or_default().push(kept);
        pool.idle_bytes += bytes;
    }
}
