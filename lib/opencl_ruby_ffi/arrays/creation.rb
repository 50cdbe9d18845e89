# frozen_string_literal: true

module OpenCL
  module Arrays
    class NArray
      class << self
        # @example
        #   SFloat[[1, 2], [3, 4]]
        #   Int32[1..5]
        # @return [NArray] of this type or, when called on NArray itself, of the type that holds the elements
        def [](*elements) = cast(elements)

        # Converts an array, a Numo array, an NArray of the narray gem, a number, or anything that has `to_a`.
        # @return [NArray] the object itself, if it has this type already
        def cast(object)
          case object
          when self then object
          when NArray then Native.cast(object, self)
          when Array then NestedList.new(object).then { _1.to_array(equal?(NArray) ? _1.type : self) }
          when Numeric then type_for(object).then { Native.number(_1, Elements.number(_1, object)) }
          else cast(ForeignArrays.array?(object) ? ForeignArrays.upload(object) : listed(object))
          end
        end

        # Like {cast}, but gives at least one dimension, and leaves an array's type alone.
        # @return [NArray]
        def asarray(object)
          Axes.at_least((object.is_a?(NArray) || ForeignArrays.array?(object) ? NArray : self).cast(object), 1)
        end

        # @return [Array<Integer>] the shape that {cast} would give to a Ruby Array
        def array_shape(list) = list.is_a?(Array) ? NestedList.new(list).shape : []

        # @return [Class] the type that `NArray.cast` would choose
        def array_type(object)
          case object
          when NArray then object.class
          when Array then NestedList.new(object).type
          when Numeric then NestedList.new([object]).type
          else
            raise TypeError, "#{object.class} has no element type" unless ForeignArrays.array?(object)

            ForeignArrays.type(object)
          end
        end

        # @return [NArray] with no data, and the shape that {cast} would give
        def new_like(object) = type_for(object).new(object.respond_to?(:shape) ? object.shape : array_shape(object))

        # @return [NArray]
        def zeros(*shape) = new(*shape).fill(0)

        # @return [NArray]
        def ones(*shape) = new(*shape).fill(1)

        # @return [NArray] with ones on the diagonal, and square if given one length
        def eye(rows, *more) = new(rows, *(more.empty? ? [rows] : more)).eye

        # @return [NArray] evenly spaced numbers, both ends included
        def linspace(first, last, count = 100) = new(count).seq(first, spacing(first, last, count))

        # @return [NArray] the powers of `base` whose exponents are evenly spaced
        def logspace(first, last, count = nil, base = nil)
          new(count ||= 50).logseq(first, spacing(first, last, count), base)
        end

        # An array over the memory of a Buffer, with no copy. Operations on it are enqueued at the call.
        # @param buffer [Buffer]
        # @param shape [Array<Integer>, Integer, nil] by default, as many elements as fit
        # @return [NArray]
        def wrap(buffer, shape = nil)
          raise TypeError, "expected a Buffer, got #{buffer.class}" unless buffer.is_a?(Buffer)

          Native.wrap(self, buffer, new(shape || (buffer.size / Types::BYTES.fetch(self, 1))).shape)
        end

        private

        def type_for(object) = equal?(NArray) ? array_type(object) : self

        def spacing(first, last, count) = count > 1 ? (last - first) / (count - 1.0) : 0

        def listed(object)
          unless object.respond_to?(:to_a)
            raise equal?(NArray) ? TypeError : CastError, "cannot cast #{object.class} to #{self}"
          end
          return [object] if object.is_a?(Range) || object.is_a?(Enumerator::ArithmeticSequence)

          Array.try_convert(object.to_a) or raise TypeError, "#{object.class}#to_a did not give an Array"
        end
      end

      # @return [NArray] `type.cast(self)`
      def cast_to(type) = type.cast(self)

      # Numo's hook for casts between unknown types.
      # @return [nil]
      def coerce_cast(_type) = nil

      # Lets a number be the left operand.
      # @return [Array(NArray, NArray)]
      def coerce(other)
        type = self.class::UPCAST[other.class] or return coerce(Operands.for(self, other))

        [other.is_a?(Numeric) ? Native.number(type, other, self) : Operands.like(self, other, type), self]
      end

      # @return [NArray] of the same type and shape, with no data
      def new_narray = blank(shape)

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

      # An array with no data, in the context of this one.
      def blank(shape, type = self.class) = Queues.beside(self) { type.new(shape) }
    end
  end
end
