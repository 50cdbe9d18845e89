# frozen_string_literal: true

# Launches and transfers with nil, negative, too short or wrong-typed arguments are refused, and the queue still works.
require_relative "../../support/case"

context, queue = open_device
program = context.create_program_with_source("kernel void mark(global int *out) { out[get_global_id(0)] = 1; }").build
buffer = context.create_buffer(64)
host = NArray.int(16)

must_refuse("negative global size") do
  program.mark(queue, [-1], buffer)
  queue.finish
end
must_refuse("local size too short") { program.mark(queue, [4, 4], buffer, local_work_size: [2]) }
must_refuse("host array as a kernel buffer") { program.mark(queue, [16], host) }
must_refuse("nil buffer") { queue.enqueue_read_buffer(nil, host) }
must_refuse("nil host memory") { queue.enqueue_read_buffer(buffer, nil) }
must_refuse("negative offset") { queue.enqueue_read_buffer(buffer, host, offset: -4, size: 4) }
must_refuse("buffer size beyond 64 bits") { context.create_buffer((2**64) + 64) }
must_refuse("context as a queue") { OpenCL.finish(context) }

# Entries beyond the global size's dimensions have always been ignored, and programs pass them.
program.mark(queue, [16], buffer, local_work_size: [4, 1, 1])

must_still_work(queue)
puts "ok"
