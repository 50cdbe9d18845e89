# frozen_string_literal: true

# Timeout interrupts a finish that cannot end yet, and the pending work still completes afterwards.
require_relative "../../support/case"
require "timeout"

context, queue = open_device
gate, source, result = gated_read(context, queue)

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
