//! Knowing when commands may have changed a stretch of host memory.

use crate::Keep;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

#[derive(Default)]
pub struct Watch {
    changed: AtomicBool,
    /// Each further holder of this may be changing the memory.
    users: Arc<()>,
}

impl Watch {
    /// Notes that the memory may change for as long as the result lives.
    pub(crate) fn touch(&self) -> Keep {
        let user = self.users.clone();
        self.changed.store(true, SeqCst);
        user
    }

    /// Whether the memory may have changed since this was last asked.
    pub fn take_change(&self) -> bool {
        let changed = self.changed.load(SeqCst) && self.changed.swap(false, SeqCst);
        if changed && Arc::strong_count(&self.users) > 1 {
            self.changed.store(true, SeqCst);
        }
        changed
    }
}
