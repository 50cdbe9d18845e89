//! Builds an algorithm's templates for the session's device, and launches their kernels.

use crate::{Arg, Result, Session};
use opencl_core::Program;
use std::{fmt::Display, fmt::Write, sync::Arc};

/// The named files of `kernels/`, after the one that all need.
macro_rules! templates {
    ($($name:literal),+) => {
        concat!(include_str!("../../kernels/algorithms.cl"), $(include_str!(concat!("../../kernels/", $name, ".cl"))),+)
    };
}
pub(super) use templates;

/// The templates are laid out for this much local memory for each work-item.
pub(super) const LOCAL_BYTES: usize = 128;

/// The size of every work-group. A CPU runs a group's work-items one after another, so it gains nothing from more.
pub(super) fn group_size(session: &Session) -> usize {
    let device = &session.device;
    let most = if device.is_cpu {
        1
    } else {
        device
            .most_group_size
            .min(device.local_memory / LOCAL_BYTES)
    };
    1 << most.clamp(1, 256).ilog2()
}

/// A template's `#define` lines.
#[derive(Default)]
pub(super) struct Defines(String);

impl Defines {
    pub fn with(mut self, name: &str, value: impl Display) -> Self {
        let _ = writeln!(self.0, "#define {name} {value}");
        self
    }

    pub fn flag(self, name: &str, set: bool) -> Self {
        self.with(name, u8::from(set))
    }

    /// Adds lines of OpenCL C.
    pub fn code(mut self, code: &str) -> Self {
        self.0.push_str(code);
        self
    }

    pub fn build(self, session: &Session, templates: &'static str) -> Result<Kernels> {
        let group_size = group_size(session);
        let defines = self.with("GROUP", group_size).0;
        let program = session.program((templates.as_ptr(), &defines), || {
            format!("{defines}{templates}")
        })?;
        Ok(Kernels {
            program,
            group_size,
        })
    }
}

pub(super) struct Kernels {
    program: Arc<Program>,
    group_size: usize,
}

impl Kernels {
    pub fn launch_groups(
        &self,
        session: &Session,
        name: &'static str,
        groups: usize,
        args: Vec<Arg>,
    ) -> Result<()> {
        session.launch(&self.program, name, groups, self.group_size, args)
    }

    /// The last group is filled up, so the kernel must skip the work-items past `count`.
    pub fn launch_items(
        &self,
        session: &Session,
        name: &'static str,
        count: usize,
        args: Vec<Arg>,
    ) -> Result<()> {
        self.launch_groups(session, name, count.div_ceil(self.group_size), args)
    }
}
