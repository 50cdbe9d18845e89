//! Strings under `USE_HOST_PTR`.
//!
//! Ruby lets `dup`, slices and matches share a String's bytes, so a device that wrote to those would change them all.
//! The driver gets a mirror instead. What the program has changed goes to the mirror before each command that uses it,
//! and what the device has changed comes back once the command is done.

use super::pin::{Pin, Root};
use super::span::Access;
use super::string::{address, unshare};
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
    let known = lock(&MIRRORS)
        .by_string
        .get(&string.as_raw())
        .and_then(Weak::upgrade);
    let known =
        known.filter(|mirror| lock(&mirror.agreed).len() == string.len() && !string.is_frozen());
    let needed = access == Access::Storage && !string.is_frozen() && !string.is_empty();
    let mirror = known.or_else(|| needed.then(|| Mirror::new(string)))?;
    mirror.take_changes(&Ruby::get_with(string));
    let start = mirror.chunks.as_ptr() as usize;
    // SAFETY: the chunks have room for the String, and last as long as the mirror.
    Some(
        unsafe {
            HostMemory::new(
                start,
                string.len(),
                true,
                HostOrigin::Ordinary,
                mirror.clone(),
            )
        }
        .as_copy(mirror),
    )
}

/// Brings up to date the Strings whose mirrors can change without a command.
pub fn refresh_watched(ruby: &Ruby) {
    let mut watched = take(&mut lock(&MIRRORS).watched);
    watched
        .values()
        .for_each(|mirror| mirror.give_changes(ruby));
    watched.retain(|_, mirror| {
        Arc::strong_count(&mirror.watchers) > 1 && Arc::strong_count(mirror) > 1
    });
    lock(&MIRRORS).watched.append(&mut watched);
}

impl Mirror {
    fn new(string: RString) -> Arc<Self> {
        let (key, mut pin) = (string.as_raw(), Pin::default());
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
        let (agreed, (former, watchers)) = (vec![0; string.len()].into(), Default::default());
        let mirror = Arc::new(Self {
            string: pin.root(string.as_value()),
            chunks,
            agreed,
            former,
            watchers,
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
    fn take_changes(&self, ruby: &Ruby) {
        let (string, mut agreed) = (self.string(ruby), lock(&self.agreed));
        // SAFETY: Ruby does not run while the slice is used.
        let text = unsafe { string.as_slice() };
        let pieces = text
            .chunks(CHUNK)
            .zip(agreed.chunks_mut(CHUNK))
            .zip(&self.chunks);
        for ((text, agreed), chunk) in pieces.filter(|((text, agreed), _)| text != agreed) {
            for (at, (new, old)) in text
                .iter()
                .zip(agreed)
                .enumerate()
                .filter(|(_, (new, old))| new != old)
            {
                *old = *new;
                // SAFETY: the place lies in the chunk.
                unsafe { chunk.0.get().cast::<u8>().add(at).write(*new) };
            }
        }
    }

    /// Makes the String what the mirror is, unless it is frozen or locked.
    fn give_changes(&self, ruby: &Ruby) {
        self.take_changes(ruby);
        // SAFETY: the chunk is copied, since a device may be writing to it.
        let now = || {
            self.chunks
                .iter()
                .map(|chunk| unsafe { chunk.0.get().read() })
        };
        let string = self.string(ruby);
        if string.is_frozen()
            || lock(&self.agreed)
                .chunks(CHUNK)
                .zip(now())
                .all(|(old, new)| *old == new[..old.len()])
        {
            return;
        }
        // SAFETY: this only reads the String's flags.
        if unsafe { (*(string.as_raw() as *const rb_sys::RBasic)).flags }
            & rb_sys::ruby_fl_type::RUBY_ELTS_SHARED as VALUE
            != 0
        {
            let former = Root::new(RString::new_frozen(string).as_value());
            *lock(&self.former) = Some(former);
        }
        if unshare(string).is_ok() {
            let mut agreed = lock(&self.agreed);
            agreed
                .chunks_mut(CHUNK)
                .zip(now())
                .for_each(|(old, new)| old.copy_from_slice(&new[..old.len()]));
            // SAFETY: the String now owns its bytes alone, and both are that long.
            unsafe {
                agreed
                    .as_ptr()
                    .copy_to(address(string) as *mut u8, agreed.len().min(string.len()))
            };
        }
    }
}

impl HostCopy for Mirror {
    /// A command that is enqueued by another thread has first been tried on a Ruby thread.
    fn begin_command(self: Arc<Self>) -> KeepAlive {
        if let Some(ruby) = gvl::held() {
            self.take_changes(&ruby);
        }
        let mut pin = Pin::default();
        pin.on_drop(move |ruby| self.give_changes(ruby));
        Arc::new(pin)
    }

    fn watch(self: Arc<Self>) -> KeepAlive {
        lock(&MIRRORS)
            .watched
            .insert(Arc::as_ptr(&self) as usize, self.clone());
        self.watchers.clone()
    }
}
