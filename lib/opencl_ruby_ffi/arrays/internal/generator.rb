# frozen_string_literal: true

module OpenCL
  module Arrays
    # The state of the generator. A number depends on the seed, on the calls since it was set, and on its position.
    module Generator
      class << self
        def restart(seed)
          @seed = seed % (2**64)
          @calls = 0
        end

        # @param distribution [Symbol] :uniform or :normal
        # @param parameters [Array<Array>] the two bounds, or the mean and the deviation, for each part of an element
        def fill(array, distribution, *parameters)
          return array if array.empty?

          parts = parameters.map do |first, second|
            stream = [@seed, @calls += 1]
            type = Types[array].real
            Queues.beside(array) { Native.public_send(distribution, type, array.shape, first, second, stream) }
          end
          array.store(parts.one? ? parts.first : Native.apply(:complex, *parts))
        end
      end

      restart(0)
    end
    private_constant :Generator
  end
end
