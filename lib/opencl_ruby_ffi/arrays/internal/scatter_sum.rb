# frozen_string_literal: true

module OpenCL
  module Arrays
    # Adds values to an array at indexes that may repeat. Sorting the indexes brings the values of each together, and
    # fixes the order of their sum, which atomic additions would leave to timing.
    class ScatterSum
      def initialize(target, axis, indexes)
        @target = target
        @axis = axis
        @indexes = Selection.indexes(target, indexes)
      end

      def add(values)
        values = spread(checked(values))
        return if @indexes.empty?

        places = places_from_start
        return if values.empty?

        order = places.argsort
        lines = values.reshape(*Axes.resized(@target, @axis, places.size))
        add_sorted(places[order].copy, along(lines, order).copy)
      end

      private

      def checked(values)
        values = Operands.like(@target, values) if values.is_a?(Integer)
        values = Selection.array(@target, values)
        lossy = values.is_a?(@target.is_a?(Integers) ? Inexact : Complexes)
        raise NArray::CastError, "cannot add #{values.class} to #{@target.class} in place" if lossy

        @target.class.cast(values)
      end

      def spread(values)
        shape = @target.shape.tap { _1[@axis, 1] = @indexes.shape }
        pairs = Axes.pad(values.shape, shape.size).zip(shape)
        fitting = values.ndim <= shape.size && pairs.all? { |own, wanted| own == 1 || own == wanted }
        raise NArray::ShapeError, "values of shape #{values.shape} do not fit shape #{shape}" unless fitting

        Selection.broadcast(values, shape)
      end

      def places_from_start
        length = @target.shape[@axis]
        indexes = Selection.flat(@indexes)
        wrong = indexes.minmax.find { _1 < -length || _1 >= length }
        raise IndexError, "index #{wrong} is out of range for size #{length}" if wrong

        Types.index_for(length).cast(NArray.where(indexes.lt(0), indexes + length, indexes))
      end

      def along(array, index) = Axes.take(array, @axis, index)

      def add_sorted(places, values)
        sum_runs(places, values)
        starts = Selection.run_starts(places[true, :new]).where
        selected = along(@target, places[starts])
        selected.store(selected + along(values, starts))
      end

      # Leaves the sum of each run of equal places in its first slice. Each round doubles the slices that a sum covers.
      def sum_runs(places, values)
        places = places[true, *[:new] * (values.ndim - 1 - @axis)]
        step = 1
        while step < places.size && (same = places[0...-step, false].eq(places[step.., false])).any?
          front = along(values, 0...-step)
          front.store(NArray.where(same, front + along(values, step..), front))
          step *= 2
        end
      end
    end
    private_constant :ScatterSum
  end
end
