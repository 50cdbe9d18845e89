//! Which queue the arrays use. lib/opencl_ruby_ffi/arrays/queues.rb makes the choices, and finding them calls no Ruby.

use super::classes::NATIVE;
use super::object::ArrayArg;
use super::session::Binding;
use crate::convert::handle::object_in;
use crate::convert::values::FromRuby;
use crate::ruby::error::{Error, Result};
use crate::runtime::compiler;
use crate::runtime::gc_pressure::create;
use crate::runtime::method::Defined;
use magnus::value::ReprValue;
use magnus::{Ruby, Value};
use opencl_arrays::Stream;
use opencl_core::{Context, Device, Queue, Traced, lock};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

/// Whether the program has ever chosen a queue, for a fiber or for all.
static ANY_CHOSEN: AtomicBool = AtomicBool::new(false);
/// What `Arrays.queue=` chose.
static CHOSEN_DEFAULT: Mutex<Option<Arc<Queue>>> = Mutex::new(None);
/// The queue on the default device, once it has been needed.
static AUTOMATIC: OnceLock<Arc<Queue>> = OnceLock::new();
static HAS_DEVICE: OnceLock<bool> = OnceLock::new();

/// What the innermost `Arrays.on` of this fiber chose.
fn fiber_choice(ruby: &Ruby) -> Option<Value> {
    let thread = ruby.thread_current();
    thread.local_aref(**id!("opencl_arrays_queue")).ok()?
}

pub fn chosen(ruby: &Ruby) -> Option<Arc<Queue>> {
    if !ANY_CHOSEN.load(Relaxed) {
        return None;
    }
    match fiber_choice(ruby) {
        Some(queue) => object_in(queue),
        None => lock(&CHOSEN_DEFAULT).clone(),
    }
}

pub fn current(ruby: &Ruby) -> Result<Arc<Queue>> {
    if let Some(queue) = chosen(ruby) {
        return Ok(queue);
    }
    // This raises: the fiber's queue has been released.
    if ANY_CHOSEN.load(Relaxed)
        && let Some(queue) = fiber_choice(ruby)
    {
        return FromRuby::from_ruby(queue, "the arrays' queue");
    }
    if let Some(queue) = AUTOMATIC.get() {
        return Ok(queue.clone());
    }
    let queue = ruby.get_inner(&NATIVE).funcall("automatic_queue", ())?;
    let queue = FromRuby::from_ruby(queue, "the arrays' queue")?;
    Ok(AUTOMATIC.get_or_init(|| queue).clone())
}

pub fn can_use_driver(ruby: &Ruby) -> bool {
    if !opencl_core::is_live() {
        return false;
    }
    if let Some(has_device) = HAS_DEVICE.get() {
        return *has_device;
    }
    match ruby.get_inner(&NATIVE).funcall("device?", ()) {
        Ok(has_device) => *HAS_DEVICE.get_or_init(|| has_device),
        Err(interrupt) => {
            Error::defer(interrupt);
            true
        }
    }
}

fn choose_default(_: &Ruby, queue: Arc<Queue>) -> Result<()> {
    ANY_CHOSEN.store(true, Relaxed);
    *lock(&CHOSEN_DEFAULT) = Some(queue);
    Ok(())
}

/// Says that a fiber is about to choose a queue.
fn note_choice(_: &Ruby) -> Result<()> {
    ANY_CHOSEN.store(true, Relaxed);
    Ok(())
}

fn own_queue(ruby: &Ruby, context: Arc<Context>, device: Arc<Device>) -> Result<Arc<Queue>> {
    create(ruby, move || context.queue(&device, 0, &[], Traced::Always))
}

/// The queue that an array was made on, if that is not of the current context.
fn foreign_queue(ruby: &Ruby, this: ArrayArg) -> Result<Option<Arc<Queue>>> {
    let Some(own) = this
        .array
        .queue()
        .filter(|_| ANY_CHOSEN.load(Relaxed) && opencl_core::is_live())
    else {
        return Ok(None);
    };
    let is_foreign = !Arc::ptr_eq(own.context(), current(ruby)?.context());
    Ok(is_foreign.then_some(own))
}

fn finish(ruby: &Ruby) -> Result<()> {
    Ok(Stream::new(current(ruby)?, &Binding { ruby })?.finish()?)
}

fn builds(ruby: &Ruby) -> Result<u64> {
    Ok(Stream::new(current(ruby)?, &Binding { ruby })?.builds())
}

/// Saves the programs that wait for the end of the process. No command or build may be running.
fn save_programs(ruby: &Ruby, seconds: u64) -> Result<()> {
    if !opencl_core::is_live() {
        return Ok(());
    }
    let deadline = Instant::now() + Duration::from_secs(seconds);
    let save = move || {
        opencl_arrays::Device::save_programs(deadline);
        Ok(())
    };
    // With no room for the thread, the next run compiles again.
    compiler::with_large_stack(ruby, save).map_or(Ok(()), compiler::join)
}

pub fn define(ruby: &Ruby) -> Defined {
    functions!(ruby,
        "choose_default" => choose_default,
        "note_choice" => note_choice,
        "own_queue" => own_queue,
        "save_programs" => save_programs,
        "foreign_queue" => foreign_queue,
        "finish" => finish,
        "builds" => builds,
        "driver_usable?" => |_: &Ruby| Ok(opencl_core::is_live()),
    )
}
