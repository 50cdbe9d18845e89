# frozen_string_literal: true

module OpenCL
  module Arrays
    # The runs of equal elements, or of equal slices across an axis, that an array has once it is sorted.
    class SortedRuns
      def initialize(array, axis)
        @source = axis ? array.view : Selection.flat(array)
        @axis = axis || 0
        @count = @source.shape[@axis]
        @inverse_shape = axis ? [@count] : array.shape
        @index_type = Types.index_for(@count)
        if @source.empty?
          raise NArray::ShapeError, "cannot compare the empty slices of shape #{array.shape}" if @count.positive?
        else
          sort(Selection.axis_last(@source, @axis).reshape(nil, @count).transpose)
        end
      end

      def values
        if @source.empty?
          Selection.zeros(@source,
                          @source.shape)
        else
          Axes.take(@source, @axis, first_places).copy
        end
      end

      def first_places = @source.empty? ? indexes([0]) : @order[@starts].copy

      def inverse
        return indexes(@inverse_shape) if @source.empty?

        runs = indexes([@count])
        runs[@order] = @index_type.cast(@starts).cumsum - 1
        Axes.reshape(runs, @inverse_shape)
      end

      def counts = @source.empty? ? indexes([0]) : @index_type.cast(@starts.where).append([@count]).diff

      private

      def indexes(shape) = Selection.zeros(@source, shape, @index_type)

      # Each sort is stable, so sorting by the last column first leaves the rows in the order of a dictionary.
      def sort(rows)
        @order = rows[true, -1].argsort
        (rows.shape.last - 2).downto(0) { |column| @order = @order[rows[@order, column].argsort].copy }
        @starts = Selection.run_starts(rows[@order, true].copy)
      end
    end
    private_constant :SortedRuns
  end
end
