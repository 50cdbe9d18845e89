# frozen_string_literal: true

module OpenCL
  module Arrays
    class NArray
      class << self
        # The flat indexes of a matrix's elements on and above a diagonal.
        # @param offset [Integer] the diagonal: 0 is the main one, and those above it are positive
        # @return [Int32, Int64]
        def triu_indices(rows, columns, offset = 0) = diagonal_numbers(rows, columns).ge(Elements.integer(offset)).where

        # The flat indexes of a matrix's elements on and below a diagonal.
        # @return [Int32, Int64]
        def tril_indices(rows, columns, offset = 0) = diagonal_numbers(rows, columns).le(Elements.integer(offset)).where

        # The flat indexes of a matrix's elements on a diagonal.
        # @return [Int32, Int64]
        def diag_indices(rows, columns, offset = 0) = diagonal_numbers(rows, columns).eq(Elements.integer(offset)).where

        private

        def diagonal_numbers(rows, columns) = Native.positions(Int64, [columns]) - Native.positions(Int64, [rows, 1])
      end

      # {NArray.triu_indices} for the last two axes.
      # @return [Int32, Int64]
      def triu_indices(offset = 0) = diagonal_numbers.ge(Elements.integer(offset)).where

      # {NArray.tril_indices} for the last two axes.
      # @return [Int32, Int64]
      def tril_indices(offset = 0) = diagonal_numbers.le(Elements.integer(offset)).where

      # {NArray.diag_indices} for the last two axes.
      # @return [Int32, Int64]
      def diag_indices(offset = 0) = diagonal_numbers.eq(Elements.integer(offset)).where

      # A copy with zeros below a diagonal of the last two axes.
      # @return [NArray]
      def triu(offset = 0) = dup.triu!(offset)

      # A copy with zeros above a diagonal of the last two axes.
      # @return [NArray]
      def tril(offset = 0) = dup.tril!(offset)

      # Writes zeros below a diagonal of the last two axes.
      # @return [self]
      def triu!(offset = 0) = clear_diagonals { _1.lt(Elements.integer(offset)) }

      # Writes zeros above a diagonal of the last two axes.
      # @return [self]
      def tril!(offset = 0) = clear_diagonals { _1.gt(Elements.integer(offset)) }

      # Square matrices of zeros, with the last axis of this array on a diagonal.
      # @return [NArray]
      def diag(offset = 0)
        raise DimensionError, "an array with no dimensions cannot fill a diagonal" if ndim.zero?

        offset = Elements.integer(offset)
        side = shape.last + offset.abs
        blank([*shape[...-1], side, side]).fill(0).tap { _1.diagonal(offset).store(self) }
      end

      # The sum along a diagonal.
      # @param axes [Array<Integer>, nil] the two axes of the matrices; by default, the last two
      # @param nan [Boolean] whether NaN is left out
      # @return [Numeric, NArray]
      def trace(offset = nil, axes = nil, nan: false)
        Types.check(self, Numbers, :trace)
        diagonal(offset, axes).sum(axis: -1, nan:)
      end

      # @!method dot(other)
      #   The product of vectors or matrices. Axes before the last two are broadcast.
      #   @return [Numeric, NArray]
      #   @raise [ShapeError] if the rows of this array and the columns of the other differ in length

      # The sum of products along an axis.
      # @param axis [Integer] negative from the last
      # @return [Numeric, NArray]
      def inner(other, axis: -1)
        Types.check(self, Numbers, :inner)
        mulsum(other, axis:)
      end

      # The product of each element along an axis with each of `other`'s. The other axes are broadcast.
      # @param axis [Integer, nil] by default, the last
      # @return [NArray] with one more axis
      def outer(other, axis: nil)
        other = Operands.like(self, other, NArray)
        return Native.apply(:*, expand_dims(-1), other.ndim.zero? ? other : other.expand_dims(-2)) unless axis

        fewer, more = [ndim, other.ndim].minmax
        from_end = Axes.check(axis, ndim) - more
        raise ArgumentError, "axis #{axis} is not an axis of both arrays" if from_end < -fewer

        Native.apply(:*, expand_dims(from_end), other.expand_dims(from_end - 1))
      end

      # The Kronecker product: a copy of `other`, scaled, in place of each element.
      # @return [NArray]
      def kron(other)
        other = Operands.like(self, other, NArray)
        outside = Axes.pad(shape, other.ndim)
        inside = Axes.pad(other.shape, ndim)
        scales = Native.reshape_copy(self, outside.flat_map { [_1, 1] })
        block = Native.reshape_copy(other, inside.flat_map { [1, _1] })
        Axes.reshape(Native.apply(:*, scales, block), outside.zip(inside).map { |count, length| count * length })
      end

      private

      def matrix_shape
        raise ShapeError, "a matrix needs 2 dimensions, and this array has #{ndim}" if ndim < 2

        shape.last(2)
      end

      # For each element of a matrix, the diagonal that it lies on.
      def diagonal_numbers = Queues.beside(self) { NArray.send(:diagonal_numbers, *matrix_shape) }

      def clear_diagonals = store(Native.apply(:select, yield(diagonal_numbers), 0, self))
    end
  end
end
