# frozen_string_literal: true

# The driver's INVALID_OPERATION for a read comes with advice about memory flags. The one after a fork must not.
require_relative "../../support/case"

context, queue = open_device
buffer = context.create_buffer(4)
queue.enqueue_read_buffer(buffer, "\0".b * 4, blocking: true)

message = IO.popen("-") do |child|
  next child.read if child

  queue.enqueue_read_buffer(buffer, "\0".b * 4)
rescue OpenCL::Error::INVALID_OPERATION => e
  print e.message
  $stdout.flush
end
check message, message.end_with?("forked; fork first, or start a new process")
puts "ok"
