# frozen_string_literal: true

module OpenCL
  module Arrays
    class NArray
      # Chooses each element from one of two arrays. All three arguments are broadcast.
      # @example
      #   NArray.where(scores > 0, scores, scores * 0.01)
      # @param mask [Bit, NArray, Array] a number counts as true unless it is zero
      # @param chosen [NArray, Array, Numeric] the values where the mask is true
      # @param other [NArray, Array, Numeric] the values where it is false
      # @return [NArray] of this type or, when called on NArray itself, of the type that arithmetic on the two gives
      # @raise [RangeError] if a Ruby number does not fit in that type
      def self.where(mask, chosen, other)
        mask = [mask] if mask in true | false
        mask, = Operands.together(NArray, [mask, *[chosen, other].grep(NArray)])
        mask = mask.view.ne(0) unless mask.is_a?(Bit)
        values = [chosen, other].map { _1.is_a?(Numeric) ? _1 : Selection.array(mask, _1) }
        type = equal?(NArray) ? Selection.common_type(values) : self
        values.each { Selection.check_range(type, _1) }
        Native.apply(:select, mask.view, *values.map { Operands.like(mask, _1, type).view })
      end

      # Takes other elements from each row, column or the like, as `argsort` names them.
      # @example
      #   table.take_along_axis(keys.argsort(axis: 1), axis: 1)
      # @param indexes [NArray, Array] positions along the axis, negative from its end, with as many dimensions as this
      #   array; the other axes are broadcast
      # @param axis [Integer, nil] by default the last; nil to flatten first
      # @return [NArray] a copy
      # @raise [IndexError] if an index is out of range
      def take_along_axis(indexes, axis: -1)
        return Selection.flat(self).take_along_axis(indexes) if axis.nil?

        axis = Axes.check(axis, ndim, DimensionError)
        indexes = Selection.indexes(self, indexes)
        taken_shape = shape_along(indexes, axis)
        return Selection.zeros(self, taken_shape) if taken_shape.include?(0)

        take_flat(indexes, axis)
      end

      private

      def shape_along(indexes, axis)
        pairs = Axes.resized(self, axis, 1).zip(indexes.shape)
        if indexes.ndim != ndim || pairs.any? { (_1.uniq - [1]).size > 1 }
          raise ShapeError, "indexes of shape #{indexes.shape} do not fit shape #{shape} along axis #{axis}"
        end

        pairs.map { |own, given| own == 1 ? given : own }
      end

      # An index outside its axis becomes one outside the array, so that indexing makes the only check.
      def take_flat(indexes, axis)
        length = shape[axis]
        raise IndexError if length.zero?

        inner = shape.drop(axis + 1).inject(1, :*)
        places = NArray.where(indexes.lt(0), indexes + length, indexes)
        self[NArray.where(places.ge(0) & places.lt(length), line_starts(axis, inner) + (places * inner), size)].copy
      rescue IndexError
        raise IndexError, "an index is out of range for axis #{axis}, of length #{length}"
      end

      # The flat position of the first element of each line along the axis.
      def line_starts(axis, inner)
        blocks = Operands.positions(self, Int64, [shape.first(axis).inject(1, :*), 1]) * (shape[axis] * inner)
        (blocks + Operands.positions(self, Int64, [inner])).reshape(*Axes.resized(self, axis, 1))
      end
    end

    module Reals
      # The largest elements along an axis, from the largest down. Equal ones keep their order, and NaN comes last.
      # @example
      #   scores, labels = logits.top_k(5)
      # @param count [Integer] how many
      # @param axis [Integer, nil] by default the last; nil to flatten first
      # @param largest [Boolean] false for the smallest, from the smallest up
      # @return [Array(NArray, NArray)] the elements, and their positions along the axis
      def top_k(count, axis: -1, largest: true)
        return Selection.flat(self).top_k(count, largest:) if axis.nil?

        axis = Axes.check(axis, ndim, NArray::DimensionError)
        count = Elements.integer(count)
        raise ArgumentError, "cannot take #{count} of #{shape[axis]} elements" unless count.between?(0, shape[axis])

        places = TopK.places(Selection.axis_last(self, axis), count, largest)
        places = Selection.last_axis_to(places, axis).copy
        [take_along_axis(places, axis:), places]
      end

      # Adds values at indexes, in place. Unlike `array[indexes] += values`, an index that repeats gets all of its
      # values. They are added up first, in the same order on every run.
      # @example
      #   embeddings.add_at(words, gradients)
      # @param indexes [NArray, Array, Integer] positions along the axis, negative from its end
      # @param values [NArray, Array, Numeric] broadcast to this array's shape, with that of `indexes` for the axis
      # @param axis [Integer, nil] by default the first; nil to count through all elements
      # @return [self]
      # @raise [IndexError] if an index is out of range
      # @raise [NArray::CastError] if an integer array is given floats
      def add_at(indexes, values, axis: 0)
        Native.check_frozen(self)
        target = axis.nil? ? Selection.flat(self) : view
        ScatterSum.new(target, Axes.check(axis || 0, target.ndim, NArray::DimensionError), indexes).add(values)
        self
      end
    end
  end
end
