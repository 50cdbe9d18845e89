//! Strings under `USE_HOST_PTR`.
//!
//! Ruby lets `dup`, slices and matches share a String's bytes, so a device that wrote to those would change them all.
//! The driver gets a mirror instead. What the program has changed goes to the mirror before each command that uses it,
//! and what the device has changed comes back once the command is done.

use super::pin::{Pin, Root};
use super::span::Access;
use super::string::{address, is_shared, unshare};
use crate::ruby::gvl;
use magnus::rb_sys::AsRawValue;
use magnus::value::ReprValue;
use magnus::{RString, Ruby};
use opencl_core::{HostCopy, HostMemory, HostOrigin, KeepAlive, lock};
use rb_sys::VALUE;
use std::cell::UnsafeCell;
use std::collections::BTreeMap;
use std::mem::take;
use std::sync::{Arc, Mutex, Weak};

const CHUNK: usize = 128;

/// Aligned for the widest vector, so that a driver has no reason to make a copy of its own.
#[repr(align(128))]
struct Chunk(UnsafeCell<[u8; CHUNK]>);

// SAFETY: the bytes are only ever copied through pointers, as the driver's threads do.
unsafe impl Sync for Chunk {}

impl Chunk {
    fn read(&self) -> [u8; CHUNK] {
        // SAFETY: it is copied, with no reference made, since a device may be writing to it.
        unsafe { self.0.get().read() }
    }
}

struct Mirror {
    string: Root,
    chunks: Box<[Chunk]>,
    /// The bytes as they were when both sides last agreed, which shows who changed what.
    agreed: Mutex<Vec<u8>>,
    /// The bytes that the String last shared with a copy. A method such as `unpack` may still be reading them.
    former: Mutex<Option<Root>>,
    /// Each further holder of this may be changing the mirror.
    watchers: Arc<()>,
    _pin: Pin,
}

struct Mirrors {
    by_string: BTreeMap<VALUE, Weak<Mirror>>,
    /// Those that are mapped, or known to C code; by their address.
    watched: BTreeMap<usize, Arc<Mirror>>,
}

static MIRRORS: Mutex<Mirrors> = Mutex::new(Mirrors {
    by_string: BTreeMap::new(),
    watched: BTreeMap::new(),
});

/// The String's mirror, if it has or needs one.
pub(super) fn lend(string: RString, access: Access) -> Option<HostMemory> {
    if string.is_frozen() {
        return None;
    }
    let known = lock(&MIRRORS)
        .by_string
        .get(&string.as_raw())
        .and_then(Weak::upgrade);
    let mirror = match known {
        Some(mirror) if lock(&mirror.agreed).len() == string.len() => mirror,
        _ if access == Access::Storage && !string.is_empty() => Mirror::new(string),
        _ => return None,
    };
    mirror.copy_from_string(&Ruby::get_with(string));
    let start = mirror.chunks.as_ptr() as usize;
    // SAFETY: the chunks have room for the String, and last as long as the mirror.
    let host = unsafe {
        HostMemory::new(
            start,
            string.len(),
            true,
            HostOrigin::Ordinary,
            mirror.clone(),
        )
    };
    Some(host.as_copy(mirror))
}

/// Brings up to date the Strings whose mirrors can change without a command.
pub fn refresh_watched(ruby: &Ruby) {
    let mut watched = take(&mut lock(&MIRRORS).watched);
    for mirror in watched.values() {
        mirror.copy_to_string(ruby);
    }
    watched.retain(|_, mirror| {
        Arc::strong_count(&mirror.watchers) > 1 && Arc::strong_count(mirror) > 1
    });
    lock(&MIRRORS).watched.append(&mut watched);
}

impl Mirror {
    fn new(string: RString) -> Arc<Self> {
        let key = string.as_raw();
        let mut pin = Pin::default();
        pin.on_drop(move |_| {
            let by_string = &mut lock(&MIRRORS).by_string;
            if by_string
                .get(&key)
                .is_some_and(|mirror| mirror.strong_count() == 0)
            {
                by_string.remove(&key);
            }
        });
        let chunks = (0..string.len().div_ceil(CHUNK))
            .map(|_| Chunk([0; CHUNK].into()))
            .collect();
        let mirror = Arc::new(Self {
            string: pin.root(string.as_value()),
            chunks,
            agreed: Mutex::new(vec![0; string.len()]),
            former: Mutex::default(),
            watchers: Arc::default(),
            _pin: pin,
        });
        lock(&MIRRORS)
            .by_string
            .insert(key, Arc::downgrade(&mirror));
        mirror
    }

    fn string(&self, ruby: &Ruby) -> RString {
        RString::from_value(self.string.get(ruby)).expect("a mirror is of a String")
    }

    /// Copies to the mirror the bytes that the program has changed, and no others.
    fn copy_from_string(&self, ruby: &Ruby) {
        let string = self.string(ruby);
        let mut agreed = lock(&self.agreed);
        // SAFETY: Ruby does not run while the slice is used.
        let text = unsafe { string.as_slice() };
        let pieces = text.chunks(CHUNK).zip(agreed.chunks_mut(CHUNK));
        for (chunk, (text, agreed)) in self.chunks.iter().zip(pieces) {
            if text == agreed {
                continue;
            }
            for (index, (new, old)) in text.iter().zip(agreed).enumerate() {
                if new != old {
                    *old = *new;
                    // SAFETY: the index lies in the chunk.
                    unsafe { chunk.0.get().cast::<u8>().add(index).write(*new) };
                }
            }
        }
    }

    /// Makes the String what the mirror is, unless it is frozen or locked.
    fn copy_to_string(&self, ruby: &Ruby) {
        self.copy_from_string(ruby);
        let string = self.string(ruby);
        if string.is_frozen() || !self.has_changed() {
            return;
        }
        if is_shared(string) {
            let former = Root::new(RString::new_frozen(string).as_value());
            *lock(&self.former) = Some(former);
        }
        if unshare(string).is_err() {
            return;
        }
        let mut agreed = lock(&self.agreed);
        for (old, chunk) in agreed.chunks_mut(CHUNK).zip(&self.chunks) {
            old.copy_from_slice(&chunk.read()[..old.len()]);
        }
        let length = agreed.len().min(string.len());
        // SAFETY: the String now owns its bytes alone, and both are that long.
        unsafe { agreed.as_ptr().copy_to(address(string) as *mut u8, length) };
    }

    /// Whether the mirror differs from what both sides last agreed on.
    fn has_changed(&self) -> bool {
        lock(&self.agreed)
            .chunks(CHUNK)
            .zip(&self.chunks)
            .any(|(old, chunk)| *old != chunk.read()[..old.len()])
    }
}

impl HostCopy for Mirror {
    /// A command that is enqueued by another thread has first been tried on a Ruby thread.
    fn begin_command(self: Arc<Self>) -> KeepAlive {
        if let Some(ruby) = gvl::held() {
            self.copy_from_string(&ruby);
        }
        let mut pin = Pin::default();
        pin.on_drop(move |ruby| self.copy_to_string(ruby));
        Arc::new(pin)
    }

    fn watch(self: Arc<Self>) -> KeepAlive {
        lock(&MIRRORS)
            .watched
            .insert(Arc::as_ptr(&self) as usize, self.clone());
        self.watchers.clone()
    }
}
