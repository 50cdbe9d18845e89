//! The memory that stands in for a String under `USE_HOST_PTR`.
//!
//! Ruby lets `dup`, slices and matches share even a locked String's bytes, so a device that wrote to those would
//! change them all. The driver gets a copy instead, and the String follows it whenever the program has waited.

use super::object::with_bytes;
use super::pin::quietly;
use magnus::rb_sys::{AsRawValue, protect};
use magnus::{RString, Ruby};
use opencl_core::{Watch, lock};
use rb_sys::VALUE;
use std::cell::UnsafeCell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// Aligned for the widest vector, so that a driver has no reason to make a copy of its own.
#[repr(align(128))]
struct Chunk(#[expect(dead_code, reason = "reached by address")] UnsafeCell<[u8; 128]>);

// SAFETY: the bytes are only ever copied through pointers, as the driver's threads do.
unsafe impl Sync for Chunk {}

pub(super) struct Mirror {
    chunks: Box<[Chunk]>,
    pub length: usize,
    pub watch: Arc<Watch>,
}

/// By String. Each String here is rooted, and locked against changes.
static MIRRORS: Mutex<BTreeMap<VALUE, Arc<Mirror>>> = Mutex::new(BTreeMap::new());
static ANY: AtomicBool = AtomicBool::new(false);

impl Mirror {
    pub fn address(&self) -> usize {
        self.chunks.as_ptr() as usize
    }

    pub fn of(string: RString) -> Option<Arc<Self>> {
        ANY.load(Relaxed).then(|| lock(&MIRRORS).get(&string.as_raw()).cloned()).flatten()
    }

    /// # Safety
    /// The String stays rooted and locked until [`end`].
    pub unsafe fn begin(string: RString) -> Arc<Self> {
        let length = string.len();
        let chunks = (0..length.div_ceil(size_of::<Chunk>())).map(|_| Chunk([0; 128].into())).collect();
        let mirror = Arc::new(Self { chunks, length, watch: Arc::default() });
        // SAFETY: the chunks have room for the String, and nothing else has them yet.
        with_bytes(string, |bytes| unsafe { bytes.as_ptr().copy_to(mirror.address() as *mut u8, length) });
        lock(&MIRRORS).insert(string.as_raw(), mirror.clone());
        ANY.store(true, Relaxed);
        mirror
    }

    fn copy_to(&self, string: VALUE) {
        // SAFETY: the String is rooted, and the lock has kept its length. Once modified, it owns its bytes alone.
        unsafe {
            if protect(|| (rb_sys::rb_str_unlocktmp(string), rb_sys::rb_str_modify(string)).0).is_ok() {
                (self.address() as *const u8).copy_to(rb_sys::RSTRING_PTR(string) as *mut u8, self.length);
            }
            quietly(|| rb_sys::rb_str_locktmp(string));
        }
    }
}

/// Brings the String up to date for the last time, if it has a mirror.
pub(super) fn end(string: VALUE) {
    let mut mirrors = lock(&MIRRORS);
    let mirror = mirrors.remove(&string);
    ANY.store(!mirrors.is_empty(), Relaxed);
    drop(mirrors);
    mirror.inspect(|mirror| mirror.copy_to(string));
}

/// Brings up to date the Strings whose mirrors may have changed.
#[inline]
pub fn refresh(_: &Ruby) {
    if ANY.load(Relaxed) && opencl_core::is_live() {
        let changed =
            |(string, mirror): (&VALUE, &Arc<Mirror>)| mirror.watch.take_change().then(|| (*string, mirror.clone()));
        let changed: Vec<_> = lock(&MIRRORS).iter().filter_map(changed).collect();
        changed.iter().for_each(|(string, mirror)| mirror.copy_to(*string));
    }
}
