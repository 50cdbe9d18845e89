# frozen_string_literal: true

require_relative "internal/handle"

module OpenCL
  class CommandQueue
    # Records launches, copies and fills, to be replayed on this queue with one call (`cl_khr_command_buffer`).
    # @yield [commands] a {CommandBuffer}, to use in place of the queue
    # @return [CommandBuffer]
    # @raise [Error::INVALID_OPERATION] if the device lacks the extension, or has an unknown revision of it
    def record
      raise ArgumentError, "a block is needed" unless block_given?

      commands = Native.start_recording(self)
      yield commands
      commands.tap { Native.finalize(_1) }
    end
  end

  # Commands that {CommandQueue#record} has recorded. They run in order, with the arguments they were recorded with.
  #
  # While it records, it stands for the queue in `program.kernel_name(commands, ...)` and {Kernel#enqueue_with_args}.
  #
  # @!method enqueue_ndrange_kernel(kernel, global_work_size, options = {})
  #   Takes the options of {CommandQueue#enqueue_ndrange_kernel}, but no events.
  #   @return [self]
  # @!method enqueue_copy_buffer(src_buffer, dst_buffer, options = {})
  #   Takes the options of {CommandQueue#enqueue_copy_buffer}, but no events.
  #   @return [self]
  # @!method enqueue_fill_buffer(buffer, pattern, options = {})
  #   Takes the options of {CommandQueue#enqueue_fill_buffer}, but no events.
  #   @return [self]
  # @!method replay(options = {})
  #   Enqueues all the commands. On a device that allows one replay at a time, this first waits for the last one.
  #   @option options [Array<Event>] :event_wait_list
  #   @return [Event]
  class CommandBuffer < Handle; end
end
