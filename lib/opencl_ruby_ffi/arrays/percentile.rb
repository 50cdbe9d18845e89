# frozen_string_literal: true

module OpenCL
  module Arrays
    class NArray
      # The value below which a share of the elements lie, interpolated between the two nearest.
      # @param percent [Numeric] from 0 to 100
      # @param axis [Integer, nil] by default, all elements are one list
      # @return [Numeric, NArray]
      def percentile(percent, axis: nil)
        raise ArgumentError, "the percentile #{percent.inspect} is not from 0 to 100" unless (0..100).cover?(percent)
        return flatten.percentile(percent, axis: 0) unless axis

        sorted = view.sort(axis:)
        axis = Axes.check(axis, ndim)
        place, share = (percent / 100.0 * (shape[axis] - 1)).divmod(1)
        below = Axes.take(sorted, axis, place)
        return below if place == shape[axis] - 1

        below = fractional(below)
        below + (share * (Axes.take(sorted, axis, place + 1) - below))
      end
    end
  end
end
