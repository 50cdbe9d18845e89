# frozen_string_literal: true

module OpenCL
  module Arrays
    # The percentiles of rows that are sorted along the last axis, with NaN last.
    class Percentiles
      def initialize(rows, nan)
        @rows = rows
        @nan = nan && rows.is_a?(Floats)
      end

      def at(percent)
        return several(percent) unless percent.is_a?(Numeric)

        shares = shares_of([percent])
        # As in Numo, the largest element keeps its type, and a Ruby number is computed with doubles.
        return at_last(@rows, -1) if @rows.is_a?(Integers) && (percent == 100 || @rows.shape.last == 1)

        at_last(interpolated(shares, @rows.ndim > 1 ? float_type : DFloat), 0)
      end

      private

      def several(percents)
        percents = percents.to_a if percents.is_a?(NArray) || ForeignArrays.array?(percents)
        unless percents.is_a?(Array) && !percents.empty?
          raise ArgumentError, "give a percentile or a list of them, not #{percents.inspect[0, 40]}"
        end

        values = interpolated(shares_of(percents), float_type)
        Selection.last_axis_to(values, 0).dup
      end

      def at_last(values, index) = values[false, index].copy.extract

      def shares_of(percents)
        percents.each do |percent|
          next if percent.is_a?(Numeric) && percent.real? && (0..100).cover?(percent)

          raise ArgumentError, "the percentile #{percent.inspect[0, 40]} is not from 0 to 100"
        end
        Operands.like(@rows, percents.map { _1 / 100.0 }, DFloat)
      end

      def float_type = @rows.is_a?(SFloat) ? SFloat : DFloat

      # @return [NArray] with the shares along its last axis
      def interpolated(shares, type)
        places = shares * last_places
        below, above = [places.floor, places.ceil].map { type.cast(@rows.take_along_axis(Int64.cast(_1))) }
        values = between(below, above, type.cast(places - places.floor))
        @nan ? NArray.where(@rows[false, -1..].isnan, ::Float::NAN, values) : values
      end

      # Where the last number of each row is. In a row of NaN, any place gives NaN.
      def last_places
        return Operands.like(@rows, [@rows.shape.last - 1], DFloat).reshape(*[1] * @rows.ndim) if @rows.is_a?(Integers)

        (DFloat.cast(@rows.isnan.count_false(axis: -1, keepdims: true)) - 1).clip(0, nil)
      end

      # The distance cannot be used if an end is infinite, or if it overflows.
      def between(below, above, share)
        distance = above - below
        values = NArray.where(distance.isfinite, below + (share * distance), (below * (1 - share)) + (above * share))
        NArray.where(below.eq(above), below, values)
      end
    end
    private_constant :Percentiles
  end
end
