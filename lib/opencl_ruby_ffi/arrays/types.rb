# frozen_string_literal: true

require_relative "../../opencl_ruby_ffi"

module OpenCL
  module Arrays
    # An array of any number of dimensions. Each element type is a subclass.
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
    # The methods of the integer and float types, whose elements have an order.
    module Reals; end
    # The class methods of the integer and float types.
    module RealType; end
    # The methods of the integer types.
    module Integers; end
    # The methods of the float and complex types.
    module Inexact; end
    # The methods of {SFloat} and {DFloat}.
    module Floats; end
    # The methods of {SComplex} and {DComplex}.
    module Complexes; end
    # The functions of the Rust extension that the other files are written with. None looks at `inplace`.
    module Native; end
    private_constant :Numbers, :Reals, :RealType, :Integers, :Inexact, :Floats, :Complexes, :Native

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
    class SFloat < NArray
      # The functions of {NMath}, for arguments cast to {SFloat}.
      module Math; end
    end

    # Floats of 64 bits.
    class DFloat < NArray
      # The functions of {NMath}, for arguments cast to {DFloat}.
      module Math; end
    end

    # Complex numbers whose two parts are floats of 32 bits.
    class SComplex < NArray
      # The complex functions of {NMath}, for arguments cast to {SComplex}.
      module Math; end
    end

    # Complex numbers whose two parts are floats of 64 bits.
    class DComplex < NArray
      # The complex functions of {NMath}, for arguments cast to {DComplex}.
      module Math; end
    end

    # Functions of each element. They take arrays, Ruby Arrays and numbers, and integers give a {DFloat}.
    module NMath; end

    # Another name for {SFloat}.
    Float32 = SFloat
    # Another name for {DFloat}.
    Float64 = DFloat
    # Another name for {SComplex}.
    Complex32 = SComplex
    # Another name for {DComplex}.
    Complex64 = DComplex

    OpenCL.const_get(:Native).load_arrays

    # Gives each type its constants and methods, from the extension's table of types.
    module Types
      # `bytes` is an element's size in memory, where a Bit takes a byte. `real` is the type of a complex one's parts.
      Row = ::Struct.new(:name, :kind, :bytes, :real, :least, :greatest, :epsilon)
      TABLE = Native.types.to_h { |type, *columns| [type, Row.new(*columns)] }.freeze
      MIXINS = { bit: [], signed: [Numbers, Reals, Integers], unsigned: [Numbers, Reals, Integers],
                 float: [Numbers, Reals, Inexact, Floats], complex: [Numbers, Inexact, Complexes] }.freeze
      LEFT_OUT = %i[RObject Struct].freeze

      class << self
        # The row of an array or of a class, which may be a subclass of the program's.
        def [](owner) = TABLE.fetch(Native.type_of(owner))

        def left_out(what) = "object and struct arrays are left out of OpenCL::Arrays, so it has none for #{what}"

        # The type of the positions among so many elements.
        def index_for(count) = count > Int32::MAX ? Int64 : Int32

        # For the methods that Numo has on NArray itself, though only some types can carry them out.
        def check(owner, mixin, method)
          type = Native.type_of(owner)
          raise TypeError, "#{method} does not work on #{type}; cast to another type first" unless type < mixin
        end

        private

        def sizes(row)
          return { ELEMENT_BIT_SIZE: 1, ELEMENT_BYTE_SIZE: 0.125, CONTIGUOUS_STRIDE: 1 } if row.kind == :bit

          { ELEMENT_BIT_SIZE: 8 * row.bytes, ELEMENT_BYTE_SIZE: row.bytes, CONTIGUOUS_STRIDE: row.bytes }
        end

        def limits(row) = { MIN: row.least, MAX: row.greatest, EPSILON: row.epsilon }.compact

        def upcasts(type)
          with_numbers = [1, 1.0, 1i].to_h { [_1.class, Native.type_with_number(type, _1)] }
          with_types = TABLE.keys.to_h { [_1, Native.promote(type, _1)] }
          { Array => type, **with_numbers, **with_types }.freeze
        end
      end

      TABLE.each do |type, row|
        { **sizes(row), **limits(row), UPCAST: upcasts(type) }.each { |name, value| type.const_set(name, value) }
        MIXINS.fetch(row.kind).each { type.include(_1) }
        type.extend(RealType) if type < Reals
      end
    end
    private_constant :Types

    # Explains the absence of Numo's object and struct types.
    # @raise [NameError]
    def self.const_missing(name)
      return super unless Types::LEFT_OUT.include?(name.to_sym)

      raise NameError.new(Types.left_out(name), name, receiver: self)
    end
  end
end
