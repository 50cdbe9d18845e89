# frozen_string_literal: true

module OpenCL
  module Arrays
    class NArray
      BIG_ENDIAN_HOST = [1].pack("S") == [1].pack("n")
      private_constant :BIG_ENDIAN_HOST

      class << self
        # Reads elements in the host's byte order. Bits are packed eight to a byte, the lowest first.
        # @param shape [Array<Integer>, Integer, nil] by default, as many elements as the String holds
        # @return [NArray]
        def from_binary(bytes, shape = nil)
          raise TypeError, "expected a String, got #{bytes.class}" unless bytes.is_a?(String)
          raise ArgumentError, "#{shape.inspect} is neither a size nor a shape" unless shape in Integer | Array | nil

          shape ||= (bytes.bytesize / byte_size).floor.nonzero? or raise ArgumentError, "the String holds no element"
          new(shape).tap { _1.store_binary(bytes) }
        end
        alias from_string from_binary
      end

      # Writes elements as {from_binary} reads them.
      # @param offset [Integer] the bytes to skip
      # @return [Integer] the bytes that were read
      def store_binary(bytes, offset = 0)
        raise TypeError, "expected a String, got #{bytes.class}" unless bytes.is_a?(String)

        offset = Elements.integer(offset)
        if offset.negative? || offset + byte_size > bytes.bytesize
          raise ArgumentError, "a String of #{bytes.bytesize} bytes has no #{byte_size} at offset #{offset}"
        end

        bytes = bytes.byteslice(offset, byte_size)
        bytes = bytes.unpack1("b#{size}").tr("01", "\0\1") if is_a?(Bit)
        store(Queues.beside(self) { Native.upload(self.class, shape, bytes) })
        byte_size
      end

      # @return [String] the elements, as {from_binary} reads them
      def to_binary = Elements.bytes(self).then { is_a?(Bit) ? [_1].pack("b*") : _1 }
      alias to_string to_binary

      # @return [NArray] with the bytes of each element reversed
      def swap_byte
        result = is_a?(Bit) ? Operands.result_for(self, copy) : Native.apply(:swap_byte, self)
        result.send(:flag, BYTE_SWAPPED, !byte_swapped?)
      end

      # @return [Boolean] whether {#swap_byte} has taken the elements out of the host's order
      def byte_swapped? = Native.flags(self).anybits?(BYTE_SWAPPED)

      # @return [Boolean]
      def host_order? = !byte_swapped?

      # @return [Boolean] whether the highest byte comes first
      def network_order? = byte_swapped? != BIG_ENDIAN_HOST

      # @return [Boolean] whether the lowest byte comes first
      def little_endian? = !network_order?
      alias vacs_order? little_endian?
      alias hton swap_byte

      # @return [NArray] self or {#swap_byte}, whichever is in the host's order
      def to_host = host_order? ? self : swap_byte

      # @return [NArray] self or {#swap_byte}, whichever is not in the host's order
      def to_swapped = byte_swapped? ? self : swap_byte

      # @return [NArray] self or {#swap_byte}, whichever has the highest byte first
      def to_network = network_order? ? self : swap_byte

      # @return [NArray] self or {#swap_byte}, whichever has the lowest byte first
      def to_vacs = little_endian? ? self : swap_byte
    end
  end
end
