# frozen_string_literal: true

module OpenCL
  module Arrays
    class NArray
      INPLACE = 1
      BYTE_SWAPPED = 2
      MAX_DIMENSIONS = 62
      private_constant :INPLACE, :BYTE_SWAPPED, :MAX_DIMENSIONS

      class << self
        # @return [Integer, Float] the bytes of an element in the binary forms
        def byte_size = self::ELEMENT_BYTE_SIZE

        # @param other [Class] an array type, Integer, Float or Array
        # @return [Class, nil] the type of a result that has both as operands
        def upcast(other) = self::UPCAST[other]
      end

      # An array with no data yet. {#fill}, {#store}, `seq` or `rand` gives it some.
      # @param shape [Array<Integer>] as arguments, or as one Array
      def initialize(*shape)
        raise TypeError, "NArray has no element type: use a subclass, such as SFloat" if instance_of?(NArray)

        shape = shape.first if shape.size == 1 && shape.first.is_a?(Array)
        raise ArgumentError, "#{shape.size} dimensions are more than #{MAX_DIMENSIONS}" if shape.size > MAX_DIMENSIONS

        shape = shape.map { Elements.integer(_1) }
        raise ArgumentError, "the shape #{shape} has a negative length" if shape.any?(&:negative?)

        Native.reset(self, shape)
      end

      # @return [Array<Integer>] the length of each axis
      def shape = Native.shape(self)

      # @return [Integer] the number of axes
      def ndim = Native.ndim(self)
      alias rank ndim

      # @return [Integer] the number of elements
      def size = Native.size(self)
      alias length size
      alias total size

      # @return [Boolean]
      def empty? = Native.size(self).zero?

      # @return [Integer] the length of {#to_binary}
      def byte_size = (size * self.class.byte_size).ceil

      # @return [Boolean] whether the elements lie side by side, the last axis varying fastest
      def contiguous? = Native.contiguous?(self)

      # @return [Boolean] whether this is a view whose elements lie side by side, the first axis varying fastest
      def fortran_contiguous? = Native.view?(self) && transpose.contiguous?

      # @return [true]
      def row_major? = true

      # @return [false]
      def column_major? = false

      # Starts the work that the values wait for, and returns at once.
      # @return [self]
      def evaluate = tap { Native.evaluate(self) }

      # Gives zeros to an array that has no data.
      # @return [self]
      def allocate = Native.allocated?(self) ? self : fill(0)

      # Gives up the data now, rather than when the array is collected. It does nothing to a view.
      # @return [self]
      def free = tap { Native.free(writable) unless Native.view?(self) }

      # Refuses writes from now on, also those through this array's views.
      # @return [self]
      def freeze
        Native.freeze(self) unless Native.view?(self)
        super
      end

      # @return [NArray] a view that operations write their results to, if type and shape allow
      def inplace = view.inplace!

      # Makes operations write their results to this array.
      # @return [self]
      def inplace! = flag(INPLACE, true)

      # Undoes {#inplace!}.
      # @return [self]
      def out_of_place! = flag(INPLACE, false)
      alias not_inplace! out_of_place!

      # @return [Boolean]
      def inplace? = Native.flags(self).anybits?(INPLACE)

      # @return [NArray] a new array of the same values
      def copy = Native.cast(self, self.class)

      # @return [Boolean] whether the shapes and all elements are equal
      def ==(other)
        other = Operands.like(self, other, ForeignArrays.array?(other) ? NArray : self.class) unless other.is_a?(NArray)
        shape == other.shape && (empty? || Operands.read_only(self).eq(Operands.read_only(other)).all?)
      end

      private

      def initialize_copy(other)
        Native.replace(self, Native.cast(other, self.class))
        Native.set_flags(self, Native.flags(other) & BYTE_SWAPPED)
        @marked_axes &&= nil
      end

      # Ruby freezes a clone without calling `freeze`.
      def initialize_clone(other, freeze: nil)
        super
        Native.freeze(self) if freeze.nil? ? other.frozen? : freeze
      end

      def flag(bit, set) = tap { Native.set_flags(self, set ? Native.flags(self) | bit : Native.flags(self) & ~bit) }

      def writable = frozen? ? raise(FrozenError.new("can't modify frozen #{self.class}", receiver: self)) : self
    end
  end
end
