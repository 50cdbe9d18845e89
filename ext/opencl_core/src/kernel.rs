//! Kernels, which hold their current arguments.

use crate::argument::{SharedArgument, SharedOwner};
use crate::event::any_gate;
use crate::generated as cl;
use crate::object::{object, register};
use crate::queue::Outcome;
use crate::stall::toll;
use crate::uses::Uses;
use crate::{
    Argument, Block, Context, Device, Enqueue, Error, Event, Handle, Host, Issued, Mem, Param, ParamKind, Program,
    Query, Range, Result, Sharing, find, lock,
};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

pub struct Kernel {
    pub(crate) handle: Handle,
    held: Mutex<Held>,
    name: String,
    params: Vec<Param>,
    /// For each parameter, the serial of the buffer that a routine launch has left in the driver, or 0.
    left: Box<[AtomicU64]>,
    /// What its next launch owes. The first may have to make room on the device.
    toll: AtomicUsize,
    pub(crate) context: Arc<Context>,
    /// `None` for the kernels that the program itself keeps.
    program: Option<Arc<Program>>,
}

/// The specification does not make a kernel retain its arguments.
#[derive(Clone)]
struct Held {
    arguments: Vec<Option<Argument>>,
    /// Shared memory that is reached indirectly, by the exec-info name that declared it.
    indirect: BTreeMap<u32, Vec<Argument>>,
    /// Set once launches that this library cannot see may use the arguments.
    exposed: bool,
}

object! { Kernel, KERNEL,
    fn describe(handle: Handle) -> Result<Self> {
        let program = handle.relative(cl::KERNEL_PROGRAM)?;
        Self::new(handle, Some(program))
    }

    fn expose(&self) {
        let mut held = lock(&self.held);
        held.exposed = true;
        held.arguments.iter().flatten().for_each(Argument::expose);
    }
}

impl Kernel {
    pub(crate) fn new(handle: Handle, program: Option<Arc<Program>>) -> Result<Self> {
        let count: u32 = handle.number(cl::KERNEL_NUM_ARGS)?;
        let prints = handle.stalls() && handle.relative::<Program>(cl::KERNEL_PROGRAM)?.may_print();
        Ok(Self {
            toll: AtomicUsize::new(if prints { toll::SYNCHRONOUS } else { toll::UNKNOWN }),
            held: Mutex::new(Held { arguments: vec![None; count as usize], indirect: BTreeMap::new(), exposed: false }),
            name: handle.text(cl::KERNEL_FUNCTION_NAME)?,
            params: (0..count).map(|index| Param::of(&handle, index)).collect(),
            left: (0..count).map(|_| AtomicU64::new(0)).collect(),
            context: handle.context()?,
            program,
            handle,
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn params(&self) -> &[Param] {
        &self.params
    }

    pub fn param(&self, index: usize) -> Result<&Param> {
        self.params.get(index).ok_or_else(|| {
            let detail = format!("kernel {} has {} arguments, so none at {index}", self.name, self.params.len());
            Error::new(cl::INVALID_ARG_INDEX, detail)
        })
    }

    #[inline]
    pub(crate) fn toll(&self) -> usize {
        self.toll.load(Relaxed)
    }

    /// Every launch of a program's own kernel sets every argument, so none need outlive the command.
    #[inline]
    pub(crate) fn is_programs_own(&self) -> bool {
        self.program.is_none()
    }

    /// Whether a launch would use nothing but values and routine memory objects.
    #[inline]
    pub(crate) fn holds_only_routine(&self) -> bool {
        let held = lock(&self.held);
        let routine = |argument: &Argument| match argument {
            Argument::Mem(mem) => mem.is_routine(),
            other => matches!(other, Argument::Bytes(_)),
        };
        held.indirect.is_empty() && held.arguments.iter().flatten().all(routine)
    }

    /// How messages refer to a parameter.
    pub fn label(&self, index: usize) -> String {
        let name = self.handle.ask_text(Query::Arg(index as u32), cl::KERNEL_ARG_NAME);
        format!("argument {index}{} of kernel {}", name.map(|name| format!(" ({name})")).unwrap_or_default(), self.name)
    }

    /// `host` as an argument that passes its address.
    pub fn shared(&self, host: Host, sharing: Sharing) -> Result<Argument> {
        let address = host.address();
        let block = if address == 0 { None } else { Block::reached_by(&self.context, &host)? };
        let owner = block.map_or(SharedOwner::Host(host), |block| SharedOwner::Block(Arc::downgrade(&block)));
        Ok(Argument::Shared(Box::new(SharedArgument { address, sharing, owner })))
    }

    pub fn set(&self, index: usize, argument: Argument) -> Result<()> {
        let argument = self.send_checked(index, &argument)?.map_or(argument, Argument::Mem);
        let mut held = lock(&self.held);
        if held.exposed {
            argument.expose();
        }
        let _old = held.arguments[index].replace(argument);
        // Dropping the old argument may release or enqueue.
        drop(held);
        Ok(())
    }

    /// Sets an argument to the buffer that it already holds, which needs no checks. Says whether that is the case.
    #[inline]
    pub fn set_again(&self, index: usize, mem: &Mem) -> bool {
        match lock(&self.held).arguments.get(index) {
            Some(Some(Argument::Mem(held))) if std::ptr::eq(&**held, mem) => {
                self.send_object(index, &mem.handle).is_ok()
            }
            _ => false,
        }
    }

    /// Sets a parameter that is known to be a number, which the kernel need not hold. Says whether that was done.
    #[inline]
    pub fn set_number(&self, index: usize, bytes: &[u8]) -> bool {
        self.params.get(index).is_some_and(|param| matches!(param.kind, ParamKind::Scalar(_)))
            && self.send_bytes(index, bytes).is_ok()
    }

    /// [`Self::send_buffer`] for a program's own kernel, which a loop gives the same buffers again and again.
    #[inline]
    pub(crate) fn leave_buffer(&self, index: usize, mem: &Mem) -> bool {
        let Some(left) = self.left.get(index) else { return false };
        let is_set = left.load(Relaxed) == mem.serial || self.send_buffer(index, mem);
        left.store(if is_set { mem.serial } else { 0 }, Relaxed);
        is_set
    }

    /// Sets a parameter that is known to be a pointer to a buffer, without holding that. Says whether that was done.
    #[inline]
    fn send_buffer(&self, index: usize, mem: &Mem) -> bool {
        self.params.get(index).is_some_and(|param| param.kind == ParamKind::Pointer)
            && mem.kind == cl::MEM_OBJECT_BUFFER
            && self.send_object(index, &mem.handle).is_ok()
    }

    /// Gives the memory object, if the argument turned out to be the bytes of its handle.
    #[inline]
    fn send_checked(&self, index: usize, argument: &Argument) -> Result<Option<Arc<Mem>>> {
        let sent = match argument {
            Argument::Mem(mem) => self.send_buffer(index, mem),
            Argument::Bytes(bytes) => self.set_number(index, bytes),
            _ => false,
        };
        if sent { Ok(None) } else { self.send_unusual(index, argument) }
    }

    #[cold]
    fn send_unusual(&self, index: usize, argument: &Argument) -> Result<Option<Arc<Mem>>> {
        let param = self.param(index)?;
        let send = || {
            let word = match argument {
                _ if matches!(param.kind, ParamKind::Scalar(_) | ParamKind::Value) => None,
                Argument::Bytes(bytes) => (**bytes).try_into().ok().map(usize::from_ne_bytes),
                Argument::Foreign(word) => Some(*word),
                _ => None,
            };
            if let Some(mem) = word.and_then(find::<Mem>) {
                return self.send_checked(index, &Argument::Mem(mem.clone())).map(|_| Some(mem));
            }
            param.admit(argument)?;
            if let (Argument::Empty(size), Some(device)) =
                (argument, self.context.devices.iter().max_by_key(|it| it.local_memory))
            {
                device.check_local_memory(*size as u64)?;
            }
            // Only a pointer parameter accepts null, which tells it apart when the signature is withheld.
            if param.kind == ParamKind::Unknown
                && matches!((argument, word), (Argument::Bytes(_), Some(1..)))
                && self.send(index, &Argument::Empty(size_of::<usize>())).is_ok()
            {
                return Err(Error::new(cl::INVALID_ARG_VALUE, "a value cannot be passed as a pointer"));
            }
            self.send(index, argument).map(|()| None)
        };
        send().map_err(|error| error.about(&self.label(index)))
    }

    /// Declares the shared memory that the kernel reaches without an argument.
    pub fn set_indirect(&self, name: u32, sharing: Sharing, hosts: Vec<Host>) -> Result<()> {
        let addresses: Vec<u8> = hosts.iter().flat_map(|host| host.address().to_ne_bytes()).collect();
        let arguments = hosts.into_iter().map(|host| self.shared(host, sharing)).collect::<Result<_>>()?;
        self.set_exec_info(name, sharing, &addresses)?;
        let _old = lock(&self.held).indirect.insert(name, arguments);
        Ok(())
    }

    /// A kernel with the same arguments, which can then be changed apart.
    pub fn duplicate(&self) -> Result<Arc<Self>> {
        let copy = Self::new(self.cloned_handle()?, self.program.clone())?;
        *lock(&copy.held) = lock(&self.held).clone();
        Ok(register(copy))
    }

    /// Sets `given`, if there are any, and shows `visit` each argument that a launch would now have.
    #[inline]
    fn with_arguments(&self, given: Option<&[Argument]>, mut visit: impl FnMut(&Argument) -> Result<()>) -> Result<()> {
        let mut numbered = given.unwrap_or_default().iter().enumerate();
        if given.is_some() && self.is_programs_own() {
            self.left.iter().for_each(|left| left.store(0, Relaxed));
            return numbered.try_for_each(|(index, argument)| match self.send_checked(index, argument)? {
                Some(found) => visit(&Argument::Mem(found)),
                None => visit(argument),
            });
        }
        numbered.try_for_each(|(index, argument)| self.set(index, argument.clone()))?;
        let held = lock(&self.held);
        held.arguments.iter().flatten().try_for_each(&mut visit)?;
        if held.indirect.is_empty() { Ok(()) } else { held.indirect.values().flatten().try_for_each(visit) }
    }

    /// Sets `given`, checks that the arguments can be used on `device`, and lists what the command must hold.
    /// `see` is shown each argument on the way.
    #[inline]
    pub(crate) fn uses<'a>(
        &'a self,
        device: &Device,
        range: &'a Range,
        given: Option<&[Argument]>,
        mut see: impl FnMut(&Argument),
    ) -> Result<Uses<'a>> {
        let mut uses = Uses::launching(self, range).owing(self.toll());
        let mut local = 0_u64;
        self.with_arguments(given, |argument| {
            see(argument);
            match argument {
                Argument::Bytes(_) => {}
                Argument::Mem(mem) => uses.add_mem(mem),
                other => note_unusual(other, &mut uses, &mut local)?,
            }
            Ok(())
        })?;
        range.check()?;
        device.check_local_memory(local)?;
        Ok(uses)
    }
}

#[cold]
fn note_unusual(argument: &Argument, uses: &mut Uses, local: &mut u64) -> Result<()> {
    match argument {
        Argument::Object(object) => uses.keep.push(object.clone()),
        Argument::Empty(size) => *local = local.saturating_add(*size as u64),
        Argument::Shared(shared) => match &shared.owner {
            SharedOwner::Block(block) => Block::check_allocated(block.upgrade().as_deref())?,
            SharedOwner::Host(host) => *uses = std::mem::take(uses).host(host),
        },
        Argument::Bytes(_) | Argument::Foreign(_) | Argument::Mem(_) => {}
    }
    Ok(())
}

impl Enqueue<'_> {
    /// Launches `kernel`, after setting `arguments` if they are given.
    pub fn launch(&self, kernel: &Arc<Kernel>, range: &Range, arguments: Option<&[Argument]>) -> Result<Issued> {
        self.launch_as(kernel, range, arguments, false)
    }

    /// Launches one work item, as a task where the platform still has them.
    pub fn task(&self, kernel: &Arc<Kernel>, offset: Option<crate::Triple>) -> Result<Arc<Event>> {
        let mut range = Range::new(1, [1; 3])?;
        (range.local, range.offset) = (Some([1; 3]), offset);
        self.launch_as(kernel, &range, None, self.queue.handle.version() < 20)
    }

    #[inline]
    fn launch_as<T: Outcome>(
        &self,
        kernel: &Arc<Kernel>,
        range: &Range,
        given: Option<&[Argument]>,
        task: bool,
    ) -> Result<T> {
        kernel.handle.check_turn()?;
        let mut uses = kernel.uses(&self.queue.device, range, given, |_| ())?;
        if any_gate() {
            uses.keep.push(kernel.clone());
        }
        let event = self.send_launch(kernel, (!task).then_some(range), uses);
        if event.is_ok() && kernel.toll() == toll::UNKNOWN {
            kernel.toll.store(toll::ROUTINE, Relaxed);
        }
        event.map_err(|error| error.about(&format!("kernel {}", kernel.name)))
    }
}
