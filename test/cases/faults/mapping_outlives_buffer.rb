# frozen_string_literal: true

# A pointer that is still mapped stays valid after the caller drops the buffer, queue and context.
require_relative "../../support/case"

count = 1 << 20
mapped = apart do
  context, queue = open_device
  buffer = context.create_buffer(count * 4, flags: OpenCL::Mem::COPY_HOST_PTR, host_ptr: NArray.int(count).fill!(5))
  queue.enqueue_map_buffer(buffer, OpenCL::MapFlags::READ, blocking: true)[1]
end
3.times { GC.start }
litter = Array.new(8) { NArray.int(count).fill!(-1) }

abort "wrong data" unless mapped.read_array_of_int32(count).all?(5)
litter.clear
puts "ok"
