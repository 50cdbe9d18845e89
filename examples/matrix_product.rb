# frozen_string_literal: true

# Multiplies two matrices in tiles that pass through local memory, and times the kernel.
require "opencl_ruby_ffi"

SIDE = 256
TILE = 16

context = OpenCL.create_context
queue = context.create_command_queue(properties: OpenCL::CommandQueue::PROFILING_ENABLE)
program = context.build_program(<<~CL, options: "-DTILE=#{TILE}")
  kernel void product(int n, global const float *a, global const float *b, global float *c) {
    local float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int column = get_global_id(0), row = get_global_id(1), x = get_local_id(0), y = get_local_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
      a_tile[y][x] = a[row * n + start + x];
      b_tile[y][x] = b[(start + y) * n + column];
      barrier(CLK_LOCAL_MEM_FENCE);
      for (int k = 0; k < TILE; k++) sum += a_tile[y][k] * b_tile[k][x];
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
  }
CL

a, b = Array.new(2) { Array.new(SIDE) { Array.new(SIDE) { rand } } }
c = "\0".b * (4 * SIDE * SIDE)
buffers = [a.flatten.pack("f*"), b.flatten.pack("f*"), c].map { context.create_buffer(_1) }

launch = program.product(queue, [SIDE, SIDE], SIDE, *buffers, local_work_size: [TILE, TILE])
queue.enqueue_read_buffer(buffers.last, c, blocking: true)

# Checks one element of each row and column.
product = c.unpack("f*").each_slice(SIDE).to_a
error = [*0...SIDE].shuffle.each_with_index.map do |column, row|
  (product[row][column] - (0...SIDE).sum { a[row][_1] * b[_1][column] }).abs
end.max
abort "off by #{error}" if error > 1e-3
puts "#{SIDE} x #{SIDE} product at #{(2e-9 * (SIDE**3) / launch.duration).round(1)} GFLOP/s: ok"
