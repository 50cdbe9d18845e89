# frozen_string_literal: true

require_relative "types"

module OpenCL
  module Arrays
    # Functions of each element. They take arrays, Ruby Arrays and numbers, and integers give a {DFloat}.
    module NMath; end

    class SFloat
      # The functions of {NMath}, for arguments cast to {SFloat}.
      module Math; end
    end

    class DFloat
      # The functions of {NMath}, for arguments cast to {DFloat}.
      module Math; end
    end

    # The functions of NMath. `rake doc` and `rake rbs` read these tables too.
    module Functions
      UNARY = {
        sqrt: "The square root", cbrt: "The cube root", exp: "e to the power", exp2: "2 to the power",
        exp10: "10 to the power", expm1: "`exp(x) - 1`, exact near zero", log: "The natural logarithm",
        log2: "The logarithm to base 2", log10: "The logarithm to base 10", log1p: "`log(1 + x)`, exact near zero",
        sin: "The sine", cos: "The cosine", tan: "The tangent", asin: "The arc sine", acos: "The arc cosine",
        atan: "The arc tangent", sinh: "The hyperbolic sine", cosh: "The hyperbolic cosine",
        tanh: "The hyperbolic tangent", asinh: "The inverse of `sinh`", acosh: "The inverse of `cosh`",
        atanh: "The inverse of `tanh`", sinc: "`sin(x) / x`", erf: "The error function", erfc: "`1 - erf(x)`"
      }.freeze
      BINARY = { atan2: "The arc tangent of `x / y`, in the right quadrant", hypot: "`sqrt(x**2 + y**2)`",
                 ldexp: "`x * 2**y`" }.freeze

      class << self
        # @param type [Class, nil] nil to choose it from the arguments
        def define(owner, type)
          UNARY.each_key do |name|
            owner.define_singleton_method(name) { |x| Native.apply(name, Functions.one(type, x)) }
          end
          BINARY.each_key do |name|
            owner.define_singleton_method(name) { |x, y| Native.apply(name, *Functions.several(type, x, y)) }
          end
          owner.define_singleton_method(:frexp) { |x| Functions.frexp(Functions.one(type, x).view) }
        end

        def frexp(values) = %i[mantissa exponent].map { Native.apply(_1, values) }

        def one(type, value) = value.is_a?(type || Floats) ? value : several(type, value).first

        def several(type, *values)
          type ||= values.map { NArray.array_type(_1) }.inject(:upcast)
          raise TypeError, "NMath does not take Bit arrays; cast to a float type first" if type == Bit

          Operands.together(type == SFloat ? SFloat : DFloat, values)
        end
      end

      define(NMath, nil)
      [SFloat, DFloat].each { define(_1::Math, _1) }
    end
    private_constant :Functions

    module NMath
      # The type of an argument => the module that computes for it.
      DISPATCH = (Types::DIRECTIVES.keys - [Bit]).to_h { [_1, _1 == SFloat ? SFloat::Math : DFloat::Math] }.freeze
    end
  end
end
