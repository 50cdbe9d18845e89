//! Keeping Ruby objects alive, unmoved and unchanged while the driver uses their memory.
//!
//! A [`Pin`] may be dropped by a driver thread or inside the collector, where Ruby cannot be called. So what must be
//! undone is queued, and [`settle`] undoes it before the running method returns, or else the next.

use crate::ruby::error::Result;
use crate::ruby::object::typed_data;
use magnus::rb_sys::{AsRawValue, FromRawValue};
use magnus::{DataTypeFunctions, Ruby, Value, gc::Marker};
use opencl_core::lock;
use rb_sys::VALUE;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::mem::take;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

type Undo = Box<dyn FnOnce(&Ruby) + Send + Sync>;

/// A lock on a Ruby object, which pins share.
struct SharedLock {
    holders: usize,
    release: Undo,
}

/// What is left to do for a pin that has been dropped.
struct Dropped {
    undo: Vec<Undo>,
    _roots: Vec<Root>,
    runs_last: bool,
}

struct Pins {
    /// An object is a root for as long as anything besides this list holds its `Arc`.
    roots: Mutex<Vec<Arc<VALUE>>>,
    locks: Mutex<BTreeMap<usize, SharedLock>>,
    dropped: Mutex<Vec<Dropped>>,
    any_dropped: AtomicBool,
}

static PINS: Pins = Pins {
    roots: Mutex::new(Vec::new()),
    locks: Mutex::new(BTreeMap::new()),
    dropped: Mutex::new(Vec::new()),
    any_dropped: AtomicBool::new(false),
};

struct Roots;
typed_data!(Roots, crate::ruby::constants::LEASE, mark);

impl DataTypeFunctions for Roots {
    fn mark(&self, marker: &Marker) {
        let mut roots = lock(&PINS.roots);
        prune(&mut roots);
        for root in roots.iter() {
            // SAFETY: it has been marked in every collection since it was rooted. Marking this way also pins it.
            marker.mark(unsafe { Value::from_raw(**root) });
        }
    }
}

fn prune(roots: &mut Vec<Arc<VALUE>>) {
    roots.retain(|root| Arc::strong_count(root) > 1);
}

pub(super) fn install(ruby: &Ruby) {
    ruby.gc_register_mark_object(ruby.wrap(Roots));
}

/// A Ruby object that is neither collected nor moved, in a form that any thread may hold.
#[derive(Clone)]
pub(super) struct Root(Arc<VALUE>);

impl Root {
    pub fn new(value: Value) -> Self {
        let root = Arc::new(value.as_raw());
        let mut roots = lock(&PINS.roots);
        // Left for the next collection, thousands would add milliseconds to it.
        if roots.len() == roots.capacity() {
            prune(&mut roots);
            let live = roots.len();
            roots.reserve(live);
        }
        roots.push(root.clone());
        Self(root)
    }

    pub fn all(_: &Ruby) -> Vec<Self> {
        let mut roots = lock(&PINS.roots);
        prune(&mut roots);
        roots.iter().cloned().map(Self).collect()
    }

    pub fn get(&self, _: &Ruby) -> Value {
        // SAFETY: the object is still a root.
        unsafe { Value::from_raw(*self.0) }
    }
}

#[derive(Default)]
pub(super) struct Pin {
    roots: Vec<Root>,
    undo: Vec<Undo>,
    runs_last: bool,
}

impl Pin {
    pub fn root(&mut self, value: Value) -> Root {
        let root = Root::new(value);
        self.roots.push(root.clone());
        root
    }

    /// The roots are still held when `undo` runs.
    pub fn on_drop(&mut self, undo: impl FnOnce(&Ruby) + Send + Sync + 'static) {
        self.undo.push(Box::new(undo));
    }

    /// Has this pin undone after the others, because other threads can run meanwhile.
    pub fn run_last(&mut self) {
        self.runs_last = true;
    }

    /// Takes a share in the lock named `key`. The first pin to do so runs `acquire`, and its `release` runs when the
    /// last one leaves.
    pub fn lock(
        &mut self,
        key: usize,
        acquire: impl FnOnce() -> Result<()>,
        release: impl FnOnce(&Ruby) + Send + Sync + 'static,
    ) -> Result<()> {
        if !is_locked(key) {
            acquire()?;
        }
        let mut locks = lock(&PINS.locks);
        let shared = locks.entry(key).or_insert_with(|| SharedLock {
            holders: 0,
            release: Box::new(release),
        });
        shared.holders += 1;
        self.on_drop(move |ruby| leave_lock(ruby, key));
        Ok(())
    }
}

impl Drop for Pin {
    fn drop(&mut self) {
        if !self.undo.is_empty() {
            let dropped = Dropped {
                undo: take(&mut self.undo),
                _roots: take(&mut self.roots),
                runs_last: self.runs_last,
            };
            lock(&PINS.dropped).push(dropped);
            PINS.any_dropped.store(true, Ordering::Release);
        }
    }
}

fn leave_lock(ruby: &Ruby, key: usize) {
    let mut locks = lock(&PINS.locks);
    let Entry::Occupied(mut entry) = locks.entry(key) else {
        return;
    };
    entry.get_mut().holders -= 1;
    if entry.get().holders == 0 {
        let shared = entry.remove();
        drop(locks);
        (shared.release)(ruby);
    }
}

pub(super) fn is_locked(key: usize) -> bool {
    lock(&PINS.locks).contains_key(&key)
}

/// Undoes the locks of the pins that have been dropped.
pub fn settle(ruby: &Ruby) {
    while PINS.any_dropped.load(Ordering::Acquire) {
        PINS.any_dropped.store(false, Ordering::Relaxed);
        let mut dropped = take(&mut *lock(&PINS.dropped));
        dropped.sort_by_key(|pin| pin.runs_last);
        for pin in dropped {
            for undo in pin.undo {
                undo(ruby);
            }
        }
    }
}
