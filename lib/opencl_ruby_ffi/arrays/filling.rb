# frozen_string_literal: true

module OpenCL
  module Arrays
    module Numbers
      # Fills with `first`, `first + step` and so on.
      # @return [self]
      def seq(first = nil, step = nil) = store(sequence(first || 0, step || 1))
      alias indgen seq

      # Fills a diagonal of the last two axes with a value, and the rest with zeros.
      # @param offset [Integer] the diagonal: 0 is the main one, and those above it are positive
      # @return [self]
      def eye(value = 1, offset = 0)
        value = Operands.like(self, Elements.number(Native.type_of(self), value))
        offset = Elements.integer(offset)
        diagonal(offset) # raises unless there is one
        store(Native.apply(:select, diagonal_numbers.eq(offset), value, 0))
      end

      private

      def sequence(first, step)
        first = Elements.numeric(first)
        step = Elements.numeric(step)
        Queues.beside(self) { Sequences.arithmetic(Native.type_of(self), shape, first, step) }
      end
    end

    module Inexact
      # Fills with `base**first`, `base**(first + step)` and so on. The base is 10 by default.
      # @return [self]
      def logseq(first, step, base = nil)
        type = Native.type_of(self)
        store(Native.apply(:**, Elements.number(type, base || 10), type.cast(sequence(first, step))))
      end
    end
  end
end
