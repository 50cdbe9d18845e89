# frozen_string_literal: true

require "English"

module OpenCL
  module Arrays
    # Which queue the arrays use.
    module Queues
      # The fiber-local variable that `Arrays.on` sets. The extension reads it too.
      CURRENT = :opencl_arrays_queue

      @of_devices = {}

      class << self
        def default = @default || automatic

        def default=(queue)
          Native.choose_default(queue)
          @default = queue
        end

        def automatic = @automatic ||= of_device(OpenCL.default_device)

        # Whether the current queue may have work. Asking starts no driver.
        def started? = (Thread.current[CURRENT] || @default || @of_devices.any?) && Native.driver_usable?

        # A device that was asked for by name counts, so that a wrong name raises.
        def device?
          !ENV.fetch("OPENCL_DEVICE", "").strip.empty? || !OpenCL.default_device.nil?
        rescue Error::PLATFORM_NOT_FOUND_KHR, Error::DEVICE_NOT_FOUND
          false
        end

        def from(target)
          return of_device(target) if target.is_a?(Device)
          raise TypeError, "expected a Device or a CommandQueue, got #{target.class}" unless target.is_a?(CommandQueue)
          return target unless target.properties.to_i.anybits?(QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)

          raise ArgumentError, "arrays need an in-order queue, and this one runs its commands out of order"
        end

        def using(queue)
          Native.note_choice
          before = Thread.current[CURRENT]
          begin
            Thread.current[CURRENT] = queue
            yield
          ensure
            Thread.current[CURRENT] = before
          end
        end

        # Arrays that the block makes are in the same context as this one.
        def beside(array, &block)
          queue = Native.foreign_queue(array)
          queue ? using(queue, &block) : yield
        end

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

    # Saves, when the process ends, the programs whose binaries take the driver long to give.
    module Saving
      MAX_SECONDS = 10

      # A process that is told to end does so at once.
      at_exit { @signalled = $ERROR_INFO.is_a?(SignalException) }
      # PoCL 3.1 aborts if it is asked for the binary of a kernel that is running.
      Exit.when_idle { Native.save_programs(MAX_SECONDS) unless @signalled }
    end
    private_constant :Saving

    # What the extension asks, once.
    module Native
      def self.automatic_queue = Queues.automatic
      def self.device? = Queues.device?
      private_class_method :automatic_queue, :device?
    end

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

      # @return [Device] that of {queue}
      def device = queue.device

      # Uses another device or queue in the block, for the current fiber.
      # @param target [Device, CommandQueue] a device gets the same context and queue each time
      # @return [Object] the block's value
      def on(target, &block)
        raise ArgumentError, "a block is needed" unless block

        Queues.using(Queues.from(target), &block)
      end

      # Waits for the work that has been started on {queue}.
      # @return [nil]
      # @raise [Error] if a command on arrays has failed there since the last call
      def finish
        Native.finish if Queues.started?
        nil
      end
    end
  end
end
