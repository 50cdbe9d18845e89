# frozen_string_literal: true

module OpenCL
  module Arrays
    # Checks and converts the numbers that methods are given. An array with no dimensions counts as its element.
    module Elements
      class << self
        # An Integer, a Float or a Complex of Floats, for an element of the type.
        def number(type, value)
          value = extract(value)
          return value && value != 0 ? 1 : 0 if type == Bit
          return integer(value, 65) if type < Integers
          return ::Float::NAN if value.nil?

          type < Complexes ? complex(value) : real(value)
        end

        def integer(value, bits = 64)
          whole = Integer.try_convert(extract(value)) or raise TypeError, "expected an Integer, got #{describe(value)}"
          whole.bit_length < bits ? whole : raise(RangeError, "#{whole} does not fit in 64 bits")
        end

        # As in Numo, `to_f` is enough, but for text and nil.
        def real(value)
          value = extract(value)
          convertible = value.respond_to?(:to_f) && !(value in String | nil | NArray)
          Float(convertible ? value : numeric(value))
        end

        def complex(value) = Complex(*numeric(value).rect.map { Float(_1) })

        def numeric(value)
          value = extract(value)
          value.is_a?(Numeric) ? value : raise(TypeError, "expected a number, got #{describe(value)}")
        end

        def extract(value) = value.is_a?(NArray) ? value.extract : value

        # A short text for a message.
        def describe(value) = value.is_a?(NArray) ? "an array of shape #{value.shape}" : value.inspect[0, 40]
      end
    end
    private_constant :Elements
  end
end
