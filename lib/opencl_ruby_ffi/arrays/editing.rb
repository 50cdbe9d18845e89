# frozen_string_literal: true

module OpenCL
  module Arrays
    class NArray
      # A copy with `values` put before the given indexes. With no axis, the array is flattened.
      # A negative index counts as in `Array#insert`: -1 is the end.
      # @param indexes [Integer, Array<Integer>, Range, NArray]
      # @param axis [Integer, nil] negative from the last
      # @return [NArray]
      def insert(indexes, values, axis: nil)
        values = Axes.at_least(Operands.like(self, values), 1)
        return flatten.insert(indexes, values.flatten, axis: 0) unless axis

        axis = Axes.check(axis, ndim)
        indexes = Elements.extract(indexes)
        # Beside one index, values that lack an axis are a single slice across it.
        values = Axes.at_least(values, ndim - 1).expand_dims(axis) if indexes.is_a?(Numeric) && values.ndim < ndim
        values = Axes.at_least(values, ndim)
        interleave(values, inserted_places(indexes, shape[axis], values.shape[axis]), axis)
      end

      # A copy without the given indexes. With no axis, the array is flattened.
      # @return [NArray]
      def delete(indexes, axis = nil)
        return flatten.delete(indexes, 0) unless axis

        axis = Axes.check(axis, ndim)
        Axes.take(self, axis, places_except(indexes, shape[axis])).dup
      end

      # Copies of the whole array, side by side. The last count is for the last axis.
      # @return [NArray]
      def tile(*counts)
        counts = counts.map { check_count(_1) }
        source = Axes.at_least(self, counts.size)
        pairs = Axes.pad(counts, ndim).zip(source.shape)
        tiles = blank(pairs.flatten).store(source[*[:new, true] * source.ndim])
        Axes.reshape(tiles, pairs.map { |count, length| count * length })
      end

      # Repeats each element, or each slice across an axis. With no axis, the array is flattened.
      # @param counts [Integer, Array<Integer>, NArray] one for all, or one for each
      # @param axis [Integer, nil] negative from the last
      # @return [NArray]
      def repeat(counts, axis: nil)
        return flatten.repeat(counts, axis: 0) if axis.nil?

        axis = Axes.check(axis, ndim)
        counts = Elements.extract(counts)
        return Axes.take(self, axis, repeated_places(counts, shape[axis])).dup unless counts.is_a?(Integer)

        copies = blank(shape.insert(axis + 1, check_count(counts))).store(expand_dims(axis + 1))
        Axes.reshape(copies, Axes.resized(self, axis, shape[axis] * counts))
      end

      private

      def check_count(count)
        count = Elements.extract(count)
        return count if count.is_a?(Integer) && count.positive?

        raise ArgumentError, "a count must be a positive Integer, not #{Elements.describe(count)}"
      end

      def places_except(indexes, length) = blank([length], Bit).fill(1).tap { _1[indexes] = 0 }.where

      # Where the new slices are in the result: each index moves up by the number of slices put before it.
      def inserted_places(indexes, length, count)
        given = Axes.at_least(Operands.like(self, indexes, Int64), 1).flatten
        places = given + (Int64.cast(given.lt(0)) * (length + 1))
        raise IndexError, "an index is out of range for size #{length}" if (places.lt(0) | places.gt(length)).any?

        places + (places.size == 1 ? Operands.positions(self, Int64, [count]) : places.sort_index.sort_index)
      end

      def interleave(values, places, axis)
        result = blank(Axes.resized(self, axis, shape[axis] + places.size)).fill(0)
        Axes.take(result, axis, places).store(values)
        Axes.take(result, axis, places_except(places, result.shape[axis])).store(self) unless empty?
        result
      end

      # Each index as often as its count. The index at a place is the number of runs that have ended by then.
      def repeated_places(counts, length)
        counts = Operands.like(self, counts, NArray)
        unless counts.shape == [length] && counts.is_a?(Integers) && counts.min >= 0
          raise ArgumentError, "the counts must be #{length} Integers, none of them negative"
        end

        Int64.cast(counts).cumsum.bincount.cumsum[0...-1]
      end
    end
  end
end
