//! Running array work with the binding's queues, waits, compiler threads and garbage collection.

use super::object::ArrayArg;
use super::{host_work, queues};
use crate::convert::lists::WaitList;
use crate::convert::values::ToRuby;
use crate::ruby::error::Result;
use crate::runtime::{commands, compiler, gc_pressure, wait};
use magnus::{Ruby, Value};
use opencl_arrays::host::Interrupt;
use opencl_arrays::runtime::{Attempt, Outcome};
use opencl_arrays::{Array, Operand, Runtime, Session};
use opencl_core::{Direction, Event, HostMemory, Mem, Queue};
use std::sync::Arc;

pub struct Binding<'a> {
    pub ruby: &'a Ruby,
}

impl Runtime for Binding<'_> {
    fn queue(&self) -> opencl_arrays::Result<Arc<Queue>> {
        Ok(queues::current(self.ruby)?)
    }

    fn chosen_queue(&self) -> Option<Arc<Queue>> {
        queues::chosen(self.ruby)
    }

    fn can_use_driver(&self) -> bool {
        queues::can_use_driver(self.ruby)
    }

    fn run_on_host(&self, work: &mut (dyn FnMut(&Interrupt) + Send)) -> opencl_arrays::Result<()> {
        Ok(host_work::run(self.ruby, work)?)
    }

    fn warn(&self, text: &str) -> opencl_arrays::Result<()> {
        self.ruby.warning(text);
        Ok(())
    }

    fn call(&self, queue: &Arc<Queue>, attempt: Attempt) -> opencl_arrays::Result<Outcome> {
        let events = WaitList(Vec::new());
        let send = move |_: &_, _: &_| attempt();
        Ok(commands::submit(self.ruby, queue.clone(), events, send)?)
    }

    fn compile(&self, attempt: Attempt) -> opencl_arrays::Result<Outcome> {
        Ok(compiler::run(self.ruby, &[], attempt)?)
    }

    fn wait(&self, event: Arc<Event>) -> opencl_arrays::Result<()> {
        Ok(wait::done(self.ruby, &[event])?)
    }

    fn wait_until(&self, is_done: &(dyn Fn() -> bool + Sync)) -> opencl_arrays::Result<()> {
        Ok(wait::until(self.ruby, is_done)?)
    }

    fn finish(&self, queue: &Arc<Queue>) -> opencl_arrays::Result<()> {
        Ok(commands::finish(self.ruby, queue)?)
    }

    fn read(
        &self,
        queue: &Arc<Queue>,
        events: Vec<Arc<Event>>,
        (mem, offset): (Arc<Mem>, usize),
        size: usize,
        host: HostMemory,
    ) -> opencl_arrays::Result<()> {
        commands::transfer(
            self.ruby,
            queue.clone(),
            WaitList(events),
            true,
            move |command| command.transfer(Direction::Read, (&mem, offset), size, &host),
        )?;
        Ok(())
    }

    fn collect_garbage(&self, major: bool) -> opencl_arrays::Result<()> {
        Ok(gc_pressure::collect(self.ruby, major)?)
    }
}

#[inline]
pub fn with_session<T>(
    ruby: &Ruby,
    work: impl FnOnce(&Session) -> opencl_arrays::Result<T>,
) -> Result<T> {
    host_work::report_memory(ruby);
    Ok(work(&Session::new(&Binding { ruby })?)?)
}

/// A new array with what `work` makes of the value of the given one.
pub fn compute(
    ruby: &Ruby,
    given: &ArrayArg,
    work: impl FnOnce(&Session, Operand) -> opencl_arrays::Result<Operand>,
) -> Result<Value> {
    let result = with_session(ruby, |session| {
        let result = work(session, given.array.operand(session)?)?;
        Array::new(session, &result, result.ty)
    });
    result.map(|array| array.to_ruby(ruby))
}
