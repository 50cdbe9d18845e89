# frozen_string_literal: true

# While finish waits, other Ruby threads run, so one of them can complete the user event it depends on.
require_relative "../../support/case"

device = OpenCL.platforms.first.devices.first
context = OpenCL.create_context(device)
queue = context.create_command_queue(device)
source = NArray.int(64).indgen!
buffer = context.create_buffer(256, flags: OpenCL::Mem::COPY_HOST_PTR, host_ptr: source)
result = NArray.int(64)
gate = context.create_user_event
queue.enqueue_read_buffer(buffer, result, event_wait_list: [gate])

opener = Thread.new do
  sleep 0.3
  gate.set_status(OpenCL::COMPLETE)
end
queue.finish
abort "finish returned before the read" unless result == source
opener.join
puts "ok"
