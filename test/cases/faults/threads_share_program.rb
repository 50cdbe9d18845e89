# frozen_string_literal: true

# Threads calling the same kernel by name on one program never see each other's arguments.
require_relative "../../support/case"

device = OpenCL.platforms.first.devices.first
context = OpenCL.create_context(device)
program = context.create_program_with_source(<<~CL).build
  kernel void put(global int *out, int at, int value) { out[at] = value; }
CL
rounds = 3000

threads = Array.new(4) do |t|
  Thread.new do
    queue = context.create_command_queue(device)
    result = NArray.int(rounds)
    buffer = context.create_buffer(rounds * 4, flags: OpenCL::Mem::COPY_HOST_PTR, host_ptr: result)
    rounds.times do |i|
      program.put(queue, [1], buffer, OpenCL::Int1.new(i), OpenCL::Int1.new((t * rounds) + i + 1))
      queue.finish if (i % 50).zero?
    end
    queue.enqueue_read_buffer(buffer, result, blocking: true)
    result == NArray.int(rounds).indgen!((t * rounds) + 1)
  end
end
abort "wrong data" unless threads.map(&:value).all?
puts "ok"
