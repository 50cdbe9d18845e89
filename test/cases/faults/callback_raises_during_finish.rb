# frozen_string_literal: true

# Callbacks that fall due during finish, one of them raising, neither deadlock it nor stop later callbacks.
require_relative "../../support/case"

context, queue = open_device
program = context.create_program_with_source(<<~CL).build
  kernel void spin(global uint *out) {
    uint x = out[0];
    for (uint i = 0; i < 50000000; i++) x = x * x + i;
    out[0] = x;
  }
CL
buffer = context.create_buffer(4)
calls = Queue.new
trouble = Class.new(StandardError)
callbacks = [proc {
  calls << :first
  raise trouble
}, proc { calls << :second }]

gate = context.create_user_event
events = callbacks.map do |callback|
  event = program.spin(queue, [1], buffer, event_wait_list: [gate])
  event.set_event_callback(OpenCL::COMPLETE, &callback)
  event
end
gate.set_status(OpenCL::COMPLETE)

# The exception may be reported on stderr or raised in the waiting thread.
begin
  queue.finish
  eventually("not every callback ran") { calls.size == 2 }
rescue trouble
  retry
end
events.clear

must_still_work(queue)
puts "ok"
