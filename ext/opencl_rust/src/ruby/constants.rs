//! The Ruby constants that the extension refers to. lib/ defines them before it loads the extension.

use magnus::value::{Lazy, ReprValue};
use magnus::{Module, RClass, RModule, Ruby, TryConvert};

fn find<T: TryConvert>(ruby: &Ruby, outer: &str, name: &str) -> T {
    // Called as a method, since the C function refuses private constants.
    let outer = ruby.class_object().const_get::<_, magnus::Value>(outer);
    outer
        .and_then(|outer| outer.funcall("const_get", (name,)))
        .expect("lib/ defines this before the extension loads")
}

macro_rules! constants {
    ($($static:ident: $type:ty = $outer:ident::$name:ident,)*) => {
        $(pub static $static: Lazy<$type> =
            Lazy::new(|ruby| find(ruby, stringify!($outer), stringify!($name)));)*

        /// Looks them all up now: a lookup calls Ruby, which must not switch threads inside a `Lazy`.
        pub fn load(ruby: &Ruby) {
            $(Lazy::force(&$static, ruby);)*
        }
    };
}

constants! {
    NATIVE: RModule = OpenCL::Native,
    HOST_OBJECTS: RModule = OpenCL::HostObjects,
    MISTAKES: RModule = OpenCL::Mistakes,
    INTEGER_VECTOR: RModule = OpenCL::IntegerVector,
    FLOATING_VECTOR: RModule = OpenCL::FloatingVector,
    ERROR: RClass = OpenCL::Error,
    HANDLE: RClass = OpenCL::Handle,
    PLATFORM: RClass = OpenCL::Platform,
    DEVICE: RClass = OpenCL::Device,
    CONTEXT: RClass = OpenCL::Context,
    QUEUE: RClass = OpenCL::CommandQueue,
    MEM: RClass = OpenCL::Mem,
    BUFFER: RClass = OpenCL::Buffer,
    IMAGE: RClass = OpenCL::Image,
    PIPE: RClass = OpenCL::Pipe,
    PROGRAM: RClass = OpenCL::Program,
    KERNEL: RClass = OpenCL::Kernel,
    EVENT: RClass = OpenCL::Event,
    SAMPLER: RClass = OpenCL::Sampler,
    ACCELERATOR: RClass = OpenCL::AcceleratorINTEL,
    COMMAND_BUFFER: RClass = OpenCL::CommandBuffer,
    LEASE: RClass = OpenCL::Lease,
    SVM_POINTER: RClass = OpenCL::SVMPointer,
    USM_POINTER: RClass = OpenCL::USMPointer,
    IO_BUFFER: RClass = IO::Buffer,
    FFI_MEMORY: RClass = FFI::AbstractMemory,
    FFI_POINTER: RClass = FFI::Pointer,
    FFI_MEMORY_POINTER: RClass = FFI::MemoryPointer,
    FFI_AUTO_POINTER: RClass = FFI::AutoPointer,
    FFI_STRUCT: RClass = FFI::Struct,
}
