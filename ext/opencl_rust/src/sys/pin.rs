//! Keeping Ruby objects alive, unmoved and unchanged while the driver uses their memory.
//!
//! A [`Pin`] may be dropped by a driver thread or inside the collector, where Ruby cannot be called. So what must be
//! undone is queued, and [`settle`] undoes it at the next call that can.

use super::object::slot;
use crate::call::Result;
use magnus::rb_sys::{AsRawValue, FromRawValue, protect};
use magnus::{DataTypeFunctions, Ruby, Value, gc::Marker};
use opencl_core::{Keep, lock};
use rb_sys::VALUE;
use std::collections::BTreeMap;
use std::mem::{replace, take};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

/// An object is a root for as long as anything besides this list holds its `Arc`.
static ROOTS: Mutex<Vec<Arc<VALUE>>> = Mutex::new(Vec::new());
/// How many pins hold each lock, and what undoes it.
static LOCKS: Mutex<BTreeMap<usize, (usize, Undo)>> = Mutex::new(BTreeMap::new());
static DROPPED: Mutex<Vec<Held>> = Mutex::new(Vec::new());
static ANY_DROPPED: AtomicBool = AtomicBool::new(false);

struct Roots;
super::object::typed_data!(Roots, LEASE, mark);

impl DataTypeFunctions for Roots {
    fn mark(&self, marker: &Marker) {
        let mut roots = lock(&ROOTS);
        prune(&mut roots);
        // SAFETY: each has been marked in every collection since it was rooted. Marking this way also pins it.
        roots.iter().for_each(|root| marker.mark(unsafe { Value::from_raw(**root) }));
    }
}

fn prune(roots: &mut Vec<Arc<VALUE>>) {
    roots.retain(|root| Arc::strong_count(root) > 1);
}

pub fn install(ruby: &Ruby) {
    ruby.gc_register_mark_object(ruby.wrap(Roots));
}

type Undo = Box<dyn FnOnce() + Send + Sync>;

#[derive(Default)]
struct Held {
    roots: Vec<Arc<VALUE>>,
    undo: Vec<Undo>,
    keep: Option<Keep>,
}

#[derive(Default)]
pub struct Pin(Held);

impl Pin {
    pub fn root(&mut self, value: Value) {
        let root = Arc::new(value.as_raw());
        let mut roots = lock(&ROOTS);
        // Left for the next collection, thousands would add milliseconds to it.
        if roots.len() == roots.capacity() {
            prune(&mut roots);
            let live = roots.len();
            roots.reserve(live);
        }
        roots.push(root.clone());
        self.0.roots.push(root);
    }

    pub fn keep(&mut self, keep: Keep) {
        self.0.keep = Some(keep);
    }

    pub fn on_drop(&mut self, undo: impl FnOnce() + Send + Sync + 'static) {
        self.0.undo.push(Box::new(undo));
    }

    /// Takes a share in the lock named `key`: the first to do so runs `close`, and its `open` runs when the last leaves.
    pub fn lock(
        &mut self,
        key: usize,
        close: impl FnOnce() -> Result<()>,
        open: impl FnOnce() + Send + Sync + 'static,
    ) -> Result<()> {
        if !is_locked(key) {
            close()?;
        }
        lock(&LOCKS).entry(key).or_insert_with(|| (0, Box::new(open))).0 += 1;
        self.on_drop(move || {
            let mut locks = lock(&LOCKS);
            let last = locks.get_mut(&key).is_some_and(|(count, _)| replace(count, *count - 1) == 1);
            let open = last.then(|| locks.remove(&key)).flatten();
            drop(locks);
            open.into_iter().for_each(|(_, open)| open());
        });
        Ok(())
    }
}

impl Drop for Pin {
    fn drop(&mut self) {
        if !self.0.undo.is_empty() || self.0.keep.is_some() {
            lock(&DROPPED).push(take(&mut self.0));
            ANY_DROPPED.store(true, Ordering::Release);
        }
    }
}

pub fn is_locked(key: usize) -> bool {
    lock(&LOCKS).contains_key(&key)
}

#[inline]
pub fn settle(_: &Ruby) {
    while ANY_DROPPED.load(Ordering::Acquire) {
        ANY_DROPPED.store(false, Ordering::Relaxed);
        let dropped = take(&mut *lock(&DROPPED));
        for mut held in dropped {
            take(&mut held.undo).into_iter().for_each(|undo| undo());
        }
    }
}

/// Calls a function of Ruby's that undoes a lock. It fails only if the program broke the lock, which is its affair.
pub(super) fn quietly(undo: impl FnOnce() -> VALUE) {
    let _ = protect(undo);
}

/// Makes Ruby forget the memory of a data object instead of freeing it.
///
/// # Safety
/// Nothing may use the object again.
pub(super) unsafe fn abandon(value: Value) {
    // SAFETY: the caller gives a data object, and Ruby skips one whose pointer is null.
    unsafe { *slot(value) = std::ptr::null_mut() };
}
