# frozen_string_literal: true

module OpenCL
  module Arrays
    class NArray
      class << self
        # @!method [](*elements)
        #   @example
        #     SFloat[[1, 2], [3, 4]]
        #     Int32[1..5]
        #   @return [NArray] of this type or, when called on NArray itself, of the type that holds the elements

        # @!method cast(object)
        #   Converts an array, a Numo array, an NArray of the narray gem, a number, or anything that has `to_a`.
        #   @return [NArray] the object itself, if it has this type already
        #   @raise [CastError] if a complex array is to become a real one

        # @!method zeros(*shape)
        #   @return [NArray]

        # @!method ones(*shape)
        #   @return [NArray]

        # Like {cast}, but gives at least one dimension, and leaves an array's type alone.
        # @return [NArray]
        def asarray(object)
          keeps_type = object.is_a?(NArray) || ForeignArrays.array?(object)
          Axes.at_least((keeps_type ? NArray : self).cast(object), 1)
        end

        # @return [Array<Integer>] the shape that {cast} would give to a Ruby Array
        def array_shape(list) = list.is_a?(Array) ? NestedList.new(list).shape : []

        # @return [Class] the type that `NArray.cast` would choose
        def array_type(object)
          case object
          when NArray then Native.type_of(object)
          when Array then NestedList.new(object).type
          when Numeric then NestedList.new([object]).type
          else
            raise TypeError, "#{object.class} has no element type" unless ForeignArrays.array?(object)

            ForeignArrays.type(object)
          end
        end

        # @return [NArray] with no data, and the shape that {cast} would give
        def new_like(object) = type_for(object).new(object.respond_to?(:shape) ? object.shape : array_shape(object))

        # @return [NArray] with ones on the diagonal, and square if given one length
        def eye(rows, *more)
          Types.check(self, Numbers, :eye)
          new(rows, *(more.empty? ? [rows] : more)).eye
        end

        # @return [NArray] evenly spaced numbers, both ends included
        def linspace(first, last, count = 100)
          Types.check(self, Numbers, :linspace)
          count = Elements.integer(count)
          new(count).seq(first, Sequences.spacing(first, last, count))
        end

        # @return [NArray] the powers of `base` whose exponents are evenly spaced
        def logspace(first, last, count = nil, base = nil)
          Types.check(self, Inexact, :logspace)
          count = Elements.integer(count || 50)
          new(count).logseq(first, Sequences.spacing(first, last, count), base)
        end

        # An array over the memory of a Buffer, with no copy. Operations on it are enqueued at the call.
        # @param buffer [Buffer]
        # @param shape [Array<Integer>, Integer, nil] by default, as many elements as fit
        # @return [NArray]
        def wrap(buffer, shape = nil)
          raise TypeError, "expected a Buffer, got #{buffer.class}" unless buffer.is_a?(Buffer)

          Native.wrap(self, buffer, shape || (buffer.size / Types[self].bytes))
        end

        private

        def type_for(object) = equal?(NArray) ? array_type(object) : self
      end

      # @!method coerce(other)
      #   Lets a number be the left operand.
      #   @return [Array(NArray, NArray)]

      # @return [NArray] `type.cast(self)`
      def cast_to(type)
        return type.cast(self) if type.is_a?(Class) && type.respond_to?(:cast)

        raise TypeError, "expected an array type such as SFloat, got #{Elements.describe(type)}"
      end

      # Numo's hook for casts between unknown types.
      # @return [nil]
      def coerce_cast(_type) = nil

      # @return [NArray] of the same type and shape, with no data
      def new_narray = blank(shape, self.class)

      # @return [NArray] of the same type and shape
      def new_fill(value) = new_narray.fill(value)

      # (see #new_fill)
      def new_zeros = new_fill(0)

      # (see #new_fill)
      def new_ones = new_fill(1)

      # Copies the values to the host. The program must have loaded Numo.
      # @return [Numo::NArray] of the same type and shape
      def to_numo = ForeignArrays.to_numo(self)

      private

      # An array with no data.
      def blank(shape, type = Native.type_of(self)) = Queues.beside(self) { type.new(shape) }
    end
  end
end
