# frozen_string_literal: true

module OpenCL
  # Lets the process end with commands in flight.
  #
  # The work is done in finalizers, because they run after every `at_exit` block and before Ruby frees the arrays.
  module Exit
    # Milliseconds to wait for commands; less for those that may be waiting for a program that has ended.
    GRACE = 1000
    GATED_GRACE = 200
    # A command may hold only a view or a slice of one of these.
    ARRAYS = %w[NArray Numo::NArray IO::Buffer FFI::Buffer].freeze

    class << self
      def install
        at_end do
          idle = Native.quiesce(Native.needs_caller? ? GATED_GRACE : GRACE)
          @when_idle&.call if idle
          # One defined now runs after all the program's own, which may still use OpenCL.
          at_end { finish(!(idle && Native.quiesce(GATED_GRACE))) }
        end
      end

      # Calls the block when the process ends, if all commands end in time.
      def when_idle(&block) = @when_idle = block

      private

      def at_end(&block) = ObjectSpace.define_finalizer(@anchor = Object.new, block)

      def finish(busy)
        Native.shut_down(busy)
        return unless busy

        Native.abandon(ARRAYS.filter_map { HostObjects.loaded(_1) }.flat_map { ObjectSpace.each_object(_1).to_a })
      end
    end
  end
  private_constant :Exit
end
