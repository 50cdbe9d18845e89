# frozen_string_literal: true

module OpenCL
  module Arrays
    module Reals
      # The distinct elements, in ascending order. All NaN count as one, the last.
      # @example
      #   classes, labels, counts = names.unique(return_inverse: true, return_counts: true)
      # @param axis [Integer, nil] to find the distinct slices across that axis, such as rows for 0
      # @param return_index [Boolean] whether to give the position at which each first occurs
      # @param return_inverse [Boolean] whether to give, for each element or slice, its position in the result
      # @param return_counts [Boolean] whether to give how often each occurs
      # @return [NArray, Array<NArray>] the elements, followed by what was asked for, in this order
      def unique(axis: nil, return_index: false, return_inverse: false, return_counts: false)
        runs = SortedRuns.new(self, axis && Axes.check(axis, ndim, NArray::DimensionError))
        extras = [(runs.first_places if return_index), (runs.inverse if return_inverse), (runs.counts if return_counts)]
        extras.any? ? [runs.values, *extras.compact] : runs.values
      end

      # Where values would have to be inserted to keep this array sorted. It must be a vector, as `sort` leaves it.
      # @example
      #   choices = weights.cumsum.searchsorted(SFloat.new(1000).rand(weights.sum))
      # @param values [NArray, Array, Numeric]
      # @param side [Symbol] `:left` for the place before the elements that equal a value, and `:right` for that after
      # @return [Int32, Int64, Integer] in the shape of `values`
      def searchsorted(values, side: :left)
        raise NArray::DimensionError, "only a vector can be searched, and this has #{ndim} dimensions" if ndim != 1
        raise ArgumentError, "side is :left or :right, not #{side.inspect}" unless side in :left | :right

        SortedSearch.new(view, values, side).places.extract
      end

      # Counts the elements in bins. A bin holds its left edge, and the last one also its right. NaN, and what lies
      # outside the edges, is left out.
      # @example
      #   counts, edges = pixels.histogram(16, range: 0..256)
      # @param bins [Integer, Array, NArray] the number of equal bins, or all edges in ascending order
      # @param range [Range, Array(Numeric, Numeric), nil] the outer edges of equal bins; by default, `minmax`
      # @param weights [NArray, Array, nil] what each element counts, in place of 1
      # @param density [Boolean] whether to scale the counts so that the area of the bins is 1
      # @return [Array(NArray, NArray)] the counts, which are Int64 unless weights are floats, and the edges
      def histogram(bins = 10, range: nil, weights: nil, density: false)
        histogram = Histogram.new(self, bins, range)
        counts = weights ? histogram.sums(weights) : histogram.counts
        counts = DFloat.cast(counts).then { _1 / DFloat.cast(histogram.edges).diff / _1.sum } if density
        [counts, histogram.edges]
      end
    end
  end
end
