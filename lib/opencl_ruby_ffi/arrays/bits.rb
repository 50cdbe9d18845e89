# frozen_string_literal: true

require_relative "types"

module OpenCL
  module Arrays
    class Bit
      alias count_1 count_true
      alias count count_true
      alias count_0 count_false

      # @return [self] with the value in every element
      # @raise [ArgumentError] unless it is 0, 1, false or true
      def fill(value)
        return super if Elements.extract(value) in 0 | 1 | false | true

        raise ArgumentError, "a bit is 0, 1, false or true, not #{Elements.describe(value)}"
      end

      # @return [Int32, Int64] the positions of the ones in the whole array
      def where = Native.where(self, true)

      # @return [Array(NArray, NArray)] the positions of the ones, and of the zeros
      def where2 = [where, Native.where(self, false)]

      # @return [NArray] a view of those elements of an array of the same shape whose bits are set
      def mask(array)
        array = Operands.like(self, array, NArray)
        empty? && array.shape == shape ? array.flatten : array[self]
      end
    end
  end
end
