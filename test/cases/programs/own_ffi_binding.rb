# frozen_string_literal: true

# Hands queues and buffers to a separate FFI binding, as a BLAS or FFT wrapper would, and adopts its event.
require_relative "../../support/case"

module Native
  extend FFI::Library
  ffi_lib ["OpenCL", "libOpenCL.so.1"]
  attach_function :copy, :clEnqueueCopyBuffer,
                  [OpenCL::CommandQueue, OpenCL::Mem, OpenCL::Mem, :size_t, :size_t, :size_t, :uint32, :pointer, :pointer], :int32
  attach_function :describe, :clGetMemObjectInfo, %i[pointer uint32 size_t pointer pointer], :int32
  attach_function :allocate, :clCreateBuffer, [OpenCL::Context, :uint64, :size_t, :pointer, :pointer], :pointer
end

device = OpenCL.platforms.first.devices.first
context = OpenCL.create_context(device)
queue = context.create_command_queue(device)
data = NArray.sfloat(32).indgen!
source = context.create_buffer(128)
uploaded = queue.enqueue_write_buffer(source, data)

check "to_ptr gives an FFI pointer", source.to_ptr.is_a?(FFI::Pointer)
same "pointer and to_ptr agree", source.pointer.address, source.to_ptr.address
answer = FFI::MemoryPointer.new(:size_t)
same "a buffer passes as :pointer", Native.describe(source, OpenCL::Mem::SIZE, answer.size, answer, nil), OpenCL::SUCCESS
same "size seen from outside", answer.read(:size_t), 128

status = FFI::MemoryPointer.new(:int32)
raw = Native.allocate(context, OpenCL::Mem::READ_WRITE, 128, nil, status)
same "allocation status", status.read_int32, OpenCL::SUCCESS
target = OpenCL::Buffer.new(raw, false)
same "adopted buffer", [target.size, target.reference_count], [128, 1]

wait_list = FFI::MemoryPointer.new(:pointer, 1)
wait_list.write_array_of_pointer([uploaded])
event_out = FFI::MemoryPointer.new(OpenCL::Event)
same "copy status", Native.copy(queue, source, target, 0, 0, 128, 1, wait_list, event_out), OpenCL::SUCCESS
copied = OpenCL::Event.new(event_out.read_pointer, false)
same "adopted event", copied.command_type.name, "COPY_BUFFER"

result = NArray.sfloat(32)
queue.enqueue_read_buffer(target, result, event_wait_list: [copied], blocking: true)
same "copied data", result.to_a, data.to_a

code = Native.copy(queue, source, target, 0, 0, 4096, 0, nil, nil)
same "status maps to an error class", OpenCL::Error.error_class(code), OpenCL::Error::INVALID_VALUE
same "the gem's own raw call", OpenCL.clFinish(queue), OpenCL::SUCCESS

puts "ok"
