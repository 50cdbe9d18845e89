# frozen_string_literal: true

module OpenCL
  module Arrays
    class NArray
      class << self
        # Joins arrays along an axis. One with fewer dimensions than the rest gets leading axes of length one.
        # @param arrays [Array<NArray, Array, Numeric>]
        # @param axis [Integer] negative from the last
        # @return [NArray] of this type or, when called on NArray itself, of the type that holds them all
        # @raise [ShapeError] if they differ along another axis
        def concatenate(arrays, axis: 0)
          parts = parts_to_join(arrays, 1)
          ndim = parts.map(&:ndim).max || 0
          axis = Axes.check(axis, ndim)
          type = equal?(NArray) ? parts.map(&:class).inject(parts.first.class, :upcast) : self
          shape = joined_shape(parts.map { Axes.pad(_1.shape, ndim) }, axis)
          return type.zeros(shape) if shape.include?(0)

          Native.concatenate(type, parts.reject(&:empty?).map { Axes.at_least(_1, ndim) }, axis, shape)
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
          if !parts.is_a?(Enumerable) || (parts in Range | Enumerator::ArithmeticSequence)
            raise TypeError, "expected a list of arrays, got #{Elements.describe(parts)}"
          end

          parts = parts.to_a
          odd = parts.index { !(_1 in NArray | Array | Numeric) && !ForeignArrays.array?(_1) }
          raise TypeError, "cannot join #{Elements.describe(parts[odd])} to an array" if odd

          Operands.together(self, parts).map { Axes.at_least(_1, ndim) }
        end

        def joined_shape(shapes, axis)
          shapes.transpose.each_with_index.map do |lengths, index|
            next lengths.sum if index == axis
            next lengths.first if lengths.uniq.one?

            raise ShapeError, "shapes #{shapes.uniq.map(&:inspect).join(" and ")} cannot be joined along axis #{axis}"
          end
        end
      end

      # Joins other arrays to a copy of this one.
      # @param axis [Integer] negative from the last
      # @return [NArray] of this array's type
      def concatenate(*arrays, axis: 0)
        axis = Axes.check(axis, ndim)
        joined = self.class.concatenate([self, *arrays], axis: axis - ndim)
        raise ShapeError, "cannot join #{joined.ndim} dimensions to #{ndim}" if joined.ndim > ndim

        joined
      end

      # A copy with `other` at its end. With no axis, both are flattened.
      # @param axis [Integer, nil] negative from the last
      # @return [NArray]
      def append(other, axis: nil)
        other = Operands.like(self, other)
        return self.class.concatenate([flatten, other.flatten]) unless axis
        raise DimensionError, "cannot append #{other.ndim} dimensions to #{ndim}" if other.ndim != ndim

        concatenate(other, axis:)
      end

      # Cuts the array into views.
      # @param parts [Integer, Array<Integer>, NArray] how many, with the longer ones first, or where to cut
      # @param axis [Integer] negative from the last
      # @return [Array<NArray>]
      def split(parts, axis: 0)
        axis = Axes.check(axis, ndim)
        length = shape[axis]
        [0, *cuts(parts, length), length].each_cons(2).map do |first, last|
          Axes.take(self, axis, first < length ? first...[last, length].min : -1...-1)
        end
      end

      # {#split} along the first axis.
      # @return [Array<NArray>]
      def vsplit(parts) = split(parts, axis: 0)

      # {#split} along the second axis.
      # @return [Array<NArray>]
      def hsplit(parts) = split(parts, axis: 1)

      # {#split} along the third axis.
      # @return [Array<NArray>]
      def dsplit(parts) = split(parts, axis: 2)

      private

      def cuts(parts, length)
        parts = Elements.extract(parts)
        return parts.to_a.map { Elements.integer(_1) } if (parts in Array | NArray) || ForeignArrays.array?(parts)
        raise TypeError, "give a number of parts or a list of indexes, not a #{parts.class}" unless parts.is_a?(Integer)
        raise RangeError, "cannot split #{length} elements into #{parts} parts" if parts > length

        short, longer = length.divmod(check_count(parts))
        (1...parts).map { (_1 * short) + [_1, longer].min }
      end
    end
  end
end
