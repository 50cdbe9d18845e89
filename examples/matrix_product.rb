# frozen_string_literal: true

# Multiplies two matrices in tiles that pass through local memory, and times the kernel.
require "opencl_ruby_ffi"
require "narray_ffi"

SIDE = 256
TILE = 16

device = OpenCL.default_device
context = OpenCL.create_context(device)
queue = context.create_command_queue(device, properties: OpenCL::CommandQueue::PROFILING_ENABLE)
program = context.create_program_with_source(<<~CL).build(options: "-DTILE=#{TILE}")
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

a, b, c = Array.new(3) { NMatrix.sfloat(SIDE, SIDE).random! }
buffers = [a, b, c].map { context.create_buffer(4 * _1.size, flags: OpenCL::Mem::COPY_HOST_PTR, host_ptr: _1) }

launch = program.product(queue, [SIDE, SIDE], SIDE, *buffers, local_work_size: [TILE, TILE])
queue.enqueue_read_buffer(buffers.last, c, blocking: true)

error = NArray.refer(c - (a * b)).abs.max
abort "off by #{error}" if error > 1e-3
nanoseconds = launch.profiling_command_end - launch.profiling_command_start
puts "#{SIDE} x #{SIDE} product at #{(2.0 * (SIDE**3) / nanoseconds).round(1)} GFLOP/s: ok"
