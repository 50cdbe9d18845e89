//! Fills in an algorithm's OpenCL C with macros, builds it, and launches its kernels.

use crate::Result;
use crate::runtime::{Arg, Limits, Stream};
use opencl_core::Program;
use std::fmt::Display;
use std::sync::Arc;

/// The templates are laid out for this much local memory for each work-item.
pub(super) const LOCAL_BYTES_PER_ITEM: usize = 128;
const MAX_GROUP_SIZE: usize = 256;

/// The usual size of a work-group, a power of two. A CPU runs a group's work-items one after another, so it gains
/// nothing from more than one.
pub(super) fn group_size(limits: &Limits) -> usize {
    if limits.is_cpu {
        return 1;
    }
    let size = limits
        .max_work_group_size
        .min(limits.local_memory / LOCAL_BYTES_PER_ITEM)
        .clamp(1, MAX_GROUP_SIZE);
    1 << size.ilog2()
}

/// OpenCL C, and the macros that it needs.
pub(super) struct Template {
    text: &'static str,
    definitions: String,
}

impl Template {
    pub fn new(text: &'static str) -> Self {
        Self {
            text,
            definitions: String::new(),
        }
    }

    pub fn define(self, name: &str, value: impl Display) -> Self {
        self.code(&format!("#define {name} {value}\n"))
    }

    pub fn flag(self, name: &str, is_set: bool) -> Self {
        self.define(name, u8::from(is_set))
    }

    /// Adds whole lines of OpenCL C, which come before the template's.
    pub fn code(mut self, code: &str) -> Self {
        self.definitions.push_str(code);
        self
    }

    fn source(&self, group_size: usize) -> String {
        let Self { text, definitions } = self;
        let common = include_str!("template.cl");
        format!("#define GROUP {group_size}\n{common}{definitions}{text}")
    }

    /// The source as one part of a program: it leaves no macro defined.
    pub fn enclosed_source(&self, group_size: usize) -> String {
        let source = self.source(group_size);
        let undefinitions: String = source
            .lines()
            .filter_map(|line| line.strip_prefix("#define ")?.split([' ', '(']).next())
            .map(|name| format!("#undef {name}\n"))
            .collect();
        source + &undefinitions
    }

    pub fn build(self, stream: &Stream, group_size: usize) -> Result<Kernels> {
        let key = (self.text.as_ptr(), &self.definitions, group_size);
        let program = stream.program(key, || self.source(group_size))?;
        Ok(Kernels {
            program,
            group_size,
        })
    }
}

/// A built template.
pub(super) struct Kernels {
    program: Arc<Program>,
    group_size: usize,
}

impl Kernels {
    pub fn group_size(&self) -> usize {
        self.group_size
    }

    pub fn launch_groups(
        &self,
        stream: &Stream,
        name: &'static str,
        groups: usize,
        args: Vec<Arg>,
    ) -> Result<()> {
        stream.launch(&self.program, name, groups, self.group_size, args)
    }

    /// The last group is filled up, so the kernel must skip the work-items past `count`.
    pub fn launch_items(
        &self,
        stream: &Stream,
        name: &'static str,
        count: usize,
        args: Vec<Arg>,
    ) -> Result<()> {
        self.launch_groups(stream, name, count.div_ceil(self.group_size), args)
    }
}

#[cfg(test)]
mod tests {
    use super::Template;

    #[test]
    fn an_enclosed_source_undefines_its_macros() {
        let template = Template::new("#define TWICE(x) (2 * x)\n").define("T", "float");
        let source = template.enclosed_source(64);
        for name in ["GROUP", "KERNEL", "T", "TWICE"] {
            assert!(source.contains(&format!("#undef {name}\n")), "{name}");
        }
    }
}
