# frozen_string_literal: true

module OpenCL
  module Arrays
    class NArray
      # Seeds `rand` and `rand_norm`, for every thread. A program starts with seed 0.
      # @return [nil]
      def self.srand(seed = ::Random.new_seed % (2**64))
        Generator.restart(Elements.integer(seed, 65))
        nil
      end
    end

    module Integers
      # Fills with random integers from `low` up to, but not including, `high`. Given one number, they start at 0.
      # @return [self]
      def rand(low, high = nil)
        low, high = (high ? [low, high] : [0, low]).map { Elements.integer(_1, 66) }
        raise ArgumentError, "high (#{high}) must be above low (#{low})" unless high > low

        held = self.class::MIN..self.class::MAX
        raise RangeError, "#{self.class} cannot hold #{low}...#{high}" unless held.cover?(low...high)

        # The extension takes the bound after the highest value wrapped around.
        Generator.fill(self, :uniform, [low, held.cover?(high) ? high : held.begin])
      end
    end

    module Floats
      # Fills with uniform random numbers from `low` up to `high`. Given one number, they start at 0; given none, they
      # also end at 1.
      # @return [self]
      def rand(low = nil, high = nil)
        Generator.fill(self, :uniform, (high ? [low, high] : [0, low || 1]).map { Elements.real(_1) })
      end

      # Fills with normally distributed random numbers.
      # @return [self]
      def rand_norm(mean = 0, deviation = 1)
        Generator.fill(self, :normal, [Elements.real(mean), Elements.real(deviation)])
      end
    end

    module Complexes
      # Fills each part with uniform random numbers, from that part of `low` up to that of `high`. Given one number,
      # they start at 0; given none, they also end at 1.
      # @return [self]
      def rand(low = nil, high = nil)
        bounds = (high ? [low, high] : [0, low || (1 + 1i)]).map { Elements.complex(_1) }
        Generator.fill(self, :uniform, bounds.map(&:real), bounds.map(&:imag))
      end

      # Fills each part with normally distributed random numbers, around that part of `mean`.
      # @param deviation [Numeric] a real number, for both parts
      # @return [self]
      def rand_norm(mean = 0, deviation = 1)
        deviation = Elements.real(deviation)
        Generator.fill(self, :normal, *Elements.complex(mean).rect.map { [_1, deviation] })
      end
    end
  end
end
