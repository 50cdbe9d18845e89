# frozen_string_literal: true

require_relative "types"

module OpenCL
  module Arrays
    class NArray
      BIG_ENDIAN_HOST = [1].pack("S") == [1].pack("n")
      private_constant :BIG_ENDIAN_HOST

      class << self
        # @!method from_binary(bytes, shape = nil)
        #   Reads elements in the host's byte order. Bits are packed eight to a byte, the lowest first.
        #   `shape` is an Array or a size: by default, as many elements as the String holds.
        #   @return [NArray]

        alias from_string from_binary
      end

      # @!method store_binary(bytes, offset = 0)
      #   Writes elements as {from_binary} reads them.
      #   @param offset [Integer] the bytes to skip
      #   @return [Integer] the bytes that were read

      # @!method to_binary
      #   @return [String] the elements, as {from_binary} reads them

      alias to_string to_binary

      # @return [NArray] with the bytes of each element reversed
      def swap_byte
        swapped = !byte_swapped?
        Native.set_byte_swapped(Operands.result_for(self, Native.apply(:swap_byte, self)), swapped)
      end

      # @!method byte_swapped?
      #   @return [Boolean] whether {#swap_byte} has taken the elements out of the host's order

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
