# frozen_string_literal: true

module OpenCL
  module Arrays
    class NArray
      # @return [NArray] radians in degrees
      def rad2deg = scaled(180 / Math::PI)

      # @return [NArray] degrees in radians
      def deg2rad = scaled(Math::PI / 180)

      private

      def scaled(factor) = is_a?(Bit) ? Native.apply(:*, self, factor) : self * factor
    end

    module RealType
      # The larger of each pair, in this type.
      # @param nan [Boolean] whether NaN wins; by default the number does
      # @return [NArray]
      def maximum(one, other, nan: false) = extreme(nan ? :maximum_nan : :maximum, one, other)

      # The smaller of each pair, in this type.
      # @param (see #maximum)
      # @return [NArray]
      def minimum(one, other, nan: false) = extreme(nan ? :minimum_nan : :minimum, one, other)

      private

      def extreme(name, *pair) = Native.apply(name, *Operands.together(self, pair))
    end

    module Numbers
      # The polynomial `a0 + a1 * x + a2 * x**2 ...` of each element.
      # @param coefficients [Array<Numeric, NArray>] from `a0` up
      # @return [NArray, Numeric]
      def poly(*coefficients)
        *lower, highest = coefficients.map { Operands.like(self, _1) }
        raise ArgumentError, "a polynomial needs a coefficient" unless highest

        sum = Native.apply(:*, blank(shape).fill(1), highest)
        lower.reverse_each { sum = Native.apply(:+, Native.apply(:*, sum, self), _1) }
        sum.extract
      end
    end

    module Reals
      # @return [Array(NArray, NArray)] the results of `/` and `%`
      def divmod(other)
        divisor = Operands.for(self, other)
        Arrays.evaluate(Native.apply(:/, self, divisor), Native.apply(:%, self, divisor))
      end

      # Limits each element. A bound may be an array, or nil for none.
      # @return [NArray]
      # @raise [NArray::OperationError] if `min` is above `max`
      def clip(min, max)
        low, high = clip_bounds(min, max)
        values = self
        values = Native.apply(:select, Native.apply(:lt, values, low), low, values) if low
        values = Native.apply(:select, Native.apply(:gt, values, high), high, values) if high
        Operands.result_for(self, values)
      end

      private

      def clip_bounds(*given)
        raise ArgumentError, "give a lower bound, an upper bound or both" if given.none?

        bounds = given.map { Operands.like(self, _1) if _1 }
        # Two numbers are compared without a wait for the device.
        crossed = given.all?(Numeric) ? given.first.real > given.last.real : bounds.all? && bounds.inject(:gt).any?
        crossed ? raise(NArray::OperationError, "the lower bound is above the upper") : bounds
      end
    end

    module Floats
      # @return [Array(NArray, NArray)] the fractions and the whole parts
      def modf = Arrays.evaluate(Native.apply(:fraction, self), Native.apply(:trunc, self))
    end
  end
end
