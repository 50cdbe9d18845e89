//! Running array work on the chosen queue, with the binding's waits, compiler threads and garbage collection.

use super::object::{ARRAYS, Given};
use crate::convert::lists::WaitList;
use crate::convert::values::{FromRuby, ToRuby};
use crate::ruby::error::{Error, Result};
use crate::runtime::{commands, compiler, gc_pressure, wait};
use magnus::value::ReprValue;
use magnus::{Ruby, Value};
use opencl_arrays::{Array, Attempt, Operand, Outcome, Runtime, Session};
use opencl_core::{Direction, Event, HostMemory, Mem, Queue};
use std::sync::Arc;

struct Binding<'a> {
    ruby: &'a Ruby,
    queue: Arc<Queue>,
}

impl Runtime for Binding<'_> {
    fn call(&self, attempt: Attempt) -> opencl_arrays::Result<Outcome> {
        Ok(commands::submit(
            self.ruby,
            self.queue.clone(),
            WaitList(Vec::new()),
            move |_, _| attempt(),
        )?)
    }

    fn compile(&self, attempt: Attempt) -> opencl_arrays::Result<Outcome> {
        Ok(compiler::run(self.ruby, &[], attempt)?)
    }

    fn wait(&self, event: Arc<Event>) -> opencl_arrays::Result<()> {
        Ok(wait::done(self.ruby, &[event])?)
    }

    fn read(
        &self,
        events: Vec<Arc<Event>>,
        (mem, offset): (Arc<Mem>, usize),
        size: usize,
        host: HostMemory,
    ) -> opencl_arrays::Result<()> {
        commands::transfer(
            self.ruby,
            self.queue.clone(),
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

/// The queue that the program has chosen; but for an array of another context, the one that it was made on.
pub fn queue_for(ruby: &Ruby, array: Option<&Array>) -> Result<Arc<Queue>> {
    let chosen = Arc::<Queue>::from_ruby(
        ruby.get_inner(&ARRAYS).funcall(**id!("queue"), ())?,
        "the arrays' queue",
    )?;
    Ok(array
        .map(Array::queue)
        .filter(|own| !Arc::ptr_eq(own.context(), chosen.context()))
        .cloned()
        .unwrap_or(chosen))
}

/// Runs `work` on the queue for `array`, or for a new one.
pub fn with_session<T>(
    ruby: &Ruby,
    array: Option<&Array>,
    work: impl FnOnce(&Session) -> opencl_arrays::Result<T>,
) -> Result<T> {
    let binding = Binding {
        ruby,
        queue: queue_for(ruby, array)?,
    };
    Session::new(binding.queue.clone(), &binding)
        .and_then(|session| work(&session))
        .map_err(Error::from)
}

/// A new array with what `work` makes of the value of the given one.
pub fn compute(
    ruby: &Ruby,
    given: &Given,
    work: impl FnOnce(&Session, Operand) -> opencl_arrays::Result<Operand>,
) -> Result<Value> {
    let result = with_session(ruby, Some(&given.array), |session| {
        let result = work(session, given.array.operand(session)?)?;
        Array::new(session, &result, result.ty)
    });
    result.map(|array| array.to_ruby(ruby))
}
