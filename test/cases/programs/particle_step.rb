# frozen_string_literal: true

# Advances particles with scalar, vector and struct arguments, calling kernels as methods of the program.
require_relative "../../support/case"

SOURCE = <<~CL
  typedef struct { int steps; float floor_height; } settings;
  kernel void advance(global float4 *position, float4 velocity, settings s) {
    size_t i = get_global_id(0);
    float4 p = position[i] + velocity * (float)s.steps;
    p.y = fmax(p.y, s.floor_height);
    position[i] = p;
  }
  kernel void widen(global long *out, char a, uchar b, short c, ushort d, int e, uint f, long g, ulong h, float i, int2 j) {
    out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = e; out[5] = f;
    out[6] = g; out[7] = h; out[8] = (long)(i * 4); out[9] = j.x * j.y;
  }
CL

class Settings < FFI::Struct
  layout :steps, :int32, :floor_height, :float
end

device = OpenCL.platforms.first.devices.first
context = OpenCL.create_context(device)
queue = context.create_command_queue(device, properties: OpenCL::CommandQueue::PROFILING_ENABLE)
program = context.create_program_with_source(SOURCE)
program.build

count = 64
start = NArray.sfloat(4, count).indgen!
positions = context.create_buffer(start.size * start.element_size, flags: OpenCL::Mem::COPY_HOST_PTR, host_ptr: start)
same "buffer size", positions.size, count * OpenCL::Float4.size

velocity = OpenCL::Float4.new(1.0, -2.0)
velocity.s2 = 0.5
same "missing components are zero", [velocity.s0, velocity.s1, velocity.s2, velocity.s3], [1.0, -2.0, 0.5, 0.0]
same "vector as text", velocity.to_s, "Float4{ 1.0, -2.0, 0.5, 0.0 }"
settings = Settings.new
settings[:steps] = 8
settings[:floor_height] = 3.0

moved = program.advance(queue, [count], positions, velocity, settings, local_work_size: [8])
finish = NArray.sfloat(4, count)
queue.enqueue_read_buffer(positions, finish, event_wait_list: [moved])
queue.finish
same "positions", finish.to_a, (start.to_a.map { |x, y, z, w| [x + 8, [y - 16, 3.0].max, z + 4, w] })
same "event kind", moved.command_type.name, "NDRANGE_KERNEL"
check "kernel took time", moved.profiling_command_end >= moved.profiling_command_start

wide = context.create_buffer(10 * OpenCL::Long.size)
program.widen(queue, [1], wide,
              OpenCL::Char1.new(-100), OpenCL::UChar1.new(200), OpenCL::Short1.new(-30_000), OpenCL::UShort1.new(60_000),
              OpenCL::Int1.new(-2**31), OpenCL::UInt1.new((2**32) - 1), OpenCL::Long1.new(-2**62), OpenCL::ULong1.new((2**62) + 1),
              OpenCL::Float1.new(2.25), OpenCL::Int2.new(6, -7))
host = FFI::MemoryPointer.new(:int64, 10)
queue.enqueue_read_buffer(wide, host, blocking: true)
same "scalars", host.read_array_of_int64(10), [-100, 200, -30_000, 60_000, -2**31, (2**32) - 1, -2**62, (2**62) + 1, 9, -42]

puts "ok"
