# frozen_string_literal: true

require_relative "types"

module OpenCL
  module Arrays
    # The methods that reduce axes. `rake doc` and `rake rbs` read the table too.
    #
    # Each is computed by the function of its name, which keeps the reduced axes at length one.
    module Reductions
      MOMENTS = { mean: "The mean", var: "The variance, with `n - 1` as its divisor",
                  stddev: "The square root of `var`", rms: "The root of the mean square" }.freeze
      # Owner => method => what it gives.
      TABLE = {
        Numbers => { sum: "The sum, in 64 bits for integers", prod: "The product, in 64 bits for integers",
                     min: "The smallest element", max: "The largest element", ptp: "`max - min`",
                     argmin: "The position of the first smallest element along the axes",
                     argmax: "The position of the first largest element along the axes",
                     min_index: "The position of the first smallest element in the whole array",
                     max_index: "The position of the first largest element in the whole array",
                     median: "The middle element, or the mean of the middle two" },
        NArray => MOMENTS,
        DFloat => { kahan_sum: "The sum, with its rounding errors made up for" }
      }.freeze
      WIDE = { **Types::SIGNED.to_h { [_1, Int64] }, **Types::UNSIGNED.to_h { [_1, UInt64] } }.freeze

      class << self
        { sum: 0, kahan_sum: 0, prod: 1 }.each do |name, neutral|
          define_method(name) do |array, axes, nan|
            Native.reduce(name, nan ? Operands.unless_nan(array, array, neutral) : array, axes, WIDE[array.class])
          end
        end

        { min: :min_nan, max: :max_nan }.each do |name, keeping|
          define_method(name) { |array, axes, nan| Native.reduce(nan ? keeping : name, array, axes, nil) }
          define_method("arg#{name}") { |array, axes, nan| Native.locate(nan ? keeping : name, array, axes, false) }
          define_method("#{name}_index") { |array, axes, nan| Native.locate(nan ? keeping : name, array, axes, true) }
        end

        def ptp(...) = max(...) - min(...)

        def median(array, axes, nan)
          kept = array.shape.map.with_index { |length, axis| axes.include?(axis) ? 1 : length }
          Axes.reshape(Native.median(Axes.lines(array, axes), nan), kept)
        end

        def mean(array, axes, nan) = sum(fractional(array), axes, nan) / count(array, axes, nan)

        def rms(array, axes, nan) = NMath.sqrt(mean(fractional(array).square, axes, nan))

        # The mean is taken off first, since a sum of squares alone loses the digits that tell close values apart.
        def var(array, axes, nan)
          squares = (fractional(array) - mean(array, axes, nan)).square
          return sum(squares, axes, false) / (count(array, axes, false) - 1) unless nan

          sum(Operands.unless_nan(array, squares, 0), axes, false) / (count(array, axes, true) - 1).clip(0, nil)
        end

        def stddev(...) = NMath.sqrt(var(...))

        def fractional(array) = array.is_a?(Floats) ? array : DFloat.cast(array)

        private

        def count(array, axes, nan) = nan ? Native.reduce(:sum, ~array.isnan, axes, Int64) : Axes.count(array, axes)
      end

      TABLE.each do |owner, methods|
        methods.each_key do |name|
          owner.define_method(name) do |*axes, axis: nil, keepdims: false, nan: false|
            axes = Axes.list(self, axes, axis)
            result = Reductions.public_send(name, Operands.read_only(self), axes, nan ? is_a?(Floats) : false)
            Axes.reduced(result, axes, keepdims)
          end
        end
      end
    end
    private_constant :Reductions

    module Numbers
      # @param (see #min)
      # @return [Array] the results of {#min} and {#max}
      def minmax(*axes, axis: nil, keepdims: false, nan: false)
        [min(*axes, axis:, keepdims:, nan:), max(*axes, axis:, keepdims:, nan:)]
      end

      # The sum of the products with another array's elements.
      # @param (see #sum)
      # @return [Numeric, NArray]
      def mulsum(other, *axes, axis: nil, keepdims: false, nan: false)
        factors = [self, Operands.for(self, other)].map { Operands.read_only(_1) }
        products = factors.inject(:*)
        axes = Axes.list(products, axes, axis)
        products = factors.grep(Floats).inject(products) { |kept, factor| Operands.unless_nan(factor, kept, 0) } if nan
        Axes.reduced(Native.reduce(:sum, products, axes, nil), axes, keepdims)
      end
    end
  end
end
