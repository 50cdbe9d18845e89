# frozen_string_literal: true

require_relative "../opencl_types"

module OpenCL
  # The type of {Half}. Its C type is that of UShort, so it needs an object of its own to have its own methods.
  class HalfType < FFI::Type::Mapped
    INFINITY = 0x7C00
    NAN = 0x7E00
    SIGN = 0x8000

    def initialize = super(Module.new.extend(FFI::DataConverter).tap { _1.native_type(:uint16) })

    # @return [Half1] one that holds these bits
    def new(*bits) = Half1.new(*bits)

    # Converts to IEEE half precision, rounding ties to even. What is too large becomes infinity.
    # @param numbers [Enumerable<Numeric>]
    # @return [String] two bytes for each number, ready for a transfer
    def pack(numbers) = Array(numbers).map { encode(Float(_1)) }.pack("S*")

    # @param bytes [String] halves, as {#pack} gives them
    # @return [Array<::Float>]
    def unpack(bytes)
      raise TypeError, "expected a String, not #{bytes.class}" unless bytes.is_a?(String)
      raise ArgumentError, "#{bytes.bytesize} bytes are not a whole number of halves" if bytes.bytesize.odd?

      bytes.unpack("S*").map { decode(_1 & ~SIGN) * (_1.anybits?(SIGN) ? -1 : 1) }
    end

    private

    def encode(number)
      return NAN if number.nan?

      sign = (1 / number).negative? || number.negative? ? SIGN : 0
      size = [number.abs, 65_536.0].min
      # Subnormal numbers share the smallest exponent, and a rounding carry moves into the exponent by itself.
      exponent = Math.frexp([size, 2.0**-14].max).last
      sign | (((exponent + 13) << 10) + Math.ldexp(size, 11 - exponent).round(half: :even))
    end

    def decode(bits)
      return bits == INFINITY ? ::Float::INFINITY : ::Float::NAN if bits >= INFINITY

      exponent = [bits >> 10, 1].max
      Math.ldexp(bits - ((exponent - 1) << 10), exponent - 25)
    end
  end
  private_constant :HalfType

  # The FFI type of `half`, with `pack` and `unpack` to convert Floats.
  Half = HalfType.new
end
