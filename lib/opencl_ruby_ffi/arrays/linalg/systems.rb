# frozen_string_literal: true

module OpenCL
  module Arrays
    module Linalg
      module_function

      # The solution `x` of `matrix.dot(x) == right`.
      # @param right [NArray] a vector, or a matrix with one in each column
      # @param driver [String] ignored, as in numo-linalg-alt
      # @param uplo [String] ignored likewise
      # @return [NArray] of the shape of `right`
      # @raise [LapackError] if the matrix is singular
      def solve(matrix, right, driver: "gen", uplo: "U") # rubocop:disable Lint/UnusedMethodArgument
        Arguments.system(Arguments.square(matrix), right) { |a, b| Native.solve(a, b) }
      end

      # The inverse of a square matrix.
      # @param driver [String] ignored, as in numo-linalg-alt
      # @param uplo [String] ignored likewise
      # @return [NArray]
      # @raise [LapackError] if the matrix is singular
      def inv(matrix, driver: "getrf", uplo: "U") # rubocop:disable Lint/UnusedMethodArgument
        matrix = Arguments.square(matrix)
        Native.solve(matrix, Matrices.identity(matrix))
      end

      # Like {solve}, but reads only one triangle of the matrix.
      # @param lower [Boolean] which one
      # @return [NArray]
      # @raise [LapackError] if the diagonal has a zero
      def solve_triangular(matrix, right, lower: false)
        Arguments.system(Arguments.square(matrix), right) { |a, b| Native.solve_triangular(a, b, lower, false) }
      end

      # Like {solve}, given the result of {cholesky} or {cho_fact}.
      # @param uplo [String] "U" or "L", as it was there
      # @return [NArray]
      def cho_solve(factor, right, uplo: "U")
        Arguments.system(Arguments.square(factor), right) do |a, b|
          adjoint = Matrices.adjoint(a)
          lower, upper = Arguments.lower?(uplo) ? [a, adjoint] : [adjoint, a]
          Native.solve_triangular(upper, Native.solve_triangular(lower, b, true, false), false, false)
        end
      end

      # Like {solve}, given the results of {lu_fact}.
      # @param trans [String] "N" for the matrix itself, "T" for its transpose, or "C" for its conjugate transpose
      # @return [NArray]
      def lu_solve(factors, pivots, right, trans: "N")
        factors = Arguments.square(factors, name: "lu")
        trans = Arguments.choice("trans", trans, %w[N T C])
        order = Pivots.row_order(pivots, factors.shape[0])
        Arguments.system(factors, right) do |a, b|
          next Pivots.solve(a, order, b) if trans == "N"

          Pivots.solve_transposed(trans == "T" ? a.transpose : Matrices.adjoint(a), order, b)
        end
      end

      # The `x` of least norm among those that bring `matrix.dot(x)` nearest to `right`.
      # @param right [NArray] a vector, or a matrix with one in each column
      # @param driver [String] ignored, as in numo-linalg-alt
      # @param rcond [Float, nil] singular values up to this share of the largest count as zero; by default, the type's
      #   `EPSILON`
      # @return [Array(NArray, Object, Integer, NArray)] `x`; the sum of squared residuals, which is a Float for a
      #   vector, and an empty array unless the matrix is tall and of full rank; the rank; and the singular values
      def lstsq(matrix, right, driver: "lsd", rcond: nil) # rubocop:disable Lint/UnusedMethodArgument
        fit = nil
        solution = Arguments.system(Arguments.matrix(matrix), right) do |a, b|
          fit = LeastSquares.new(a, b, rcond)
          fit.solution
        end
        return [solution, solution.class[], fit.rank, fit.values] unless fit.overdetermined?

        [solution, solution.ndim == 1 ? fit.residuals[0] : fit.residuals, fit.rank, fit.values]
      end

      # Systems whose matrix is given as LU factors and the order of its rows.
      module Pivots
        class << self
          def row_order(pivots, rows)
            pivots = Int32.cast(pivots).to_a
            unless pivots.size == rows && pivots.all?(Integer) && pivots.all?(1..rows)
              raise ArgumentError, "ipiv must be #{rows} row numbers, counted from 1"
            end

            Matrices.row_order(pivots, rows)
          end

          def solve(factors, order, right)
            halfway = Native.solve_triangular(factors, right[order, true], true, true)
            Native.solve_triangular(factors, halfway, false, false)
          end

          def solve_transposed(factors, order, right)
            halfway = Native.solve_triangular(factors, right, true, false)
            Native.solve_triangular(factors, halfway, false, true)[Matrices.inverse_order(order), true].dup
          end
        end
      end

      # A fit through the singular value decomposition.
      class LeastSquares
        attr_reader :rank, :values

        def initialize(matrix, right, rcond)
          raise LapackError, "the input array has a NaN or infinite entry" unless right.isfinite.all?

          @rows, @columns = matrix.shape
          matrix, @right = reduce(matrix, right)
          @values, @u, @vt = Linalg.svd(matrix, job: "S")
          @rank = SingularValues.rank(@values, rcond, 1)
          @coordinates = Matrices.adjoint(@u).dot(@right)
        end

        def solution
          return Matrices.zeros(@right, @columns, @right.shape[1]) if rank.zero?

          kept = 0...rank
          Matrices.adjoint(@vt[kept, true]).dot(@coordinates[kept, true] / values[kept, :new])
        end

        def overdetermined? = @rows > @columns && rank == @columns

        def residuals = ((@right - @u.dot(@coordinates)).abs**2).sum(axis: 0)

        private

        # The triangular factor of both sides together is a small problem with the same solution and residuals.
        def reduce(matrix, right)
          sides = right.shape[1]
          return [matrix, right] unless sides <= @columns && @rows > 2 * (@columns + sides)

          _, triangle = Native.qr(matrix.class.hstack([matrix, right]), :none)
          [triangle[true, 0...@columns], triangle[true, @columns..]]
        end
      end
      private_constant :Pivots, :LeastSquares
    end
  end
end
