# frozen_string_literal: true

module OpenCL
  module Arrays
    module Numbers
      # The running sums along the axes, in this type. With no axes, they run through all elements.
      # @param (see #sum)
      # @return [NArray] of the same shape
      def cumsum(*axes, axis: nil, keepdims: false, nan: false) = running(:+, axes, axis, nan) # rubocop:disable Lint/UnusedMethodArgument

      # The running products.
      # @param (see #sum)
      # @return [NArray] of the same shape
      def cumprod(*axes, axis: nil, keepdims: false, nan: false) = running(:*, axes, axis, nan) # rubocop:disable Lint/UnusedMethodArgument

      private

      def running(operator, axes, axis, nan)
        operator = "isnan(a) ? b : isnan(b) ? a : a #{operator} b" if nan && is_a?(Floats)
        scanned(operator, Axes.list(self, axes, axis))
      end

      def scanned(operator, axes)
        return Operands.result_for(self, Native.scan(operator, self, axes.first)) if axes.size == 1

        Operands.result_for(self, Axes.along(self, axes) { Native.scan(operator, _1, _1.ndim - 1) })
      end
    end
  end
end
