# frozen_string_literal: true

module OpenCL
  module Arrays
    # Reads the axes that a method is given, and works along them.
    module Axes
      class << self
        # The axis counted from the first.
        def check(axis, ndim, error = ArgumentError)
          axis = Elements.extract(axis)
          return axis % ndim if axis.is_a?(Integer) && axis >= -ndim && axis < ndim

          raise error, "axis #{Elements.describe(axis)} is not an axis of an array with #{ndim} dimensions"
        end

        # The axes of a reduction in ascending order, from its arguments or its keyword. None means all.
        def list(array, given, keyword) = Native.axes(array, keyword, *given)

        def count(array, axes) = array.shape.values_at(*axes).inject(1, :*)

        # A reduction's result, which has the reduced axes at length one, as the caller gets it.
        def reduced(result, axes, keepdims)
          ndim = result.ndim
          return result if keepdims && ndim.positive?

          axes.size == ndim ? Native.element(result) : drop(result, axes)
        end

        # These two change an array that nobody else has yet.
        def drop(result, axes) = reshape(result, result.shape.reject.with_index { |_, axis| axes.include?(axis) })

        def reshape(result, shape) = Native.replace(result, Native.reshape(result, shape))

        # A copy in which the axes have become one, the last.
        def lines(array, axes)
          moved = Native.transpose(array, order(array, axes))
          Native.reshape_copy(moved, [*moved.shape.first(array.ndim - axes.size), count(array, axes)])
        end

        # The block turns {lines} into a new array of their shape. This gives it with the axes back in place.
        def along(array, axes)
          return yield(array) if axes == [array.ndim - 1]

          order = order(array, axes)
          result = reshape(yield(lines(array, axes)), array.shape.values_at(*order))
          return result if order == order.sort

          Native.cast(Native.transpose(result, order.each_index.sort_by { order[_1] }), result.class)
        end

        # Applies an index to one axis, and keeps the others whole.
        def take(array, axis, index) = array[*Array.new(array.ndim) { _1 == axis ? index : true }]

        # The array's shape, with another length for one axis.
        def resized(array, axis, length) = array.shape.tap { _1[axis] = length }

        # Moves coordinates on to the next element, in row-major order.
        def advance(coordinates, shape)
          axis = shape.size - 1
          while (coordinates[axis] += 1) == shape[axis] && axis.positive?
            coordinates[axis] = 0
            axis -= 1
          end
        end

        # A shape with leading ones, as broadcasting reads it.
        def pad(shape, ndim) = Array.new([ndim - shape.size, 0].max, 1) + shape

        # The array, or a view of it with leading axes of length one.
        def at_least(array, ndim) = array.ndim < ndim ? Native.reshape(array, pad(array.shape, ndim)) : array

        private

        def order(array, axes) = ([*0...array.ndim] - axes) + axes
      end
    end
    private_constant :Axes
  end
end
