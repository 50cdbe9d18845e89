# frozen_string_literal: true

module OpenCL
  module Arrays
    # What the methods that choose, search and count elements share.
    module Selection
      class << self
        # An array of whatever type holds the values, in the context of `array`. It is never `inplace`.
        def array(array, values) = Operands.like(array, values, NArray).view

        # The same, for positions.
        def indexes(array, values)
          indexes = array(array, values)
          return Int64.cast(indexes) if indexes.is_a?(Integers) || indexes.empty?

          raise TypeError, "indexes must be integers, and these are #{indexes.class}"
        end

        # The type that arithmetic on two arrays or numbers gives.
        def common_type(pair)
          arrays, numbers = pair.partition { _1.is_a?(NArray) }
          return NArray.array_type(numbers) if arrays.empty?

          arrays.first.class.upcast(numbers.empty? ? arrays.last.class : number_class(numbers.first))
        end

        def number_class(number) = number.is_a?(Integer) || number.is_a?(Complex) ? number.class : ::Float

        # A cast of a number would wrap it without a word.
        def check_range(type, value)
          return if !value.is_a?(Numeric) || !(type <= Bit || type < Integers)

          held = type <= Bit ? 0..1 : type::MIN..type::MAX
          raise RangeError, "#{type} cannot hold #{value}" unless value.real? && held.cover?(value)
        end

        # A view with one axis moved to the end.
        def axis_last(array, axis) = Native.transpose(array, ([*0...array.ndim] - [axis]) << axis)

        # Undoes {axis_last}.
        def last_axis_to(array, axis) = Native.transpose(array, [*0...(array.ndim - 1)].insert(axis, array.ndim - 1))

        # A view of one dimension, also of an array that has none.
        def flat(array) = Native.reshape(array, [array.size])

        # A copy in another shape. Unlike NArray#reshape, this takes an empty array and an empty shape.
        def reshaped(array, shape) = Axes.reshape(array.copy, shape)

        def zeros(array, shape, type = array.class) = Queues.beside(array) { type.zeros(shape) }

        # A copy that is broadcast to the shape.
        def broadcast(array, shape) = zeros(array, shape).tap { _1.store(array) unless _1.empty? }

        # Which rows of a sorted matrix differ from the one before. One NaN is like another.
        def run_starts(rows)
          first = zeros(rows, [1], Bit).fill(1)
          return first if rows.shape.first == 1

          earlier = rows[0..-2, true]
          later = rows[1.., true]
          differs = earlier.ne(later)
          differs &= ~(earlier.isnan & later.isnan) if rows.is_a?(Floats)
          first.concatenate(differs.any?(axis: 1))
        end
      end
    end
    private_constant :Selection
  end
end
