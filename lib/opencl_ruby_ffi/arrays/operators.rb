# frozen_string_literal: true

require_relative "types"

module OpenCL
  module Arrays
    # The methods that are one operation of the extension. `rake doc` and `rake rbs` read these tables too.
    module Operators
      # Owner => method => what it gives for each element.
      UNARY = {
        Numbers => { "-@": "the negation", abs: "the absolute value", reciprocal: "1 divided by it",
                     square: "the square", sign: "-1, 0 or 1" },
        Integers => { "~": "the complement of the bits" },
        Floats => { floor: "the whole number at or below it", ceil: "the whole number at or above it",
                    round: "the nearest whole number, halves away from zero", trunc: "the whole part",
                    rint: "the nearest whole number, halves to the even one" },
        Bit => { "~": "the opposite" }
      }.freeze
      UNARY_TESTS = {
        Floats => { isnan: "NaN", isinf: "infinite", isposinf: "positive infinity", isneginf: "negative infinity",
                    isfinite: "neither infinite nor NaN", signbit: "negative, or -0.0" }
      }.freeze
      BINARY = {
        Numbers => { "+": "the sum", "-": "the difference", "*": "the product", "**": "the power",
                     "/": "the quotient, truncated for integers", "%": "the remainder, with the sign of the dividend" },
        Integers => { "&": "the bits that both have", "|": "the bits that either has", "^": "the bits of only one",
                      "<<": "the bits shifted left", ">>": "the bits shifted right" },
        Floats => { copysign: "the magnitude, with the other's sign" },
        Bit => { "&": "whether both are set", "|": "whether either is set", "^": "whether only one is set" }
      }.freeze
      BINARY_TESTS = {
        Numbers => { eq: "equal to", ne: "not equal to", gt: "greater than", ge: "at least", lt: "less than",
                     le: "at most" },
        Floats => { nearly_eq: "within rounding of" },
        Bit => { eq: "equal to" }
      }.freeze
      # Integers are whole, and no type is complex, so these change nothing.
      VIEWS = { Numbers => %i[conj im], Integers => %i[floor ceil round trunc rint] }.freeze
      ALIASES = {
        Numbers => { pow: :**, ">": :gt, ">=": :ge, "<": :lt, "<=": :le, conjugate: :conj },
        Floats => { close_to: :nearly_eq }
      }.freeze

      [*UNARY, *UNARY_TESTS].each do |owner, methods|
        methods.each_key { |name| owner.define_method(name) { Native.apply(name, self) } }
      end

      [*BINARY, *BINARY_TESTS].each do |owner, methods|
        methods.each_key do |name|
          if owner == Bit
            owner.define_method(name) { |other| Native.apply(name, self, Operands.like(self, other)) }
          else
            owner.define_method(name) { |other| Native.apply(name, self, Operands.for(self, other)) }
          end
        end
      end

      VIEWS.each { |owner, names| names.each { owner.define_method(_1) { view } } }
      ALIASES.each { |owner, names| names.each { |name, original| owner.alias_method(name, original) } }
    end
    private_constant :Operators
  end
end
