# frozen_string_literal: true

# dup of a handle is either refused or gives a working handle, and collecting the copies leaves the original intact.
require_relative "../../support/case"

context, queue = open_device
source = NArray.int(64).indgen!
buffer = context.create_buffer(256, flags: OpenCL::Mem::COPY_HOST_PTR, host_ptr: source)

apart do
  { buffer => :size, queue => :finish, context => :num_devices }.each do |handle, use|
    8.times do
      copy = begin
        handle.dup
      rescue NameError
        raise
      rescue StandardError
        next
      end
      copy.public_send(use)
    end
  end
  nil
end
3.times { GC.start }

result = NArray.int(64)
queue.enqueue_read_buffer(buffer, result, blocking: true)
abort "wrong data" unless result == source
puts "ok"
