# frozen_string_literal: true

module OpenCL
  module Arrays
    class NArray
      # Writes other values over these. An array is broadcast. A Ruby Array is not: it is cut, or filled up with zeros.
      # @param source [NArray, Array, Numeric, Numo::NArray]
      # @return [self]
      def store(source)
        source = case source
                 when NArray then source
                 when Numeric then Elements.number(self.class, source)
                 when Array then Queues.beside(self) { NestedList.new(source).to_array(self.class, Axes.pad(shape, 1)) }
                 else ForeignArrays.array?(source) ? Operands.like(self, source, NArray) : unstorable(source)
                 end
        Native.store(writable, source)
      end

      # @return [self] with the value in every element
      def fill(value) = Native.store(writable, Elements.number(self.class, value))

      private

      def unstorable(source) = raise(CastError, "cannot store #{source.class} in #{self.class}")
    end

    module Numbers
      # Fills with `first`, `first + step` and so on.
      # @return [self]
      def seq(first = nil, step = nil) = store(sequence(first || 0, step || 1))
      alias indgen seq

      # Fills a diagonal of the last two axes with a value, and the rest with zeros.
      # @param offset [Integer] the diagonal: 0 is the main one, and those above it are positive
      # @return [self]
      def eye(value = 1, offset = 0)
        value = Operands.like(self, Elements.number(self.class, value))
        diagonal(offset) # raises unless there is one
        store(Native.apply(:select, diagonal_numbers.eq(offset), value, 0))
      end

      private

      def sequence(first, step)
        return Operands.positions(self, self.class, shape) if first.eql?(0) && step.eql?(1)
        return (Operands.positions(self, Int64, shape) * step) + first if is_a?(Integers) && [first, step].all?(Integer)

        values = fractional_sequence(*[first, step].map { Elements.real(_1) })
        is_a?(Integers) ? Int64.cast(values) : values
      end

      # Numo rounds the two numbers to the type, and then computes with doubles.
      def fractional_sequence(*numbers)
        first, step = is_a?(SFloat) ? numbers.pack("f*").unpack("f*") : numbers
        type = Native.queue_of(self).device.extensions.include?("cl_khr_fp64") ? DFloat : SFloat
        (Operands.positions(self, type, shape) * step) + first
      end
    end

    module Floats
      # Fills with `base**first`, `base**(first + step)` and so on. The base is 10 by default.
      # @return [self]
      def logseq(first, step, base = nil) = store(Elements.real(base || 10)**self.class.cast(sequence(first, step)))
    end
  end
end
