# frozen_string_literal: true

# A USE_HOST_PTR buffer keeps its host array alive.
require_relative "../../support/case"

context, queue = open_device
count = 1 << 20
buffer = apart do
  context.create_buffer(count * 4, flags: OpenCL::Mem::USE_HOST_PTR, host_ptr: NArray.int(count).fill!(11))
end
3.times { GC.start }
litter = Array.new(8) { NArray.int(count).fill!(-1) }

result = NArray.int(count)
queue.enqueue_read_buffer(buffer, result, blocking: true)
abort "wrong data: #{result.min}..#{result.max}" unless result.min == 11 && result.max == 11
litter.clear
puts "ok"
