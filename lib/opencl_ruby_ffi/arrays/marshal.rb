# frozen_string_literal: true

module OpenCL
  module Arrays
    class NArray
      MARSHAL_VERSION = 1
      MAX_DIMENSIONS = 62
      private_constant :MARSHAL_VERSION, :MAX_DIMENSIONS

      # @return [Array] the format's version, the shape, 1 if the highest byte comes first or else 0, and {#to_binary}
      def marshal_dump = [MARSHAL_VERSION, shape, network_order? ? 1 : 0, to_binary]

      # Takes what {#marshal_dump} gave, in the host's byte order and on the current device.
      # @return [self]
      # @raise [ArgumentError] if the data is damaged, or of another version
      def marshal_load(data)
        check_marshalled(data)
        _, shape, order, bytes = data
        loaded = self.class.from_binary(bytes, shape)
        Native.replace(self, (order == 1) == BIG_ENDIAN_HOST ? loaded : loaded.swap_byte)
        Native.set_byte_swapped(self, false)
      end

      private

      def check_marshalled(data)
        case data
        in [MARSHAL_VERSION, Array => shape, 0 | 1, String => bytes] if bytes.bytesize == bytes_for(shape) then nil
        in [Integer => version, *] if version != MARSHAL_VERSION
          raise ArgumentError, "the marshalled array is of version #{version}, and this gem reads #{MARSHAL_VERSION}"
        else
          raise ArgumentError, "the marshalled #{self.class} is damaged: it is not a version, a shape, a byte order " \
                               "and the bytes of that many elements"
        end
      end

      def bytes_for(shape)
        return unless shape.size <= MAX_DIMENSIONS && shape.all?(Integer) && shape.all?(0...(2**63))

        (shape.inject(1, :*) * self.class.byte_size.to_r).ceil
      end
    end
  end
end
