# frozen_string_literal: true

require_relative "types"

module OpenCL
  module Arrays
    module Complexes
      alias angle arg
      alias conjugate conj

      # Writes the real parts, and keeps the imaginary ones.
      # @param values [NArray, Array, Numeric] real numbers, which are broadcast
      # @return [NArray] the values, as an array
      def set_real(values) = store_part(values) { [_1, imag] }
      alias real= set_real

      # Writes the imaginary parts, and keeps the real ones.
      # @param (see #set_real)
      # @return (see #set_real)
      def set_imag(values) = store_part(values) { [real, _1] }
      alias imag= set_imag

      private

      # The block gives both parts.
      def store_part(values)
        part = Operands.like(self, values, Types[self].real)
        allocate
        store(Native.apply(:complex, *yield(part)))
        part
      end
    end
  end
end
