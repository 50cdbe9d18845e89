# frozen_string_literal: true

module OpenCL
  module Arrays
    class NArray
      # Computes a line of OpenCL C for each element. It fuses with the operations around it.
      #
      # The operands are broadcast. The line knows the type that arithmetic on them would give as `T`. It is compiled as
      # it is, so it must never come from a program's input.
      # @example
      #   NArray.elementwise("x > 0 ? x : slope * x", x: scores, slope: 0.01)
      #   Bit.elementwise("popcount(n) == 1", n: counts)
      # @param source [String] an expression
      # @param operands [Hash{Symbol => NArray, Numeric}] by their names in the line; at least one is an array
      # @return [NArray] of this type or, when called on NArray itself, of type `T`
      def self.elementwise(source, **operands)
        first = operands.values.find { _1.is_a?(NArray) } or raise ArgumentError, "no operand is an array"
        values = operands.values.map { Operands.for(first, _1) }
        Native.function(source, operands.keys.map(&:to_s), (self unless equal?(NArray)), *values)
      end
    end

    module Reals
      # Reduces with a line of OpenCL C that combines `a` and `b`, in any grouping and any order.
      # @example
      #   flags.reduce_with("a | b", 0, axis: 1)
      # @param source [String] an expression, which is compiled as it is
      # @param identity [Numeric] the value that leaves any other unchanged
      # @param (see Numbers#sum)
      # @return [Numeric, NArray] of this type
      def reduce_with(source, identity, *axes, axis: nil, keepdims: false)
        axes = Axes.list(self, axes, axis)
        result = Native.reduce_with(source, Elements.number(Native.type_of(self), identity), self, axes)
        Axes.reduced(result, axes, keepdims)
      end

      # Like {Numbers#cumsum}, with a line of OpenCL C that combines an earlier `a` and a later `b`, in any grouping.
      # @example
      #   prices.scan_with("fmax(a, b)")
      # @param source [String] an expression, which is compiled as it is
      # @param (see Numbers#sum)
      # @return [NArray] of this type and shape
      def scan_with(source, *axes, axis: nil)
        scanned(axes, axis) { |values, along| Native.scan_with(source, values, along) }
      end
    end
  end
end
