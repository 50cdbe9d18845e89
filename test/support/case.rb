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
rescue StandardError => e
  abort "#{what}: #{e.message}" if e.message.start_with?("a bug in opencl_ruby_ffi")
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

# A context and a queue on the first device.
def open_device
  device = OpenCL.platforms.first.devices.first
  context = OpenCL.create_context(device)
  [context, context.create_command_queue(device)]
end

# A read of known data that waits for a gate. Gives the gate, the data, and the array that it is read into.
def gated_read(context, queue)
  source = NArray.int(64).indgen!
  buffer = context.create_buffer(256, flags: OpenCL::Mem::COPY_HOST_PTR, host_ptr: source)
  result = NArray.int(64)
  gate = context.create_user_event
  queue.enqueue_read_buffer(buffer, result, event_wait_list: [gate])
  [gate, source, result]
end

# A context, a queue, and a program whose kernel `spin(buffer, rounds)` takes as long as is wanted.
def workbench
  context, queue = open_device
  program = context.create_program_with_source(<<~CL).build
    kernel void spin(global uint *v, ulong rounds) {
      uint x = v[0];
      for (ulong i = 0; i < rounds; i++) x = x * x + i;
      v[0] = x;
    }
  CL
  [context, queue, program]
end
