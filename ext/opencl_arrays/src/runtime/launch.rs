//! Launching the arrays' own kernels.

use super::block::{Access, Block};
use super::device::Device;
use super::programs::Compiled;
use super::stream::Stream;
use crate::error::{Error, Result};
use crate::types::{Number, Type};
use opencl_core::generated as cl;
use opencl_core::{Argument, NdRange, Program, Queue, command};
use smallvec::SmallVec;
use std::sync::Arc;

/// A block to read and write that is chosen at the last moment, with no other thread in between.
pub trait Claim: Send + Sync {
    /// Called just before the launch is enqueued, perhaps on another thread. `None` calls the launch off.
    fn acquire(&self) -> Option<Arc<Block>>;

    /// Undoes an `acquire` whose launch was not enqueued. It may then be tried again.
    fn revert(&self);
}

pub enum Arg {
    Read(Arc<Block>),
    Write(Arc<Block>),
    Claim(Arc<dyn Claim>),
    Number(Number),
}

impl Arg {
    pub fn uint(value: usize) -> Self {
        Self::Number(Number::integer(Type::UInt32, value as i128))
    }

    pub fn ulong(value: usize) -> Self {
        Self::Number(Number::integer(Type::UInt64, value as i128))
    }
}

/// The claims that a launch has acquired, with their blocks. Those that are left are reverted when this is dropped.
#[derive(Default)]
struct Acquired<'a>(SmallVec<[(&'a dyn Claim, Arc<Block>); 2]>);

impl Drop for Acquired<'_> {
    fn drop(&mut self) {
        while let Some((claim, block)) = self.0.pop() {
            drop(block);
            claim.revert();
        }
    }
}

/// Gives false if a claim called the launch off.
fn enqueue(
    device: &Device,
    queue: &Arc<Queue>,
    compiled: &Compiled,
    [groups, group_size]: [usize; 2],
    args: &[Arg],
) -> opencl_core::Result<bool> {
    let max_size = compiled.max_work_group_size();
    if group_size > max_size {
        device.limit_work_groups(max_size);
        let text = format!(
            "kernel {} allows {max_size} work-items in a group, not {group_size}",
            compiled.kernel.name()
        );
        return Err(opencl_core::Error::new(cl::INVALID_WORK_GROUP_SIZE, text));
    }
    let mut range = NdRange::new(1, [groups * group_size, 1, 1])?;
    range.local = Some([group_size, 1, 1]);

    let mut acquired = Acquired::default();
    for arg in args {
        if let Arg::Claim(claim) = arg {
            let Some(block) = claim.acquire() else {
                return Ok(false);
            };
            acquired.0.push((&**claim, block));
        }
    }
    let mut claimed = acquired.0.iter().map(|(_, block)| block);
    let mut arguments = SmallVec::<[Argument; 24]>::new();
    let mut blocks = SmallVec::<[(&Block, Access); 12]>::new();
    for arg in args {
        let (block, access) = match arg {
            Arg::Number(number) => {
                arguments.push(Argument::Bytes(number.bytes()));
                continue;
            }
            Arg::Read(block) => (block, Access::Read),
            Arg::Write(block) => (block, Access::Write),
            Arg::Claim(_) => (claimed.next().expect("it was acquired"), Access::Write),
        };
        arguments.push(Argument::Mem(block.mem.clone()));
        blocks.push((block, access));
    }
    device
        .pending
        .submit(queue, &[], blocks.iter().copied(), |events| {
            command::launch(queue, events, &compiled.kernel, &range, Some(&arguments))
        })?;
    drop(blocks);
    acquired.0.clear();
    Ok(true)
}

impl Stream<'_> {
    /// Runs `work`, which plans and launches kernels. It is run again, with a lower `max_work_group_size` in the
    /// limits, whenever a kernel turns out not to allow the size of its groups.
    pub fn retrying<T>(&self, mut work: impl FnMut() -> Result<T>) -> Result<T> {
        loop {
            let planned_for = self.limits().max_work_group_size;
            match work() {
                Err(Error::OpenCl(error))
                    if error.code() == cl::INVALID_WORK_GROUP_SIZE
                        && self.limits().max_work_group_size < planned_for => {}
                result => return result,
            }
        }
    }

    /// Launches `groups` work-groups, if there are any. Gives false if a [`Claim`] called it off.
    pub fn launch_kernel(
        &self,
        kernel: &Arc<Compiled>,
        [groups, group_size]: [usize; 2],
        args: Vec<Arg>,
    ) -> Result<bool> {
        if groups == 0 {
            return Ok(true);
        }
        self.limit_pending()?;
        let device = self.device.clone();
        let queue = self.queue.clone();
        let kernel = kernel.clone();
        self.call(move || enqueue(&device, &queue, &kernel, [groups, group_size], &args))
    }

    /// As [`Self::launch_kernel`], for the kernel of that name in a program.
    pub fn try_launch(
        &self,
        program: &Arc<Program>,
        name: &'static str,
        [groups, group_size]: [usize; 2],
        args: Vec<Arg>,
    ) -> Result<bool> {
        if groups == 0 {
            return Ok(true);
        }
        let program = program.clone();
        let device = self.queue.device().clone();
        let kernel = self.call(move || Compiled::new(&program, name, &device))?;
        self.launch_kernel(&kernel, [groups, group_size], args)
    }

    pub fn launch(
        &self,
        program: &Arc<Program>,
        name: &'static str,
        groups: usize,
        group_size: usize,
        args: Vec<Arg>,
    ) -> Result<()> {
        self.try_launch(program, name, [groups, group_size], args)
            .map(drop)
    }
}
