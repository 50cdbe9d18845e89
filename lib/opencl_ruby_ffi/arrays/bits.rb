# frozen_string_literal: true

require_relative "types"

module OpenCL
  module Arrays
    class Bit
      # @return [self] with the value in every element
      # @raise [ArgumentError] unless it is 0, 1, false or true
      def fill(value)
        return super if value in 0 | 1 | false | true

        raise ArgumentError, "a bit is 0, 1, false or true, not #{value.inspect}"
      end

      # The number of ones.
      # @param axes [Array<Integer, Range>] by default, all
      # @param axis [Integer, Range, Array, nil] the same, as a keyword
      # @param keepdims [Boolean] whether the axes stay in the result, at length one
      # @return [Integer, Int64]
      def count_true(*axes, axis: nil, keepdims: false)
        return 0 if empty?

        axes = Axes.list(self, axes, axis)
        Axes.reduced(Native.reduce(:sum, self, axes, Int64), axes, keepdims)
      end
      alias count_1 count_true
      alias count count_true

      # The number of zeros.
      # @param axes [Array<Integer, Range>] by default, all
      # @param axis [Integer, Range, Array, nil] the same, as a keyword
      # @param keepdims [Boolean] whether the axes stay in the result, at length one
      # @return [Integer, Int64]
      def count_false(*axes, axis: nil, keepdims: false) = (~view).count_true(*axes, axis:, keepdims:)
      alias count_0 count_false

      # Whether every bit is set. An empty array gives false.
      # @param (see #count_true)
      # @return [Boolean, Bit] an array if an argument is given
      def all?(*axes, axis: nil, keepdims: false) = !empty? && (~view).none?(*axes, axis:, keepdims:)

      # Whether some bit is set.
      # @param (see #count_true)
      # @return [Boolean, Bit] an array if an argument is given
      def any?(*axes, axis: nil, keepdims: false) = !empty? && compare_count(:>, :gt, axes, axis, keepdims)

      # Whether no bit is set.
      # @param (see #count_true)
      # @return [Boolean, Bit] an array if an argument is given
      def none?(*axes, axis: nil, keepdims: false) = empty? || compare_count(:==, :eq, axes, axis, keepdims)

      # @return [Int32, Int64] the positions of the ones in the whole array
      def where = Native.where(self, true)

      # @return [Array(NArray, NArray)] the positions of the ones, and of the zeros
      def where2 = [where, Native.where(self, false)]

      # @return [NArray] a view of those elements of an array of the same shape whose bits are set
      def mask(array)
        array = Operands.like(self, array, NArray)
        raise ShapeError, "a mask of shape #{shape} for an array of shape #{array.shape}" if array.shape != shape

        Native.take(Native.reshape(array, [size]), 0, Native.reshape(self, [size]))
      end

      private

      # Compares the number of ones with zero: as an Integer, or if there is an argument, as an array.
      def compare_count(of_integers, of_arrays, given, axis, keepdims)
        return count_true.public_send(of_integers, 0) if given.empty? && !axis && !keepdims

        axes = Axes.list(self, given, axis)
        counts = Native.reduce(:sum, self, axes, Int64)
        (keepdims ? counts : Axes.drop(counts, axes)).public_send(of_arrays, 0)
      end
    end
  end
end
