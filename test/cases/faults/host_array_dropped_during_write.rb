# frozen_string_literal: true

# A non-blocking write delivers its data even if the caller drops the array and the event.
require_relative "../../support/case"

context, queue = open_device
count = 1 << 20
buffer = context.create_buffer(count * 4)
gate = context.create_user_event

apart do
  queue.enqueue_write_buffer(buffer, NArray.int(count).fill!(7), event_wait_list: [gate])
  nil
end
3.times { GC.start }
litter = Array.new(8) { NArray.int(count).fill!(-1) }
gate.set_status(OpenCL::COMPLETE)

result = NArray.int(count)
queue.enqueue_read_buffer(buffer, result, blocking: true)
abort "wrong data: #{result.min}..#{result.max}" unless result.min == 7 && result.max == 7
litter.clear
puts "ok"
