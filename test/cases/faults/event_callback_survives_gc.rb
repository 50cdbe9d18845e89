# frozen_string_literal: true

# An event callback runs exactly once even if its block and event are unreferenced across GC and compaction.
require_relative "../../support/case"

context, queue = open_device
buffer = context.create_buffer(64)
host = NArray.int(16)
gate = context.create_user_event
calls = Queue.new

apart do
  20.times do |i|
    event = queue.enqueue_write_buffer(buffer, host, event_wait_list: [gate])
    event.set_event_callback(OpenCL::COMPLETE) { |_event, status, _data| calls << [i, status.to_i] }
  end
  nil
end
3.times { GC.start }
GC.compact
gate.set_status(OpenCL::COMPLETE)

eventually("not every callback ran") { calls.size >= 20 }
queue.finish
seen = Array.new(calls.size) { calls.pop }.sort
abort "wrong calls: #{seen}" unless seen == Array.new(20) { |i| [i, OpenCL::COMPLETE] }
puts "ok"
