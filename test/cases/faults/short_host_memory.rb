# frozen_string_literal: true

# A :size longer than the host array is refused; with no :size, the transfer stops at the host array's end.
require_relative "../../support/case"

context, queue = open_device
buffer = context.create_buffer(8 << 20)
small = NArray.int(16).indgen!

must_refuse("read one byte too long") { queue.enqueue_read_buffer(buffer, small, size: 65, blocking: true) }
must_refuse("write one byte too long") { queue.enqueue_write_buffer(buffer, small, size: 65, blocking: true) }

queue.enqueue_write_buffer(buffer, small, blocking: true)
guarded = FFI::MemoryPointer.new(:int32, 17).put_int32(64, -1)
queue.enqueue_read_buffer(buffer, guarded.slice(0, 64), blocking: true)
abort "the default size is not what fits" unless guarded.read_array_of_int32(17) == [*0...16, -1]

must_still_work(queue)
puts "ok"
