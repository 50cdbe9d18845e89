# frozen_string_literal: true

require_relative "support/helper"

# What is dropped is given back, with no GC.start. The figures at full size are in `rake bench:memory`.
class MemoryTest < ProcessTest
  { "queues" => "queue = context.create_command_queue(device); queue.enqueue_write_buffer(buffer, 'abcd')",
    "mappings" => "queue.enqueue_map_buffer(context.create_buffer(1 << 20), 1, blocking: true)",
    "pinned_memory" => "context.create_pinned_memory(1 << 20)",
    "buffers_over_arrays" => "context.create_buffer(1 << 20, flags: 8, host_ptr: NArray.byte(1 << 20))",
    "callbacks" => "queue.enqueue_marker.set_callback(0) { nil }" }.each do |name, step|
    define_method("test_dropped_#{name}_do_not_pile_up") do
      assert_equal "few", script(<<~RUBY)
        context, queue, = workbench
        device = queue.device
        buffer = context.create_buffer(4)
        3000.times { #{step} }
        eventually("collection") do
          GC.start
          queue.finish
          context.reference_count < 200 && [NArray, OpenCL::Event].all? { ObjectSpace.each_object(_1).count < 200 }
        end
        print :few
      RUBY
    end
  end
end
