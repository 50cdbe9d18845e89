# frozen_string_literal: true

module OpenCL
  module Arrays
    class NArray
      class << self
        # The coordinates of each point of a grid.
        # @example
        #   x, y = NArray.meshgrid(SFloat.linspace(-2, 1, 640), SFloat.linspace(-1, 1, 480)) # both 480 by 640
        # @param vectors [Array<NArray, Array, Range>] the coordinates along each axis
        # @param indexing [Symbol] `:ij` gives the axes the order of the vectors, and `:xy` swaps the first two
        # @return [Array<NArray>] one for each vector, of this type or, when called on NArray itself, of the vector's
        def meshgrid(*vectors, indexing: :xy)
          raise ArgumentError, "indexing is :xy or :ij, not #{indexing.inspect}" unless indexing in :xy | :ij

          vectors = Operands.together(self, vectors).map { Selection.flat(_1) }
          axes = [*0...vectors.size]
          axes[0, 2] = axes.first(2).reverse if indexing == :xy
          shape = vectors.values_at(*axes).map(&:size)
          vectors.zip(axes).map do |vector, axis|
            Selection.broadcast(Selection.reshaped(vector, [vector.size] + ([1] * (axes.size - 1 - axis))), shape)
          end
        end

        # The numbers from 0 up to `count`, without it, in a random order. {srand} makes the order repeat.
        # @return [NArray] of this type or, when called on NArray itself, Int32 if that holds them
        def permutation(count)
          keys = UInt64.new(Elements.integer(count))
          type = equal?(NArray) ? Types.index_for(keys.size) : self
          return type.zeros(0) if keys.empty?

          Selection.check_range(type, keys.size - 1)
          type.cast(keys.rand(2**64).argsort)
        end
      end

      # A copy whose slices across an axis, such as its rows, are in a random order.
      # @param axis [Integer] negative from the last
      # @return [NArray]
      def permutation(axis: 0)
        axis = Axes.check(axis, ndim, DimensionError)
        empty? ? copy : Axes.take(self, axis, Queues.beside(self) { NArray.permutation(shape[axis]) }).copy
      end

      # A copy whose elements have moved along axes. Those that pass the end come back at the start.
      # @param shift [Integer, Array<Integer>] by how many places, or one such number for each axis
      # @param axis [Integer, Array<Integer>, nil] by default, the elements move through the whole array
      # @return [NArray]
      def roll(shift, axis: nil)
        return Selection.reshaped(Selection.flat(self).roll(shift, axis: 0), shape) if axis.nil?

        shifts, axes = [shift, axis].map { _1.is_a?(Array) ? _1 : [_1] }
        shifts *= axes.size if shifts.size == 1
        axes *= shifts.size if axes.size == 1
        raise ArgumentError, "#{shifts.size} shifts for #{axes.size} axes" if shifts.size != axes.size

        shifts.zip(axes).inject(copy) do |rolled, (places, along)|
          Borders.rotate(rolled, Elements.integer(places), Axes.check(along, ndim, DimensionError))
        end
      end

      # A copy with borders around it. For `[1, 2, 3]` and a width of 2, the modes give:
      #
      # - `:constant`: `0 0 | 1 2 3 | 0 0`
      # - `:edge`: `1 1 | 1 2 3 | 3 3`
      # - `:reflect`: `3 2 | 1 2 3 | 2 1`
      # - `:symmetric`: `2 1 | 1 2 3 | 3 2`
      # - `:wrap`: `2 3 | 1 2 3 | 1 2`
      # @example
      #   image.pad(1, mode: :edge, axis: [0, 1])
      #   matrix.pad([[0, 1], [2, 0]], constant_values: -1) # a row below, and two columns on the left
      # @param widths [Integer, Array] one for all borders, `[before, after]`, or such a pair for each axis
      # @param mode [Symbol] what the borders hold
      # @param constant_values [Numeric, Array] the value for `:constant`, in any form that `widths` may have
      # @param axis [Integer, Array<Integer>, nil] the axes to pad; by default, all
      # @return [NArray]
      def pad(widths, mode: :constant, constant_values: 0, axis: nil)
        unless Borders::MODES.include?(mode)
          raise ArgumentError,
                "mode is one of #{Borders::MODES}, not #{mode.inspect}"
        end

        axes = axis.nil? ? [*0...ndim] : [axis].flatten.map { Axes.check(_1, ndim, DimensionError) }
        sides = [widths, constant_values].map { Borders.pairs(_1, axes.size) }
        axes.zip(*sides).inject(copy) do |padded, (along, lengths, values)|
          Borders.pad(padded, along, mode, lengths, values)
        end
      end
    end
  end
end
