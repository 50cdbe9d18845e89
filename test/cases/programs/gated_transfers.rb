# frozen_string_literal: true

# Holds work behind a user event, orders it with markers and barriers, and checks callbacks and timings.
require_relative "../../support/case"

device = OpenCL.platforms.first.devices.first
context = OpenCL.create_context(device)
uploads = context.create_command_queue(device, properties: [OpenCL::CommandQueue::PROFILING_ENABLE])
copies = context.create_command_queue(device, properties: [OpenCL::CommandQueue::PROFILING_ENABLE,
                                                           OpenCL::CommandQueue::OUT_OF_ORDER_EXEC_MODE_ENABLE])
same "queue properties", copies.properties.names.sort, %w[OUT_OF_ORDER_EXEC_MODE_ENABLE PROFILING_ENABLE]

data = NArray.int(256).indgen!(5)
back = NArray.int(256)
first, second = Array.new(2) { context.create_buffer(1024) }

gate = context.create_user_event
same "user event", [gate.command_type.name, gate.command_execution_status.name, gate.command_queue], ["USER", "SUBMITTED", nil]
written = uploads.enqueue_write_buffer(first, data, event_wait_list: [gate])
marker = uploads.enqueue_marker([written])
copied = copies.enqueue_copy_buffer(first, second, event_wait_list: marker)
barrier = copies.enqueue_barrier([copied])
read = copies.enqueue_read_buffer(second, back)
[uploads, copies].each(&:flush)

calls = []
on_read = proc { |event, status, _| calls << [event.command_type.name, status] }
read.set_event_callback(OpenCL::COMPLETE, &on_read)
sleep 0.05
check "nothing ran early", written.command_execution_status.to_i > OpenCL::RUNNING && calls.empty? && back.max.zero?

gate.set_user_event_status(OpenCL::COMPLETE)
eventually("callback") { !calls.empty? }
same "callback arguments", calls, [["READ_BUFFER", OpenCL::COMPLETE]]
events = [written, marker, copied, barrier, read]
OpenCL.wait_for_events(events)
same "data", back.to_a, data.to_a
same "kinds", events.map { |e| e.command_type.to_s }, %w[WRITE_BUFFER MARKER COPY_BUFFER BARRIER READ_BUFFER]
check "all complete", (events.all? { |e| e.command_execution_status == OpenCL::COMPLETE })
same "event knows its queue", read.command_queue.to_ptr.address, copies.to_ptr.address

stamps = %w[queued submit start end].map { |step| copied.send("profiling_command_#{step}") }
check "timestamps are integers", stamps.all?(Integer)
same "timestamps are ordered", stamps, stamps.sort
check "the copy followed the write", stamps[2] >= written.profiling_command_end
check "finish returns the queue", copies.finish.equal?(copies)

puts "ok"
