# frozen_string_literal: true

module OpenCL
  module Arrays
    class NArray
      MARSHAL_VERSION = 1
      BIG_ENDIAN_HOST = [1].pack("S") == [1].pack("n")
      private_constant :MARSHAL_VERSION, :BIG_ENDIAN_HOST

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
        swapped = !byte_swapped?
        (is_a?(Bit) ? Operands.result_for(self, copy) : Native.apply(:swap_byte, self)).send(:flag, BYTE_SWAPPED, swapped)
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

      # @return [Array] the format's version, the shape, 1 if the highest byte comes first or else 0, and {#to_binary}
      def marshal_dump = [MARSHAL_VERSION, shape, network_order? ? 1 : 0, to_binary]

      # Takes what {#marshal_dump} gave, in the host's byte order and on the current device.
      # @return [self]
      # @raise [ArgumentError] if the data is damaged, or of another version
      def marshal_load(data)
        _, shape, order, bytes = check_marshalled(data)
        loaded = self.class.from_binary(bytes, shape)
        Native.replace(writable, (order == 1) == BIG_ENDIAN_HOST ? loaded : loaded.swap_byte)
        flag(BYTE_SWAPPED, false)
      end

      private

      def check_marshalled(data)
        if (data in [Integer => version, *]) && version != MARSHAL_VERSION
          raise ArgumentError, "the marshalled array is of version #{version}; this gem reads version #{MARSHAL_VERSION}"
        end
        if (data in [MARSHAL_VERSION, Array => shape, 0 | 1, String => bytes]) && shape.all?(Integer) && shape.all?(0...(2**63))
          return data if bytes.bytesize == (shape.inject(1, :*) * self.class.byte_size.to_r).ceil
        end
        raise ArgumentError, "the marshalled #{self.class} is damaged: it is not a version, a shape, a byte order " \
                             "and the bytes of that many elements"
      end
    end
  end
end
