# frozen_string_literal: true

module OpenCL
  module Arrays
    # An array of any number of dimensions, in the memory of a device. Each element type is a subclass.
    class NArray
      # The version of Numo::NArray whose interface this is.
      VERSION = "0.9.2.1"

      # An object cannot become an array of the type.
      class CastError < StandardError; end
      # An axis does not exist, or an array has too few.
      class DimensionError < StandardError; end
      # The arguments of an operation contradict each other.
      class OperationError < StandardError; end
      # Shapes do not fit each other, or an array is empty.
      class ShapeError < StandardError; end
      # Never raised here. Numo raises it for the `abs` of a type's lowest integer.
      class ValueError < StandardError; end
    end

    # The methods of every type but {Bit}.
    module Numbers; end
    # The class methods of every type but {Bit}.
    module NumberType; end
    # The methods of the integer types.
    module Integers; end
    # The methods of {SFloat} and {DFloat}.
    module Floats; end
    private_constant :Numbers, :NumberType, :Integers, :Floats

    # Zeros and ones, as comparisons give them.
    class Bit < NArray; end
    # Signed integers of 8 bits.
    class Int8 < NArray; end
    # Signed integers of 16 bits.
    class Int16 < NArray; end
    # Signed integers of 32 bits.
    class Int32 < NArray; end
    # Signed integers of 64 bits.
    class Int64 < NArray; end
    # Unsigned integers of 8 bits.
    class UInt8 < NArray; end
    # Unsigned integers of 16 bits.
    class UInt16 < NArray; end
    # Unsigned integers of 32 bits.
    class UInt32 < NArray; end
    # Unsigned integers of 64 bits.
    class UInt64 < NArray; end
    # Floats of 32 bits.
    class SFloat < NArray; end
    # Floats of 64 bits. The device must have `cl_khr_fp64`.
    class DFloat < NArray; end

    # Another name for {SFloat}.
    Float32 = SFloat
    # Another name for {DFloat}.
    Float64 = DFloat

    # What tells the element types apart.
    module Types
      # Type => its directive for `Array#pack`. On the device, a Bit takes a byte.
      DIRECTIVES = { Bit => "C*", UInt8 => "C*", Int8 => "c*", UInt16 => "S*", Int16 => "s*", UInt32 => "L*",
                     Int32 => "l*", UInt64 => "Q*", Int64 => "q*", SFloat => "f*", DFloat => "d*" }.freeze
      BYTES = DIRECTIVES.transform_values { [0].pack(_1).bytesize }.freeze
      SIGNED = [Int8, Int16, Int32, Int64].freeze
      UNSIGNED = [UInt8, UInt16, UInt32, UInt64].freeze
      FLOAT_LIMITS = { SFloat => { MIN: 2.0**-126, MAX: (2 - (2.0**-23)) * (2.0**127), EPSILON: 2.0**-23 },
                       DFloat => { MIN: ::Float::MIN, MAX: ::Float::MAX, EPSILON: ::Float::EPSILON } }.freeze
      # Two types give the later one in DIRECTIVES, except for these.
      MIXED_SIGNS = { [Int8, UInt16] => Int32, [Int8, UInt32] => Int64, [Int8, UInt64] => Int64,
                      [Int16, UInt32] => Int32, [Int16, UInt64] => Int64, [Int32, UInt64] => Int64 }.freeze
      LEFT_OUT = %i[SComplex DComplex Complex32 Complex64 RObject Struct].freeze

      class << self
        def left_out(what) = "complex and object arrays are left out of OpenCL::Arrays, so it has none for #{what}"

        # The type of the positions among so many elements.
        def index_for(count) = count > Int32::MAX ? Int64 : Int32

        def constants_of(type)
          bytes = BYTES.fetch(type)
          { ELEMENT_BIT_SIZE: type == Bit ? 1 : 8 * bytes, ELEMENT_BYTE_SIZE: type == Bit ? 0.125 : bytes,
            CONTIGUOUS_STRIDE: bytes, UPCAST: upcasts(type).freeze, **limits(type, 8 * bytes) }
        end

        private

        def limits(type, bits)
          return { MIN: -(2**(bits - 1)), MAX: (2**(bits - 1)) - 1 } if SIGNED.include?(type)

          UNSIGNED.include?(type) ? { MIN: 0, MAX: (2**bits) - 1 } : FLOAT_LIMITS.fetch(type, {})
        end

        def upcasts(type)
          order = DIRECTIVES.keys
          with_types = order.to_h { |other| [other, (order & [type, other]).then { MIXED_SIGNS.fetch(_1, _1.last) }] }
          { Array => type, Integer => type, ::Float => type == SFloat ? SFloat : DFloat, **with_types }
        end
      end

      DIRECTIVES.each_key do |type|
        constants_of(type).each { |name, value| type.const_set(name, value) }
        type.extend(NumberType).include(FLOAT_LIMITS.key?(type) ? Floats : Integers, Numbers) unless type == Bit
      end
    end
    private_constant :Types

    # Explains the absence of Numo's complex and object types.
    # @raise [NameError]
    def self.const_missing(name)
      return super unless Types::LEFT_OUT.include?(name.to_sym)

      raise NameError.new(Types.left_out(name), name, receiver: self)
    end
  end
end
