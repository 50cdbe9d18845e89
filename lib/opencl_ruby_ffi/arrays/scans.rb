# frozen_string_literal: true

module OpenCL
  module Arrays
    module Numbers
      # The running sums along the axes, in this type. With no axes, they run through all elements.
      # @param (see #sum)
      # @return [NArray] of the same shape
      def cumsum(*axes, axis: nil, keepdims: false, nan: false) # rubocop:disable Lint/UnusedMethodArgument
        scanned(axes, axis) { |values, along| Native.cumsum(values, along, nan) }
      end

      # The running products.
      # @param (see #sum)
      # @return [NArray] of the same shape
      def cumprod(*axes, axis: nil, keepdims: false, nan: false) # rubocop:disable Lint/UnusedMethodArgument
        scanned(axes, axis) { |values, along| Native.cumprod(values, along, nan) }
      end

      private

      # The block scans an array along one axis.
      def scanned(given, keyword)
        axes = Axes.list(self, given, keyword)
        result = axes.one? ? yield(self, axes.first) : Axes.along(self, axes) { yield(_1, _1.ndim - 1) }
        Operands.result_for(self, result)
      end
    end
  end
end
