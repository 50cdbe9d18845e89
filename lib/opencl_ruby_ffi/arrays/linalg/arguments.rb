# frozen_string_literal: true

module OpenCL
  module Arrays
    module Linalg
      # Checks and converts what the functions are given. The errors are those of numo-linalg-alt.
      module Arguments
        FLOATING = [SFloat, DFloat, SComplex, DComplex].freeze

        class << self
          # The operands in their common floating type, as views, so that none is `inplace`.
          def floating(*operands)
            arrays = operands.map { NArray.asarray(_1) }
            types = arrays.map { |array| FLOATING.find { array.is_a?(_1) } }
            type = [types.first || DFloat, *types.compact].inject(:upcast)
            arrays.map { type.cast(_1).view }
          end

          def matrix(operand, name: "a", error: NArray::ShapeError)
            array, = floating(operand)
            raise error, "input array #{name} must be 2-dimensional" unless array.ndim == 2
            raise error, "input array #{name} must not be empty" if array.empty?

            array
          end

          def square(operand, name: "a", error: NArray::ShapeError)
            array = matrix(operand, name:)
            raise error, "input array #{name} must be square" unless array.shape[0] == array.shape[1]

            array
          end

          # Gives the block the matrix, and the right-hand sides as the columns of another.
          def system(matrix, right)
            matrix, right = floating(matrix, right)
            raise ArgumentError, "input array b must be 1- or 2-dimensional" if right.ndim > 2
            raise NArray::ShapeError, "input array b must not be empty" if right.empty?

            fit(matrix.shape[0], right.shape[0])
            return yield(matrix, right) if right.ndim == 2

            yield(matrix, right.expand_dims(1)).flatten
          end

          def fit(length, other_length)
            return if length == other_length

            raise NArray::ShapeError, "incompatible dimensions: #{length} in a, and #{other_length} in b"
          end

          # The value as a String, if it is one of the choices.
          def choice(name, value, choices)
            return value.to_s if choices.include?(value.to_s)

            raise ArgumentError, "invalid #{name}: #{value}; it must be one of #{choices.join(", ")}"
          end

          def lower?(uplo) = choice("uplo", uplo, %w[U L]) == "L"
        end
      end

      # Small steps that several functions take. What they make is in the context of the array that they are given.
      module Matrices
        class << self
          def adjoint(matrix) = matrix.transpose.conj

          def zeros(beside, *shape) = Queues.beside(beside) { beside.class.zeros(*shape) }

          def identity(beside, order = beside.shape[0]) = zeros(beside, order, order).eye

          # A copy of a range of columns, which may be empty.
          def columns(matrix, range) = range.none? ? zeros(matrix, matrix.shape[0], 0) : matrix[true, range].dup

          # The row of a matrix that each row of its LU factors comes from.
          def row_order(pivots, rows)
            order = [*0...rows]
            pivots.to_a.each_with_index { |pivot, row| order[row], order[pivot - 1] = order[pivot - 1], order[row] }
            order
          end

          def inverse_order(order) = order.each_index.sort_by { order[_1] }
        end
      end
      private_constant :Arguments, :Matrices
    end
  end
end
