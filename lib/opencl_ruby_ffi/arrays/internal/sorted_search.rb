# frozen_string_literal: true

module OpenCL
  module Arrays
    # Searches a sorted vector for many values at once.
    #
    # Each round compares every value with evenly spaced elements of the range that is left to it. Many values get one
    # element each, which is a binary search. A few get more, and so need fewer rounds.
    class SortedSearch
      # How many comparisons cost about as much as starting a round.
      MIN_COMPARISONS = 4096

      def initialize(sorted, values, side)
        values = operand(sorted, values)
        raise TypeError, "#{values.class} has no order" unless values.is_a?(Bit) || values.respond_to?(:sort)

        type = common_type(sorted, values)
        @sorted = type.cast(sorted)
        @values = Selection.flat(type.cast(values))
        @shape = values.shape
        @side = side
      end

      def places
        type = Types.index_for(2 * @sorted.size)
        places = Selection.zeros(@sorted, [@values.size, 1], type)
        # The answer is one of so many places, from `places` on.
        span = @values.empty? ? 1 : @sorted.size + 1
        while span > 1
          parts = (MIN_COMPARISONS / @values.size).clamp(2, span)
          span = (span + parts - 1) / parts
          places += type.cast(parts_passed(places, parts, span)) * span
        end
        Types.index_for(@sorted.size).cast(Selection.reshaped(places, @shape))
      end

      private

      # As in arithmetic, Ruby's numbers become singles beside singles.
      def operand(sorted, values)
        plain = values in Numeric | Array
        plain && sorted.is_a?(Floats) ? Operands.like(sorted, values) : Selection.array(sorted, values)
      end

      # Numo's promotion would wrap unsigned integers, and round wide ones to singles.
      def common_type(*pair)
        return pair.first.class if pair.last.is_a?(pair.first.class)
        return DFloat if pair.any?(Floats)
        return Int64 if pair.none?(UInt64)

        pair.all? { _1.is_a?(UInt64) || Int64.cast(_1).lt(0).none? } ? UInt64 : DFloat
      end

      # How many of the parts, each of `span` elements, lie wholly before each value.
      def parts_passed(places, parts, span)
        ends = places + (Operands.positions(places, places.class, [parts - 1]) * span) + (span - 1)
        elements = @sorted[ends.clip(nil, @sorted.size - 1)]
        passed = ends.lt(@sorted.size) & before?(elements, @values[true, :new])
        parts == 2 ? passed : passed.count_true(axis: 1, keepdims: true)
      end

      # NaN is after every number.
      def before?(elements, values)
        return @side == :left ? elements.lt(values) : elements.le(values) unless values.is_a?(Floats)

        @side == :left ? elements.lt(values) | (values.isnan & ~elements.isnan) : elements.le(values) | values.isnan
      end
    end
    private_constant :SortedSearch
  end
end
