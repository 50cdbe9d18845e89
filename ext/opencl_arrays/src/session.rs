//! One call of the program's, and the rule for where its work runs.

use crate::error::{Error, Kind, Result};
use crate::graph::Node;
use crate::host::{self, Interrupt};
use crate::runtime::{Runtime, Stream};
use opencl_core::Queue;
use std::cell::OnceCell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

/// Work on fewer elements than this takes the host less time than a launch and a read take a device.
pub const HOST_LIMIT: usize = 1 << 15;
/// The host keeps the GVL for work on up to this many elements, which takes about a millisecond.
const UNINTERRUPTED_WORK: usize = 1 << 18;

const LIMIT_VARIABLE: &str = "OPENCL_ARRAYS_HOST_LIMIT";

/// The limit in force, or the variable's text if that is no number.
static LIMIT: LazyLock<std::result::Result<usize, String>> = LazyLock::new(|| {
    let text = std::env::var_os(LIMIT_VARIABLE).unwrap_or_default();
    match text.to_string_lossy().trim() {
        "" => Ok(HOST_LIMIT),
        text => text.replace('_', "").parse().map_err(|_| text.into()),
    }
});

static HAS_WARNED: AtomicBool = AtomicBool::new(false);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Host,
    Device,
}

/// It starts the driver only when it first needs the device.
pub struct Session<'a> {
    pub(crate) runtime: &'a dyn Runtime,
    pub(crate) host_limit: usize,
    /// A queue of the context that the call's arrays belong to.
    home: OnceCell<Arc<Queue>>,
    stream: OnceCell<Stream<'a>>,
}

impl<'a> Session<'a> {
    #[inline]
    pub fn new(runtime: &'a dyn Runtime) -> Result<Self> {
        let host_limit = *LIMIT.as_ref().map_err(|text| {
            let text = format!("{LIMIT_VARIABLE} must be a number of elements, not {text:?}");
            Error::new(Kind::Argument, text)
        })?;
        Ok(Self {
            runtime,
            host_limit,
            home: OnceCell::new(),
            stream: OnceCell::new(),
        })
    }

    /// Notes that the call uses a node, and so works in its context if it has one.
    #[inline]
    pub(crate) fn enter_node(&self, node: &Node) -> Result<()> {
        node.peek(|_, queue| queue.map_or(Ok(()), |queue| self.enter(queue)))
    }

    fn enter(&self, queue: &Arc<Queue>) -> Result<()> {
        let home = self.home.get_or_init(|| queue.clone());
        if Arc::ptr_eq(home.context(), queue.context()) {
            return Ok(());
        }
        let text = "arrays of different contexts cannot be mixed; copy one across with to_binary and from_binary";
        Err(Error::new(Kind::Argument, text))
    }

    /// On the current queue; but for arrays of another context, on the queue that made them.
    pub fn stream(&self) -> Result<&Stream<'a>> {
        if let Some(stream) = self.stream.get() {
            return Ok(stream);
        }
        if !opencl_core::is_live() {
            let text = "this process was forked after the OpenCL driver started, so it cannot reach the device or the \
                        arrays that are only there; make them after the fork, or before it from their bytes, with \
                        from_binary, which keeps them on the host";
            return Err(opencl_core::Error::unsupported(text).into());
        }
        let current = self.runtime.queue()?;
        let home = self.home.get_or_init(|| current.clone());
        let is_at_home = Arc::ptr_eq(home.context(), current.context());
        let stream = Stream::new(
            if is_at_home { current } else { home.clone() },
            self.runtime,
        )?;
        Ok(self.stream.get_or_init(|| stream))
    }

    /// Sends what the call has launched on its way.
    pub(crate) fn flush(&self) {
        if let Some(stream) = self.stream.get() {
            stream.flush();
        }
    }

    /// The queue that a new value on the host belongs with, if the program has chosen any.
    pub(crate) fn host_queue(&self) -> Option<Arc<Queue>> {
        self.home
            .get()
            .cloned()
            .or_else(|| self.runtime.chosen_queue())
    }

    /// Where to do `work` steps. The host does what is small and already there, and what the device cannot do.
    #[inline]
    pub fn place(
        &self,
        work: usize,
        is_on_host: impl FnOnce() -> bool,
        needs_doubles: bool,
    ) -> Result<Place> {
        if work < self.host_limit && is_on_host() {
            return Ok(Place::Host);
        }
        if self.can_use_device(needs_doubles)? {
            return Ok(Place::Device);
        }
        if work >= HOST_LIMIT && self.runtime.can_use_driver() && !HAS_WARNED.swap(true, Relaxed) {
            let text = "this device has no doubles, so large work that needs DFloat or DComplex stays on the host; \
                        with SFloat it would run on the device";
            self.runtime.warn(text)?;
        }
        Ok(Place::Host)
    }

    pub(crate) fn can_use_device(&self, needs_doubles: bool) -> Result<bool> {
        if self.stream.get().is_none() && !self.runtime.can_use_driver() {
            return Ok(false);
        }
        Ok(!needs_doubles || self.stream()?.limits().has_doubles)
    }

    /// Does `work` steps on the host. While there are many, other threads run and an interrupt can end them.
    #[inline]
    pub fn on_host<T: Send>(
        &self,
        work: usize,
        mut job: impl FnMut(&Interrupt) -> host::Result<T> + Send,
    ) -> Result<T> {
        if work <= UNINTERRUPTED_WORK {
            return Ok(job(&Interrupt::default())?);
        }
        let mut outcome = Err(host::Error::Interrupted);
        self.runtime
            .run_on_host(&mut |interrupt| outcome = job(interrupt))?;
        Ok(outcome?)
    }
}
