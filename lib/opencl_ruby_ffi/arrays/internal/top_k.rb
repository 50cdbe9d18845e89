# frozen_string_literal: true

module OpenCL
  module Arrays
    # Finds the best few elements of rows without sorting long rows.
    #
    # A row is cut into blocks. Its best k elements lie in the k blocks whose own best elements are best, or in the rest
    # that fills no block. So one pass over a row of n, and two sorts of about the root of n * k elements, find them.
    module TopK
      # A shorter row is sorted by one kernel.
      MIN_LENGTH = 1024
      MIN_BLOCK = 4

      class << self
        # @return [Int32, Int64] positions along the last axis
        def places(rows, count, largest)
          type = Types.index_for(rows.shape.last)
          return Selection.zeros(rows, Axes.resized(rows, -1, count), type) if count.zero? || rows.empty?

          block = Integer.sqrt(rows.shape.last / count)
          return first_sorted(keys(rows, largest), count) if rows.shape.last < MIN_LENGTH || block < MIN_BLOCK

          candidates = candidates(rows, count, block, largest)
          type.cast(candidates.take_along_axis(first_sorted(keys(rows.take_along_axis(candidates), largest), count)))
        end

        private

        # The best element has the lowest key. Negating the lowest integer would wrap.
        def keys(values, largest)
          return values unless largest

          values.is_a?(Integers) ? ~values : -values
        end

        def first_sorted(keys, count) = keys.argsort[false, 0...count]

        # In ascending order, so that equal elements keep theirs.
        def candidates(rows, count, block, largest)
          *outer, length = rows.shape
          covered = length - (length % block)
          best = keys(rows[false, 0...covered], largest).reshape(*outer, covered / block, block).min(axis: -1)
          starts = Int64.cast(first_sorted(best, count).sort(axis: -1)) * block
          inside = (starts[false, :new] + Operands.positions(rows, Int64, [block])).reshape(*outer, count * block)
          return inside if covered == length

          rest = Operands.positions(rows, Int64, [length - covered]) + covered
          inside.concatenate(Selection.broadcast(rest, [*outer, rest.size]), axis: -1)
        end
      end
    end
    private_constant :TopK
  end
end
