# frozen_string_literal: true

module OpenCL
  module Arrays
    # Converts between Ruby's numbers and the elements of a type.
    module Elements
      class << self
        # An Integer or a Float that the extension takes as an element of the type.
        def number(type, value)
          raise TypeError, Types.left_out(value.inspect) if value.is_a?(Complex)
          return value && value != 0 ? 1 : 0 if type == Bit
          return integer(value, 65) unless type < Floats

          value.nil? ? ::Float::NAN : real(value)
        end

        def integer(value, bits = 64)
          whole = Integer.try_convert(value) or raise TypeError, "expected an Integer, got #{value.inspect[0, 40]}"
          whole.bit_length < bits ? whole : raise(RangeError, "#{value} does not fit in 64 bits")
        end

        def real(value)
          return value.to_f if value.is_a?(Numeric) && value.real?

          raise TypeError, "expected a real number, got #{value.inspect[0, 40]}"
        end

        def pack(type, values)
          plain = type != Bit && (values.all?(::Float) || values.grep_v(Integer).all?(::Float))
          values = values.map { number(type, _1) } unless plain
          bytes = values.pack(Types::DIRECTIVES.fetch(type))
          values.minmax.each { check_range(type, _1.to_i) } if type < Integers && !values.empty?
          bytes
        end

        # The elements as they are on the device, in row-major order.
        def bytes(array) = Native.download(array, "\0".b * (array.size * Types::BYTES.fetch(array.class)))

        def list(array) = bytes(array).unpack(Types::DIRECTIVES.fetch(array.class))

        private

        # As in Numo, a number wraps to a narrow type if C's int can hold it.
        def check_range(type, value)
          half = 1 << ([type::ELEMENT_BIT_SIZE, 32].max - 1)
          return if value >= -half && value < (type::MIN.zero? ? 2 * half : half)

          raise RangeError, "#{value} is out of range for #{type}"
        end
      end
    end
    private_constant :Elements
  end
end
