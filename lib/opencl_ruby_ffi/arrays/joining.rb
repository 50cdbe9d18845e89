# frozen_string_literal: true

module OpenCL
  module Arrays
    class NArray
      class << self
        # Joins arrays along an axis. One with fewer dimensions than the rest gets leading axes of length one.
        # @param arrays [Array<NArray, Array, Numeric>]
        # @return [NArray] of this type or, when called on NArray itself, of the type that holds them all
        # @raise [ShapeError] if they differ along another axis
        def concatenate(arrays, axis: 0)
          parts = parts_to_join(arrays, 1)
          type = type_for(parts)
          ndim = parts.map(&:ndim).max || 0
          axis = Axes.check(axis, ndim)
          shapes = parts.map { Axes.pad(_1.shape, ndim) }
          whole = Queues.beside(parts.first) { type.zeros(joined_shape(shapes, axis)) }
          store_parts(whole, parts, shapes.map { _1[axis] }, axis)
        end

        # Joins along the first axis. A vector becomes a row.
        # @return [NArray]
        def vstack(arrays) = concatenate(parts_to_join(arrays, 2))

        # Joins along the second axis, or vectors end to end.
        # @return [NArray]
        def hstack(arrays)
          parts = parts_to_join(arrays, 1)
          concatenate(parts, axis: parts.any? { _1.ndim > 1 } ? 1 : 0)
        end

        # Joins along the third axis. A matrix becomes one layer.
        # @return [NArray]
        def dstack(arrays)
          parts = parts_to_join(arrays, 2)
          concatenate(parts.map { _1.ndim == 2 ? _1.expand_dims(2) : _1 }, axis: 2)
        end

        # Joins along the second axis. A vector becomes a column.
        # @return [NArray]
        def column_stack(arrays)
          parts = parts_to_join(arrays, 1)
          concatenate(parts.map { _1.ndim == 1 ? _1.expand_dims(1) : _1 }, axis: 1)
        end

        private

        def parts_to_join(parts, ndim)
          odd = parts.find { !(_1 in NArray | Array | Numeric) && !Host.array?(_1) }
          raise TypeError, "cannot join a #{odd.class} to an array" if odd

          Operands.together(self, parts.to_a).map { Axes.at_least(_1, ndim) }
        end

        def joined_shape(shapes, axis)
          shapes.transpose.each_with_index.map do |lengths, index|
            next lengths.sum if index == axis
            next lengths.first if lengths.uniq.one?

            raise ShapeError, "shapes #{shapes.uniq.map(&:inspect).join(" and ")} cannot be joined along axis #{axis}"
          end
        end

        def store_parts(whole, parts, lengths, axis)
          parts.zip(lengths).inject(0) do |start, (part, length)|
            Axes.take(whole, axis, start...start + length).store(part) if length.positive?
            start + length
          end
          whole
        end
      end

      # Joins other arrays to a copy of this one.
      # @return [NArray] of this array's type
      def concatenate(*arrays, axis: 0)
        axis = Axes.check(axis, ndim)
        joined = self.class.concatenate([self, *arrays], axis: axis - ndim)
        raise ShapeError, "cannot join #{joined.ndim} dimensions to #{ndim}" if joined.ndim > ndim

        joined
      end

      # A copy with `other` at its end. With no axis, both are flattened.
      # @return [NArray]
      def append(other, axis: nil)
        other = Operands.like(self, other)
        return self.class.concatenate([flatten, other.flatten]) unless axis
        raise DimensionError, "cannot append #{other.ndim} dimensions to #{ndim}" if other.ndim != ndim

        concatenate(other, axis:)
      end

      # A copy with `values` put before the given indexes. With no axis, the array is flattened.
      # A negative index counts as in `Array#insert`: -1 is the end.
      # @param indexes [Integer, Array<Integer>, Range, NArray]
      # @return [NArray]
      def insert(indexes, values, axis: nil)
        values = Axes.at_least(Operands.like(self, values), 1)
        return flatten.insert(indexes, values.flatten, axis: 0) unless axis

        axis = Axes.check(axis, ndim)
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
        counts.each { check_count(_1) }
        source = Axes.at_least(self, counts.size)
        pairs = Axes.pad(counts, ndim).zip(source.shape)
        tiles = blank(pairs.flatten).store(source[*[:new, true] * source.ndim])
        Axes.reshape(tiles, pairs.map { |count, length| count * length })
      end

      # Repeats each element, or each slice across an axis. With no axis, the array is flattened.
      # @param counts [Integer, Array<Integer>, NArray] one for all, or one for each
      # @return [NArray]
      def repeat(counts, axis: nil)
        return flatten.repeat(counts, axis: 0) if axis.nil?

        axis = Axes.check(axis, ndim)
        return Axes.take(self, axis, repeated_places(counts, shape[axis])).dup unless counts.is_a?(Integer)

        copies = blank(shape.insert(axis + 1, check_count(counts))).store(expand_dims(axis + 1))
        Axes.reshape(copies, Axes.resized(self, axis, shape[axis] * counts))
      end

      # Cuts the array into views.
      # @param parts [Integer, Array<Integer>, NArray] how many, with the longer ones first, or where to cut
      # @return [Array<NArray>]
      def split(parts, axis: 0)
        axis = Axes.check(axis, ndim)
        length = shape[axis]
        [0, *cuts(parts, length), length].each_cons(2).map do |first, last|
          Axes.take(self, axis, first < length ? first...[last, length].min : -1...-1)
        end
      end

      # {#split} along the first axis.
      def vsplit(parts) = split(parts, axis: 0)

      # {#split} along the second axis.
      def hsplit(parts) = split(parts, axis: 1)

      # {#split} along the third axis.
      def dsplit(parts) = split(parts, axis: 2)

      private

      def check_count(count)
        return count if count.is_a?(Integer) && count.positive?

        raise ArgumentError, "a count must be a positive Integer, not #{count.inspect}"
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

      def cuts(parts, length)
        return parts.to_a if parts.is_a?(Array) || parts.is_a?(NArray) || Host.array?(parts)
        raise TypeError, "give a number of parts or a list of indexes, not a #{parts.class}" unless parts.is_a?(Integer)
        raise RangeError, "cannot split #{length} elements into #{parts} parts" if parts > length

        short, longer = length.divmod(parts)
        (1...check_count(parts)).map { (_1 * short) + [_1, longer].min }
      end
    end
  end
end
