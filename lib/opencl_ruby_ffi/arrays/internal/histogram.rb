# frozen_string_literal: true

module OpenCL
  module Arrays
    # Puts the elements of an array in bins. Those that belong in none go to a further bin, which is then dropped.
    class Histogram
      attr_reader :edges

      def initialize(array, bins, range)
        @shape = array.shape
        @values = Selection.flat(array)
        @equal_bins = bins.is_a?(Integer)
        @edges = @equal_bins ? equal_edges(bins, *outer_edges(range || extremes)) : given_edges(bins)
        @count = @edges.size - 1
      end

      def counts
        return Selection.zeros(@values, [@count], Int64) if @values.empty?

        Int64.cast(bins.bincount(minlength: @count + 1)[0...@count]).copy
      end

      def sums(weights)
        weights = Selection.array(@values, weights)
        if weights.shape != @shape
          raise NArray::ShapeError, "weights of shape #{weights.shape} for an array of shape #{@shape}"
        end
        raise TypeError, "weights must be real, and these are #{weights.class}" if weights.is_a?(Complexes)

        sums = Selection.zeros(@values, [@count + 1], weights.is_a?(Floats) ? weights.class : Int64)
        sums.add_at(bins, Selection.flat(weights)) unless @values.empty?
        sums[0...@count].copy
      end

      private

      def extremes = @values.empty? ? [0, 1] : @values.minmax

      def outer_edges(range)
        ends = range.is_a?(Range) ? [range.begin, range.end] : range
        unless ends in [Numeric, Numeric]
          raise TypeError,
                "range is a Range or two numbers, not #{range.inspect[0, 40]}"
        end

        low, high = ends.map { Elements.real(_1) }
        raise ArgumentError, "cannot make bins from #{low} to #{high}" unless (high - low).finite? && low <= high

        low == high ? [low - 0.5, high + 0.5] : [low, high]
      end

      def equal_edges(count, low, high)
        raise ArgumentError, "the number of bins must be positive, not #{count}" unless count.positive?

        lefts = (Operands.positions(@values, DFloat, [count]) * ((high - low) / count)) + low
        edges = (@values.is_a?(SFloat) ? SFloat : DFloat).cast(lefts.append([high]))
        return edges if edges.diff.gt(0).all?

        raise ArgumentError, "#{edges.class} cannot tell #{count} bins apart between #{low} and #{high}"
      end

      def given_edges(bins)
        edges = Selection.array(@values, bins).copy
        ascending = edges.ndim == 1 && edges.size > 1 && edges.respond_to?(:sort) && edges[1..].ge(edges[0..-2]).all?
        ascending ? edges : raise(ArgumentError, "bins must be an Integer, or two or more edges in ascending order")
      end

      def bins = @equal_bins ? computed_bins : searched_bins

      def searched_bins
        bins = @edges.searchsorted(@values, side: :right) - 1
        past_last_edge = @edges[-1..].searchsorted(@values)
        NArray.where(bins.ge(0) & past_last_edge.eq(0), bins.clip(nil, @count - 1), @count)
      end

      def computed_bins
        values = @edges.class.cast(@values)
        low, high = @edges[[0, -1]].to_a
        inside = values.ge(low) & values.le(high)
        scaled = NArray.where(inside, (values - low) / (high - low) * @count, 0)
        bins = Types.index_for(@count + 1).cast(scaled).clip(nil, @count - 1)
        NArray.where(inside, corrected(bins, values), @count)
      end

      # Rounding can put a value next to its bin, so the edges have the last word.
      def corrected(bins, values)
        (bins - values.lt(@edges[bins]) + values.ge(@edges[bins + 1])).clip(nil, @count - 1)
      end
    end
    private_constant :Histogram
  end
end
