# frozen_string_literal: true

# Computes y = 2x + y on the best device.
require "opencl_ruby_ffi"
require "narray_ffi"

device = OpenCL.default_device
context = OpenCL.create_context(device)
queue = context.create_command_queue(device)
program = context.create_program_with_source(<<~CL).build
  kernel void axpy(float a, global const float *x, global float *y) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
  }
CL

x = NArray.sfloat(65_536).indgen!
y = NArray.sfloat(x.size).fill!(1)
on_x, on_y = [x, y].map { context.create_buffer(4 * _1.size, flags: OpenCL::Mem::COPY_HOST_PTR, host_ptr: _1) }

program.axpy(queue, x.size, 2.0, on_x, on_y)
queue.enqueue_read_buffer(on_y, y, blocking: true)

abort "wrong result" unless y == (x * 2) + 1
puts "#{x.size} values computed on #{device.name}: ok"
