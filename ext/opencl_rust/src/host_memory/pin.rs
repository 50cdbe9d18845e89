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
use std::mem::{replace, take};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

type Undo = Box<dyn FnOnce(&Ruby) + Send + Sync>;
type Dropped = (Vec<Undo>, Vec<Root>, bool);

struct Pins {
    /// An object is a root for as long as anything besides this list holds its `Arc`.
    roots: Mutex<Vec<Arc<VALUE>>>,
    /// How many pins share each lock, and what undoes it.
    locks: Mutex<BTreeMap<usize, (usize, Undo)>>,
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
        // SAFETY: each has been marked in every collection since it was rooted. Marking this way also pins it.
        roots
            .iter()
            .for_each(|root| marker.mark(unsafe { Value::from_raw(**root) }));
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
        let (root, mut roots) = (Arc::new(value.as_raw()), lock(&PINS.roots));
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
    /// Other threads can run during an AutoPointer's releaser, so such a pin is undone after all the others.
    pub may_run_releaser: bool,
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

    /// Takes a share in the lock named `key`: the first to do so runs `close`, and its `open` runs when the last leaves.
    pub fn lock(
        &mut self,
        key: usize,
        close: impl FnOnce() -> Result<()>,
        open: impl FnOnce(&Ruby) + Send + Sync + 'static,
    ) -> Result<()> {
        if !is_locked(key) {
            close()?;
        }
        lock(&PINS.locks)
            .entry(key)
            .or_insert_with(|| (0, Box::new(open)))
            .0 += 1;
        self.on_drop(move |ruby| {
            let mut locks = lock(&PINS.locks);
            let last = locks
                .get_mut(&key)
                .is_some_and(|(count, _)| replace(count, *count - 1) == 1);
            let open = last.then(|| locks.remove(&key)).flatten();
            drop(locks);
            open.into_iter().for_each(|(_, open)| open(ruby));
        });
        Ok(())
    }
}

impl Drop for Pin {
    fn drop(&mut self) {
        if !self.undo.is_empty() {
            lock(&PINS.dropped).push((
                take(&mut self.undo),
                take(&mut self.roots),
                self.may_run_releaser,
            ));
            PINS.any_dropped.store(true, Ordering::Release);
        }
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
        dropped.sort_by_key(|(.., may_run_releaser)| *may_run_releaser);
        for (undo, _roots, _) in dropped {
            undo.into_iter().for_each(|undo| undo(ruby));
        }
    }
}
