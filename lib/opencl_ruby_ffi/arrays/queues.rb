# frozen_string_literal: true

module OpenCL
  module Arrays
    # Which queue the arrays use.
    module Queues
      # The fiber-local variable that `Arrays.on` sets.
      CURRENT = :opencl_arrays_queue

      @of_devices = {}

      class << self
        attr_writer :default

        def default = @default ||= of_device(OpenCL.default_device)

        def from(target)
          return of_device(target) if target.is_a?(Device)
          raise TypeError, "expected a Device or a CommandQueue, got #{target.class}" unless target.is_a?(CommandQueue)
          return target unless target.properties.to_i.anybits?(QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)

          raise ArgumentError, "arrays need an in-order queue, and this one runs its commands out of order"
        end

        def using(queue)
          before = Thread.current[CURRENT]
          begin
            Thread.current[CURRENT] = queue
            yield
          ensure
            Thread.current[CURRENT] = before
          end
        end

        # Arrays that the block makes are in the same context as this one.
        def beside(array, &) = using(Native.queue_of(array), &)

        private

        # Of threads that come here at once, all get the queue of the first. A Mutex would fail in a signal handler.
        def of_device(device)
          key = device.to_ptr.address
          @of_devices.fetch(key) do
            queue = Native.own_queue(OpenCL.create_context(device), device)
            @of_devices.merge!(key => queue) { |_, first, _| first }.fetch(key)
          end
        end
      end
    end
    private_constant :Queues

    class << self
      # @return [CommandQueue] the queue of the innermost {on}, or else the default: at first, one on
      #   {OpenCL.default_device}
      def queue = Thread.current[Queues::CURRENT] || Queues.default

      # Sets the default for every thread. Arrays that exist stay in their context.
      # @param target [Device, CommandQueue] a queue must be in order
      def queue=(target)
        Queues.default = Queues.from(target)
      end

      # @return [Context] that of {queue}, on which to build programs that take arrays
      def context = queue.context

      # Uses another device or queue in the block, for the current fiber.
      # @param target [Device, CommandQueue] a device gets the same context and queue each time
      # @return [Object] the block's value
      def on(target, &block)
        raise ArgumentError, "a block is needed" unless block

        Queues.using(Queues.from(target), &block)
      end

      # Waits for the work that has been started on {queue}.
      # @return [nil]
      def finish
        queue.finish
        nil
      end
    end
  end
end
