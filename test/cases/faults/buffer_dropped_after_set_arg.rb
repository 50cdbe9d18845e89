# frozen_string_literal: true

# A kernel keeps a buffer alive for as long as it is one of its arguments.
require_relative "../../support/case"

context, queue = open_device
program = context.create_program_with_source(<<~CL).build
  kernel void twice(global const int *in, global int *out) {
    out[get_global_id(0)] = 2 * in[get_global_id(0)];
  }
CL
count = 4096
kernel = program.create_kernel("twice")
output = context.create_buffer(count * 4)
filled = lambda do |value|
  context.create_buffer(count * 4, flags: OpenCL::Mem::COPY_HOST_PTR, host_ptr: NArray.int(count).fill!(value))
end

apart do
  kernel.set_arg(0, filled.call(21))
  nil
end
kernel.set_arg(1, output)
3.times { GC.start }
litter = Array.new(32) { filled.call(-1) }

queue.enqueue_ndrange_kernel(kernel, [count])
result = NArray.int(count)
queue.enqueue_read_buffer(output, result, blocking: true)
abort "wrong data: #{result.min}..#{result.max}" unless result.min == 42 && result.max == 42
litter.clear
puts "ok"
