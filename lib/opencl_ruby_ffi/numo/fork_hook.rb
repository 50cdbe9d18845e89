# frozen_string_literal: true

module OpenCL
  module StandIn
    # A Numo program expects a forked child to have its arrays, and the child cannot reach the parent's device.
    module ForkHook
      NATIVE = Arrays.const_get(:Native)

      class << self
        def fetch_arrays
          return unless ObjectSpace.each_object(Arrays::NArray).any? { !NATIVE.on_host?(_1) }

          # Most are intermediate results that nothing refers to, which must not be computed.
          GC.start
          ObjectSpace.each_object(Arrays::NArray).to_a.each { fetch(_1) }
        end

        private

        def fetch(array)
          NATIVE.keep_on_host(array) unless NATIVE.on_host?(array)
        rescue OpenCL::Error, NoMemoryError
          # The child may not need this one, and is told if it does.
          nil
        end
      end

      # Ruby calls this for every kind of fork.
      def _fork
        ForkHook.fetch_arrays
        super
      end
    end
    Process.singleton_class.prepend(ForkHook)
  end
end
