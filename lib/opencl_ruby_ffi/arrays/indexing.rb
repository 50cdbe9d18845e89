# frozen_string_literal: true

module OpenCL
  module Arrays
    class NArray
      # @!method [](*indexes)
      #   An element, or a view of some. Give an index for each axis, or one that counts through all elements:
      #
      #   - a number, negative from the end, which drops its axis;
      #   - a Range, with or without a step;
      #   - an Array or array of positions, or a {Bit} array;
      #   - `true` or `:*` for a whole axis, `:reverse` for it backwards, and `false` or `:rest` for all that remain;
      #   - `:new` for a further axis of length one.
      #   @return [Numeric, NArray]
      #   @raise [IndexError, RangeError] if an index is out of range

      # @!method []=(*indexes, value)
      #   Stores to what {#[]} selects. Where a position is repeated, the last value stays.

      # @!method slice(*indexes)
      #   Like {#[]}, but a number keeps its axis, at length one.
      #   @return [NArray] a view

      # @!method at(*lists)
      #   The elements whose coordinates are at the same place in each list.
      #   @example
      #     matrix.at([0, 2], [1, 1]) # the elements [0, 1] and [2, 1]
      #   @param lists [Array<Array, Range, NArray>] one for each axis
      #   @return [NArray] a view of one dimension

      # @!method store(source)
      #   Writes other values over these. An array is broadcast; a Ruby Array is cut, or filled up with zeros.
      #   @param source [NArray, Array, Numeric, Numo::NArray]
      #   @return [self]

      # @!method fill(value)
      #   @return [self] with the value in every element

      # @return [Numeric, self] the number, if the array has no dimensions
      def extract = ndim.zero? ? Native.element(self) : self
    end
  end
end
