# frozen_string_literal: true

module OpenCL
  module Arrays
    class NArray
      # An element, or a view of some. Give an index for each axis, or one that counts through all elements:
      #
      # - a number, negative from the end, which drops its axis;
      # - a Range, with or without a step;
      # - an Array or array of positions, or a {Bit} array;
      # - `true` or `:*` for a whole axis, `:reverse` for it backwards, and `false` or `:rest` for all that remain;
      # - `:new` for a further axis of length one.
      # @return [Numeric, NArray]
      # @raise [IndexError, RangeError] if an index is out of range
      def [](*indexes)
        return Native.element(IndexParser.element(self, indexes)) if indexes.all?(Numeric)

        view = IndexParser.view(self, indexes)
        # Numo gives a copy for a lone list of several dimensions.
        IndexParser.lone?(indexes) && view.ndim > 1 ? view.copy : view
      end

      # Stores to what {#[]} selects. Where a position is repeated, the last value stays.
      def []=(*indexes, value)
        writable
        if indexes.empty?
          store(value)
        elsif indexes.all?(Numeric)
          store_element(IndexParser.element(self, indexes), value)
        else
          store_selected(indexes, value)
        end
      end

      # Like {#[]}, but a number keeps its axis, at length one.
      # @return [NArray] a view
      def slice(*indexes) = indexes.empty? ? dup : IndexParser.view(self, indexes, keep: true)

      # The elements whose coordinates are at the same place in each list.
      # @example
      #   matrix.at([0, 2], [1, 1]) # the elements [0, 1] and [2, 1]
      # @param lists [Array<Array, Range, NArray>] one for each axis
      # @return [NArray] a view of one dimension
      def at(*lists)
        raise ArgumentError, "#{lists.size} lists for #{ndim} dimensions" if lists.size != ndim || ndim.zero?

        lists = lists.zip(shape).map { |list, length| coordinates(list, length) }
        raise ShapeError, "the lists have different sizes: #{lists.map(&:size)}" unless lists.map(&:size).uniq.one?

        Native.pick(self, lists)
      end

      # @return [Numeric, self] the number, if the array has no dimensions
      def extract = ndim.zero? ? Native.element(self) : self

      private

      def store_element(target, value)
        return target.fill(value) if value in Numeric | true | false | nil

        values = Operands.like(self, Operands.for(self, value))
        raise ShapeError, "cannot store #{values.size} elements in one" if values.size != 1

        target.store(Native.reshape(values, []))
      end

      # One number under a mask needs no positions, and so no wait.
      def store_selected(indexes, value)
        mask = indexes.first
        unless indexes.size == 1 && mask.is_a?(Bit) && value.is_a?(Numeric) && mask.shape == shape && !empty?
          return IndexParser.view(self, indexes).store(value)
        end

        number = Operands.like(self, value)
        store(Native.apply(:select, Operands.read_only(mask), number, Operands.read_only(allocate)))
      end

      def coordinates(list, length)
        return IndexParser.list(self, list).then { _1.is_a?(Bit) ? Int32.cast(_1) : _1 } unless RangeParser.range?(list)

        first, count, step = RangeParser.steps(list, length)
        (Operands.positions(self, Int64, [count]) * step) + first
      end
    end
  end
end
