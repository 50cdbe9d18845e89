//! What a command needs while it is pending, what it owes, and what a trace says of it.

use crate::event::any_gate;
use crate::stall::toll;
use crate::{Host, Keep, Kernel, Mem, Origin, Range, notice};
use std::sync::Arc;

/// NVIDIA's driver may copy this much ordinary memory inside the call without holding up other threads for long.
const COPIED_IN_CALL: usize = 16 << 20;

#[derive(Default)]
pub(crate) struct Uses<'a> {
    pub keep: Vec<Keep>,
    pub bytes: Option<usize>,
    pub kernel: Option<(&'a Kernel, &'a Range)>,
    /// The platform of the first memory object, and that of one that differs; 0 for none.
    pub platforms: [usize; 2],
    /// `None` unless the kind of command is known to the stall guard.
    toll: Option<usize>,
    /// Memory objects that a driver which stalls may have yet to move to the device.
    pub strangers: Vec<Arc<Mem>>,
}

impl<'a> Uses<'a> {
    pub fn moving(bytes: usize) -> Self {
        Self { bytes: Some(bytes), ..Self::default() }
    }

    pub fn launching(kernel: &'a Kernel, range: &'a Range) -> Self {
        Self { kernel: Some((kernel, range)), ..Self::default() }
    }

    /// A transfer of one run of bytes.
    pub fn transferring(size: usize, host: &Host) -> Self {
        let toll = match (host.origin(), size) {
            (Origin::Lent, _) => toll::ROUTINE,
            (_, ..=toll::STAGED_BYTES) => toll::STAGED,
            _ => toll::UNKNOWN,
        };
        Self::moving(size).owing(toll).host(host)
    }

    pub fn owing(self, toll: usize) -> Self {
        Self { toll: Some(toll.max(self.toll.unwrap_or(0))), ..self }
    }

    pub fn toll(&self) -> usize {
        self.toll.unwrap_or(toll::UNKNOWN).max(if self.strangers.is_empty() { 0 } else { toll::UNKNOWN })
    }

    #[inline]
    pub fn add_mem(&mut self, mem: &Arc<Mem>) {
        let platform = mem.handle.platform();
        self.platforms[usize::from(![0, platform].contains(&self.platforms[0]))] = platform;
        if !mem.is_routine() || any_gate() {
            self.hold_mem(mem);
        }
    }

    #[cold]
    fn hold_mem(&mut self, mem: &Arc<Mem>) {
        if mem.handle.stalls() && !mem.is_resident() {
            self.strangers.push(mem.clone());
        }
        // The specification forbids releasing an object while its command waits for a user event.
        if mem.is_pooled() || any_gate() {
            self.keep.push(mem.clone());
        }
        self.keep.extend(mem.touch());
    }

    pub fn mem(mut self, mem: &Arc<Mem>) -> Self {
        self.add_mem(mem);
        self
    }

    pub fn host(mut self, host: &Host) -> Self {
        self.keep.extend(host.touch());
        let long = host.origin() != Origin::Lent && self.bytes.is_some_and(|bytes| bytes > COPIED_IN_CALL);
        if long { self.owing(toll::SYNCHRONOUS) } else { self }.holding(host.keep())
    }

    pub fn holding(mut self, keep: Keep) -> Self {
        self.keep.push(keep);
        self
    }

    pub fn callback(self, ticket: &Arc<notice::Ticket>) -> Self {
        self.holding(ticket.clone())
    }
}
