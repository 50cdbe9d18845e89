# frozen_string_literal: true

# What the scripts in test/cases share. Each runs in a process of its own, and passes by ending with "ok".
require "opencl_ruby_ffi"
require "narray_ffi"

def same(what, got, want)
  raise "#{what}: got #{got.inspect}, wanted #{want.inspect}" unless got == want
end

def check(what, condition) = condition || raise("#{what}: does not hold")

# Runs the block on a stack of its own, so that no stale reference outlives it.
def apart(&) = Thread.new(&).value

def eventually(what)
  check(what, (1..2000).any? { yield || (sleep(0.005) && false) })
end

def must_refuse(what)
  yield
rescue NameError => e
  abort "#{what}: #{e.class} is an accident, not a refusal"
rescue StandardError
  nil
else
  abort "#{what}: accepted"
end

def must_still_work(queue)
  sent = NArray.int(64).indgen!
  back = NArray.int(64)
  probe = queue.context.create_buffer(256)
  queue.enqueue_write_buffer(probe, sent, blocking: true)
  queue.enqueue_read_buffer(probe, back, blocking: true)
  same "a round trip through the queue", back, sent
end

# A context, a queue, and a program whose kernel `spin(buffer, rounds)` takes as long as is wanted.
def workbench
  device = OpenCL.platforms.first.devices.first
  context = OpenCL.create_context(device)
  program = context.create_program_with_source(<<~CL).build
    kernel void spin(global uint *v, ulong rounds) {
      uint x = v[0];
      for (ulong i = 0; i < rounds; i++) x = x * x + i;
      v[0] = x;
    }
  CL
  [context, context.create_command_queue(device), program]
end
