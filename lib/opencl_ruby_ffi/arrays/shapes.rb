# frozen_string_literal: true

module OpenCL
  module Arrays
    class NArray
      # @return [NArray] a view of the whole array
      def view = Native.transpose(self, [*0...ndim])

      # @return [NArray] a view of one dimension
      def flatten = ndim.zero? ? view : Native.reshape(self, [size])

      # @param lengths [Array<Integer, nil, true>] one may be nil or true, for the length that remains
      # @return [NArray] a copy in another shape
      def reshape(*lengths) = Axes.reshape(dup, fitted(lengths))

      # Changes the shape of a contiguous array.
      # @return [self]
      def reshape!(*lengths)
        raise StandardError, "cannot change the shape of a view that is not contiguous; use reshape" unless contiguous?

        Axes.reshape(writable, fitted(lengths))
        self
      end

      # @param order [Array<Integer>] of the first axes or, if negative, of the last; by default, all reversed
      # @return [NArray] a view with the axes in that order
      def transpose(*order) = Native.transpose(self, order.empty? ? [*0...ndim].reverse : axis_order(order))

      # @return [NArray] a view in which two axes have changed places
      def swapaxes(one, other)
        one, other = [one, other].map { Axes.check(Elements.integer(_1), ndim, DimensionError) }
        order = [*0...ndim]
        order[one] = other
        order[other] = one
        Native.transpose(self, order)
      end

      # @return [NArray] a view with a further axis of length one, at that place
      def expand_dims(axis)
        axis = Axes.check(Elements.integer(axis), ndim + 1, DimensionError)
        Native.slice(self, shape.map { [0, _1, 1] }.insert(axis, nil))
      end

      # @param axes [Array<Integer, Range>] by default, all
      # @param axis [Integer, Range, Array, nil] the same, as a keyword
      # @return [NArray] a view that runs backwards along the axes
      def reverse(*axes, axis: nil)
        axes = Axes.list(self, axes, axis)
        Native.slice(self, shape.map.with_index { |n, index| axes.include?(index) ? [n - 1, n, -1] : [0, n, 1] })
      end

      # @return [NArray] a view with the second axis reversed
      def fliplr = reverse(1)

      # @return [NArray] a view with the first axis reversed
      def flipud = reverse(0)

      # @return [NArray] a view that is turned by right angles, from the first of two axes towards the second
      def rot90(turns = 1, axes = [0, 1])
        turns %= 4
        return turns.zero? ? view : reverse(*axes) if turns.even?

        swapaxes(*axes).reverse(axes[turns / 2])
      end

      # @param offset [Integer, nil] the diagonal: 0 is the main one, and those above it are positive
      # @param axes [Array<Integer>, nil] the two axes of the matrices; by default, the last two
      # @return [NArray] a view that has the diagonal as its last axis, in place of those two
      def diagonal(offset = nil, axes = nil)
        offset, axes = axes, offset if offset.is_a?(Array)
        offset = Elements.integer(offset || 0)
        rows, columns = axes = matrix_axes(axes || [-2, -1])
        unless offset > -shape[rows] && offset < shape[columns]
          raise ArgumentError, "a #{shape.values_at(*axes).join(" by ")} matrix has no diagonal #{offset}"
        end

        Native.diagonal(self, offset, rows, columns)
      end

      private

      def fitted(lengths) = empty? ? raise("cannot reshape an empty array") : completed(lengths)

      def completed(lengths)
        known = lengths - [nil, true]
        if known.all?(Integer) && known.all?(&:positive?) && lengths.size <= known.size + 1
          fitted = lengths.map { _1.is_a?(Integer) ? _1 : size / known.inject(1, :*) }
          return fitted if fitted.inject(:*) == size
        end
        raise ArgumentError, "cannot give #{size} elements the shape #{lengths.inspect}"
      end

      def axis_order(order)
        count = order.size
        if order.all?(Integer) && count <= ndim && ndim > 1
          return order + [*count...ndim] if order.sort == [*0...count]
          return [*0...(ndim - count)] + order.map { _1 + ndim } if order.sort == [*-count..-1]
        end
        raise ArgumentError, "#{order.inspect} is not an order of the axes of an array with #{ndim} dimensions"
      end

      def matrix_axes(axes)
        raise DimensionError, "a diagonal needs 2 dimensions, and this array has #{ndim}" if ndim < 2

        checked = Array(axes).map { Axes.check(_1, ndim) }
        return checked if checked.size == 2 && checked.uniq == checked

        raise ArgumentError, "#{axes} are not two different axes"
      end
    end
  end
end
