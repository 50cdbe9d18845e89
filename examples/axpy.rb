# frozen_string_literal: true

# Computes y = 2x + y on the best device.
require "opencl_ruby_ffi"

context = OpenCL.create_context
queue = context.create_command_queue
program = context.build_program(<<~CL)
  kernel void axpy(float a, global const float *x, global float *y) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
  }
CL

x = Array.new(65_536, &:to_f)
y = [1].pack("f") * x.size
on_x = context.create_buffer(x.pack("f*"))
on_y = context.create_buffer(y)

program.axpy(queue, x.size, 2.0, on_x, on_y)
queue.enqueue_read_buffer(on_y, y, blocking: true)

abort "wrong result" unless y.unpack("f*") == x.map { (2 * _1) + 1 }
puts "#{x.size} values computed on #{queue.device.name}: ok"
