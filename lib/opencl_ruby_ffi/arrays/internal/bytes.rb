# frozen_string_literal: true

module OpenCL
  module Arrays
    # Elements as Strings of bytes. There, eight bits share a byte, while in an array each has its own.
    module Bytes
      class << self
        def check(bytes)
          raise TypeError, "expected a String, got #{bytes.class}" unless bytes.is_a?(String)
        end

        # The bytes that the elements of a shape take.
        def size(type, shape) = ((shape.inject(1, :*) * Native.type_of(type)::ELEMENT_BIT_SIZE) + 7) / 8

        # The whole elements that the String holds.
        def count(type, bytes)
          (bytes.bytesize / type.byte_size).floor.nonzero? or
            raise ArgumentError, "the String has #{bytes.bytesize} bytes, too few for one element of #{type}"
        end

        def read(type, shape, bytes, offset)
          raise ArgumentError, "the offset #{offset} is negative" if offset.negative?

          needed = size(type, shape)
          raise ArgumentError, too_short(type, shape, bytes, offset) if offset + needed > bytes.bytesize

          bytes = bytes.byteslice(offset, needed) if needed < bytes.bytesize
          bytes = bytes.unpack1("b#{shape.inject(1, :*)}").tr("01", "\0\1") if type <= Bit
          Native.from_bytes(type, shape, bytes)
        end

        def write(array)
          bytes = array.on_device? ? download(array) : Native.host_bytes(array)
          array.is_a?(Bit) ? [bytes].pack("b*") : bytes
        end

        private

        # Straight into the String, with no copy kept on the host.
        def download(array) = Native.download(array, "\0".b * (array.size * Types[array].bytes))

        def too_short(type, shape, bytes, offset)
          "#{type} of shape #{shape} needs #{size(type, shape)} bytes, and the String has " \
            "#{[bytes.bytesize - offset, 0].max}#{" after offset #{offset}" if offset.positive?}"
        end
      end
    end
    private_constant :Bytes
  end
end
