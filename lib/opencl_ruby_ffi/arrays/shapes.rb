# frozen_string_literal: true

module OpenCL
  module Arrays
    class NArray
      # @!method view
      #   @return [NArray] a view of the whole array

      # @!method flatten
      #   @return [NArray] a view of one dimension

      # @!method reshape(*lengths)
      #   @param lengths [Array<Integer, nil, true>] one may be nil or true, for the length that remains
      #   @return [NArray] a copy in another shape

      # @!method reshape!(*lengths)
      #   Changes the shape of a contiguous array.
      #   @return [self]

      # @!method transpose(*order)
      #   @param order [Array<Integer>] of the first axes or, if negative, of the last; by default, all reversed
      #   @return [NArray] a view with the axes in that order

      # @!method expand_dims(axis)
      #   @return [NArray] a view with a further axis of length one, at that place

      # @!method swapaxes(one, other)
      #   @return [NArray] a view in which two axes have changed places

      # @!method diagonal(offset = nil, axes = nil)
      #   @param offset [Integer, nil] the diagonal: 0 is the main one, and those above it are positive
      #   @param axes [Array<Integer>, nil] the two axes of the matrices; by default, the last two
      #   @return [NArray] a view that has the diagonal as its last axis, in place of those two

      # @param axes [Array<Integer, Range>] by default, all
      # @param axis [Integer, Range, Array, nil] the same, as a keyword
      # @return [NArray] a view that runs backwards along the axes
      def reverse(*axes, axis: nil)
        axes = Axes.list(self, axes, axis)
        return view if ndim.zero?

        self[*Array.new(ndim) { axes.include?(_1) ? :reverse : true }]
      end

      # @return [NArray] a view with the second axis reversed
      def fliplr = reverse(1)

      # @return [NArray] a view with the first axis reversed
      def flipud = reverse(0)

      # @return [NArray] a view that is turned by right angles, from the first of two axes towards the second
      def rot90(turns = 1, axes = [0, 1])
        turns = Elements.integer(turns) % 4
        raise ArgumentError, "#{Elements.describe(axes)} are not two axes" unless axes in [_, _]

        return turns.zero? ? view : reverse(*axes) if turns.even?

        swapaxes(*axes).reverse(axes[turns / 2])
      end
    end
  end
end
