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

        def fill(array, normal, *parameters)
          return array if array.empty?

          call = (@calls += 1)
          values = Queues.beside(array) { Native.random(array.class, array.shape, normal, *parameters, [@seed, call]) }
          array.store(values)
        end
      end

      restart(0)
    end
    private_constant :Generator
  end
end
