# frozen_string_literal: true

# While finish waits, other Ruby threads run, so one of them can complete the user event it depends on.
require_relative "../../support/case"

context, queue = open_device
gate, source, result = gated_read(context, queue)

opener = Thread.new do
  sleep 0.3
  gate.set_status(OpenCL::COMPLETE)
end
queue.finish
abort "finish returned before the read" unless result == source
opener.join
puts "ok"
