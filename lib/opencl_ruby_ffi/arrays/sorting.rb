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

      # Sorts along the axes, with NaN last. With no axes, all elements are sorted as one list.
      # @param (see #sum)
      # @return [NArray] of the same shape
      def sort(*axes, axis: nil, keepdims: false, nan: false) # rubocop:disable Lint/UnusedMethodArgument
        Operands.result_for(self, Axes.along(self, Axes.list(self, axes, axis)) { Native.sort(_1) })
      end

      # Where in the whole array each element of {#sort} comes from. Equal elements keep their order.
      # @param (see #sum)
      # @return [Int32, Int64, Integer]
      def sort_index(*axes, axis: nil, keepdims: false, nan: false) # rubocop:disable Lint/UnusedMethodArgument
        axes = Axes.list(self, axes, axis)
        Axes.along(self, axes) { flat_positions(Native.argsort(_1), axes) }.extract
      end

      # Where along one axis each element of {#sort} comes from. Equal elements keep their order.
      # @param axis [Integer, nil] by default the last; nil to flatten first
      # @return [Int32, Int64]
      def argsort(along = -1, axis: along)
        return Native.reshape(self, [size]).argsort if axis.nil? || ndim.zero?

        Axes.along(self, Axes.list(self, [Elements.integer(axis)], nil)) { Native.argsort(_1) }
      end

      private

      def running(operator, axes, axis, nan)
        operator = "isnan(a) ? b : isnan(b) ? a : a #{operator} b" if nan && is_a?(Floats)
        scanned(operator, Axes.list(self, axes, axis))
      end

      def scanned(operator, axes)
        return Operands.result_for(self, Native.scan(operator, self, axes.first)) if axes.size == 1

        Operands.result_for(self, Axes.along(self, axes) { Native.scan(operator, _1, _1.ndim - 1) })
      end

      # From positions along the merged axes to those in the whole array.
      def flat_positions(places, axes)
        return places if axes.size == ndim

        type = Types.index_for(size)
        starts = Axes.lines(Operands.positions(self, type, shape), axes)[false, 0..0]
        axes.sum(starts) do |axis|
          coordinate = type.cast(places) / Axes.count(self, axes.select { _1 > axis }) % shape[axis]
          coordinate * shape.drop(axis + 1).inject(1, :*)
        end
      end
    end

    module Integers
      # How often each of 0, 1, 2 and so on occurs along the last axis.
      # @param weights [NArray, Array, nil] what each element counts, in place of 1
      # @param minlength [Integer] the least number of bins
      # @return [UInt32, SFloat, DFloat] SFloat for weights of that type, and DFloat for any other
      def bincount(weights = nil, minlength: 0)
        lowest, highest = minmax
        raise NArray::DimensionError, "an array with no dimensions has no axis to count along" if ndim.zero?
        raise ArgumentError, "cannot count the negative number #{lowest}" if lowest.negative?

        Native.bincount(self, weights && bin_weights(weights), [highest + 1, Elements.integer(minlength)].max)
      end

      private

      def bin_weights(weights)
        weights = Operands.for(self, weights) unless weights.is_a?(Array)
        weights = Operands.like(self, weights, weights.is_a?(SFloat) ? SFloat : DFloat)
        return weights if weights.shape.last == shape.last

        raise NArray::ShapeError, "weights of shape #{weights.shape} for an array of shape #{shape}"
      end
    end
  end
end
