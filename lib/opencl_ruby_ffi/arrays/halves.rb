# frozen_string_literal: true

require_relative "types"

module OpenCL
  module Arrays
    class SFloat
      class << self
        # Reads IEEE floats of 16 bits, as {from_binary} reads other elements.
        # @param shape [Array<Integer>, Integer, nil] by default, as many elements as the String holds
        # @return [SFloat]
        def from_half(bytes, shape = nil) = from_bits(UInt16.from_binary(bytes, shape), 10)

        # Reads bfloat16, which has the range of a single and 8 of its 24 bits of precision.
        # @param shape [Array<Integer>, Integer, nil] by default, as many elements as the String holds
        # @return [SFloat]
        def from_bfloat16(bytes, shape = nil) = from_bits(UInt16.from_binary(bytes, shape), 7)

        private

        # After the sign comes the exponent, and then so many bits of the fraction.
        def from_bits(bits, fraction_bits)
          exponent = (bits & 0x7fff) >> fraction_bits
          fraction = bits & ((1 << fraction_bits) - 1)
          special = SFloat.where(fraction.eq(0), ::Float::INFINITY, ::Float::NAN)
          magnitude = where(exponent.eq(0x7fff >> fraction_bits), special, finite(exponent, fraction, fraction_bits))
          where(bits.ge(0x8000), -magnitude, magnitude)
        end

        # A denormal has no leading one, and the exponent of the smallest normal number.
        def finite(exponent, fraction, fraction_bits)
          significand = NArray.where(exponent.eq(0), fraction, fraction | (1 << fraction_bits))
          bias = 0x3fff >> fraction_bits
          NMath.ldexp(SFloat.cast(significand), SFloat.cast(exponent.clip(1, nil)) - (bias + fraction_bits))
        end
      end
    end
  end
end
