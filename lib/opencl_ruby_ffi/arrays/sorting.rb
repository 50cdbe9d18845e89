# frozen_string_literal: true

module OpenCL
  module Arrays
    module Reals
      # Sorts along the axes, with NaN last. With no axes, all elements are sorted as one list.
      # @param (see Numbers#sum)
      # @return [NArray] of the same shape
      def sort(*axes, axis: nil, keepdims: false, nan: false) # rubocop:disable Lint/UnusedMethodArgument
        Operands.result_for(self, Axes.along(self, Axes.list(self, axes, axis)) { Native.sort(_1) })
      end

      # The middle element, or the mean of the middle two.
      # @param (see Numbers#sum)
      # @return [Numeric, NArray]
      def median(*axes, axis: nil, keepdims: false, nan: false)
        axes = Axes.list(self, axes, axis)
        medians = Native.median(Axes.lines(self, axes), nan && is_a?(Floats))
        kept = shape.map.with_index { |length, index| axes.include?(index) ? 1 : length }
        Axes.reduced(Axes.reshape(medians, kept), axes, keepdims)
      end

      # Where in the whole array each element of {#sort} comes from. Equal elements keep their order.
      # @param (see Numbers#sum)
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
  end
end
