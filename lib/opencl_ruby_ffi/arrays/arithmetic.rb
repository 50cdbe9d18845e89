# frozen_string_literal: true

module OpenCL
  module Arrays
    class NArray
      # @return [NArray] radians in degrees
      def rad2deg = self * (180 / Math::PI)

      # @return [NArray] degrees in radians
      def deg2rad = self * (Math::PI / 180)
    end

    module NumberType
      # The larger of each pair, in this type.
      # @param nan [Boolean] whether NaN wins; by default the number does
      # @return [NArray]
      def maximum(one, other, nan: false) = extreme(nan ? :maximum_nan : :maximum, one, other)

      # The smaller of each pair, in this type.
      # @param (see #maximum)
      # @return [NArray]
      def minimum(one, other, nan: false) = extreme(nan ? :minimum_nan : :minimum, one, other)

      private

      def extreme(name, *pair) = Native.apply(name, *Operands.together(self, pair).map { Operands.read_only(_1) })
    end

    module Numbers
      # @return [Array(NArray, NArray)] the results of `/` and `%`
      def divmod(other)
        dividend, divisor = [self, Operands.for(self, other)].map { Operands.read_only(_1) }
        [dividend / divisor, dividend % divisor]
      end

      # Limits each element. A bound may be an array, or nil for none.
      # @return [NArray]
      # @raise [NArray::OperationError] if `min` is above `max`
      def clip(min, max)
        low, high = clip_bounds(min, max)
        values = Operands.read_only(self)
        values = Native.apply(:select, values.lt(low), low, values) if low
        values = Native.apply(:select, values.gt(high), high, values) if high
        Operands.result_for(self, values)
      end

      # The polynomial `a0 + a1 * x + a2 * x**2 ...` of each element.
      # @param coefficients [Array<Numeric, NArray>] from `a0` up
      # @return [NArray, Numeric]
      def poly(*coefficients)
        *lower, highest = coefficients.map { Operands.read_only(Operands.like(self, _1)) }
        raise ArgumentError, "a polynomial needs a coefficient" unless highest

        values = Operands.read_only(self)
        lower.reverse.inject(new_ones * highest) { |sum, coefficient| (sum * values) + coefficient }.extract
      end

      private

      def clip_bounds(*given)
        raise ArgumentError, "give a lower bound, an upper bound or both" if given.none?

        bounds = given.map { Operands.read_only(Operands.like(self, _1)) if _1 }
        # Two numbers are compared without a wait for the device.
        crossed = given.all?(Numeric) ? given.inject(:>) : bounds.all? && bounds.inject(:gt).any?
        crossed ? raise(NArray::OperationError, "the lower bound is above the upper") : bounds
      end
    end

    module Integers
      # @return [Bit] the same as `eq`, since integers are exact
      def nearly_eq(other) = eq(other)
      alias close_to nearly_eq
    end

    module Floats
      # @return [Array(NArray, NArray)] the fractions and the whole parts
      def modf = Operands.read_only(self).then { [Native.apply(:fraction, _1), _1.trunc] }
    end
  end
end
