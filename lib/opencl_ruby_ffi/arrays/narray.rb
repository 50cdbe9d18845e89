# frozen_string_literal: true

require_relative "types"

module OpenCL
  module Arrays
    # Starts the work that several arrays wait for, and returns at once. Results of one shape come from one kernel.
    # @example
    #   OpenCL::Arrays.evaluate(positions, speeds)
    # @param arrays [Array<NArray>]
    # @return [Array<NArray>] the same arrays
    def self.evaluate(*arrays) = arrays.tap { Native.evaluate(*arrays) }

    class NArray
      class << self
        # @return [Integer, Float] the bytes of an element in the binary forms
        def byte_size = Native.type_of(self)::ELEMENT_BYTE_SIZE

        # @param other [Class] an array type, Integer, Float, Complex or Array
        # @return [Class, nil] the type of a result that has both as operands
        def upcast(other)
          other = Native.type_of(other) if other.is_a?(Class) && other < NArray
          Native.type_of(self)::UPCAST[other]
        end
      end

      # @!method initialize(*shape)
      #   An array with no data yet. {#fill}, {#store}, `seq` or `rand` gives it some.
      #   @param shape [Array<Integer>] as arguments, or as one Array

      # @!method shape
      #   @return [Array<Integer>] the length of each axis

      # @!method ndim
      #   @return [Integer] the number of axes

      # @!method size
      #   @return [Integer] the number of elements

      # @!method empty?
      #   @return [Boolean]

      # @!method contiguous?
      #   @return [Boolean] whether the elements lie side by side, the last axis varying fastest

      # @!method on_device?
      #   @return [Boolean] whether the values are on the device, or will be computed there

      # @!method inplace
      #   @return [NArray] a view that operations write their results to, if type and shape allow

      # @!method inplace!
      #   Makes operations write their results to this array.
      #   @return [self]

      # @!method out_of_place!
      #   Undoes {#inplace!}.
      #   @return [self]

      # @!method inplace?
      #   @return [Boolean]

      # @!method copy
      #   @return [NArray] a new array of the same values

      alias rank ndim
      alias length size
      alias total size
      alias not_inplace! out_of_place!

      # @return [Integer] the length of {#to_binary}
      def byte_size = (size * self.class.byte_size).ceil

      # @return [Boolean] whether this is a view whose elements lie side by side, the first axis varying fastest
      def fortran_contiguous? = Native.view?(self) && transpose.contiguous?

      # @return [true]
      def row_major? = true

      # @return [false]
      def column_major? = false

      # Starts the work that the values wait for, and returns at once.
      # @return [self]
      def evaluate
        Native.evaluate(self)
        self
      end

      # Gives zeros to an array that has no data.
      # @return [self]
      def allocate = Native.allocated?(self) ? self : fill(0)

      # Gives up the data now, rather than when the array is collected. It does nothing to a view.
      # @return [self]
      def free
        Native.free(self) unless Native.view?(self)
        self
      end

      # Refuses writes from now on, also those through this array's views.
      # @return [self]
      def freeze
        Native.freeze(self) unless Native.view?(self)
        super
      end

      # @return [Boolean] whether the shapes and all elements are equal
      def ==(other)
        other = Operands.like(self, other, ForeignArrays.array?(other) ? NArray : self.class) unless other.is_a?(NArray)
        shape == other.shape && (empty? || Native.apply(:eq, self, other).all?)
      end

      private

      # Ruby freezes a clone without calling `freeze`.
      def initialize_clone(other, freeze: nil)
        super
        Native.freeze(self) if freeze.nil? ? other.frozen? : freeze
      end
    end
  end
end
