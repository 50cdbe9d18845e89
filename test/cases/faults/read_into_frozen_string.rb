# frozen_string_literal: true

# A read into a frozen String is refused and leaves it unchanged; a write from one is allowed.
require_relative "../../support/case"

context, queue = open_device
buffer = context.create_buffer(256)
queue.enqueue_write_buffer(buffer, ("b" * 256).freeze, blocking: true)
target = ("a" * 256).freeze

must_refuse("non-blocking read") { queue.enqueue_read_buffer(buffer, target) }
must_refuse("blocking read") { queue.enqueue_read_buffer(buffer, target, blocking: true) }
queue.finish
abort "the frozen String changed" unless target.bytes.all?(97)

must_still_work(queue)
puts "ok"
