# frozen_string_literal: true

module OpenCL
  module Arrays
    class NArray
      # The value below which a share of the elements lie, interpolated between the two nearest.
      # @example
      #   low, middle, high = times.percentile([5, 50, 95]).to_a
      # @param percent [Numeric, Array<Numeric>, NArray] from 0 to 100; several give the result a first axis
      # @param axis [Integer, nil] by default, all elements are one list
      # @param nan [Boolean] whether the result is NaN if an element is; by default NaN is left out, as by `median`
      # @return [Numeric, NArray]
      def percentile(percent, axis: nil, nan: false)
        raise TypeError, "#{self.class} has no order, and so no percentiles" unless respond_to?(:sort)

        rows = axis ? Selection.axis_last(self, Axes.check(axis, ndim, DimensionError)) : Axes.at_least(flatten, 1)
        Percentiles.new(rows.sort(axis: -1), nan).at(percent)
      end
    end
  end
end
