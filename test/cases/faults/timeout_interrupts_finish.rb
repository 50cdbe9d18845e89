# frozen_string_literal: true

# Timeout interrupts a finish that cannot end yet, and the pending work still completes afterwards.
require_relative "../../support/case"
require "timeout"

device = OpenCL.platforms.first.devices.first
context = OpenCL.create_context(device)
queue = context.create_command_queue(device)
source = NArray.int(64).indgen!
buffer = context.create_buffer(256, flags: OpenCL::Mem::COPY_HOST_PTR, host_ptr: source)
result = NArray.int(64)
gate = context.create_user_event
queue.enqueue_read_buffer(buffer, result, event_wait_list: [gate])

started = Process.clock_gettime(Process::CLOCK_MONOTONIC)
begin
  Timeout.timeout(0.3) { queue.finish }
  abort "finish returned with work pending"
rescue Timeout::Error
  waited = Process.clock_gettime(Process::CLOCK_MONOTONIC) - started
  abort "interrupted only after #{waited.round(1)} s" if waited > 2
end

gate.set_status(OpenCL::COMPLETE)
queue.finish
abort "wrong data" unless result == source
puts "ok"
