# frozen_string_literal: true

# Sums a million integers: each work-group reduces its part in local memory, until one number is left.
require "opencl_ruby_ffi"

GROUP = 64

context = OpenCL.create_context
queue = context.create_command_queue
pool = OpenCL::BufferPool.new(context)
program = context.build_program(<<~CL)
  kernel void reduce(uint count, global const int *values, global int *sums, local int *scratch) {
    size_t me = get_local_id(0);
    scratch[me] = get_global_id(0) < count ? values[get_global_id(0)] : 0;
    for (size_t stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (me < stride) scratch[me] += scratch[me + stride];
    }
    if (me == 0) sums[get_group_id(0)] = scratch[0];
  }
CL

values = Array.new(1_000_000) { rand(100) }
count = values.size
input = pool.allocate(4 * count)
queue.enqueue_write_buffer(input, values.pack("l*"))

while count > 1
  groups = count.fdiv(GROUP).ceil
  sums = pool.allocate(4 * groups)
  program.reduce(queue, count, count, input, sums, [nil, 4 * GROUP], local_work_size: GROUP, round_up: true)
  input.release # the pool takes it back when the launch is done
  input = sums
  count = groups
end

total = OpenCL::Int1.new
queue.enqueue_read_buffer(input, total, blocking: true)
abort "got #{total.s0}, not #{values.sum}" unless total.s0 == values.sum
puts "the sum is #{total.s0}: ok"
