# frozen_string_literal: true

module OpenCL
  module Arrays
    module Linalg
      module_function

      # The eigenvalues and eigenvectors of a Hermitian matrix: `matrix.dot(v) == metric.dot(v) * value`.
      # @param metric [NArray, nil] Hermitian and positive definite; by default, the identity
      # @param vals_only [Boolean] whether to leave the vectors out
      # @param vals_range [Range, Array(Integer, Integer), nil] the first and the last value that are wanted, from 0
      # @param uplo [String] "U" or "L": the triangle that is read
      # @param turbo [Boolean] ignored
      # @return [Array(NArray, NArray)] the real values in rising order, and a vector in each column, or nil
      # @raise [LapackError] if the metric is not positive definite
      def eigh(matrix, metric = nil, vals_only: false, vals_range: nil, uplo: "U", turbo: false) # rubocop:disable Lint/UnusedMethodArgument, Metrics/ParameterLists
        matrices = Arguments.floating(Arguments.square(matrix), *([Arguments.square(metric, name: "b")] if metric))
        matrices.map! { Matrices.adjoint(_1) } if Arguments.lower?(uplo)
        wanted = vals_range && Hermitian.range(vals_range, matrices.first.shape[0])
        values, vectors = metric ? Hermitian.generalized(*matrices, !vals_only) : Native.eigh(*matrices, !vals_only)
        wanted ? [values[wanted].dup, vectors && vectors[true, wanted].dup] : [values, vectors]
      end

      # The values of {eigh}.
      # @param vals_range (see #eigh)
      # @param uplo (see #eigh)
      # @param turbo (see #eigh)
      # @return [NArray]
      def eigvalsh(matrix, metric = nil, vals_range: nil, uplo: "U", turbo: false)
        Linalg.eigh(matrix, metric, vals_only: true, vals_range:, uplo:, turbo:).first
      end

      # The eigenvalues of a square matrix, and its eigenvectors as columns of norm 1. Those of a real matrix are real
      # if all its values are.
      # @param left [Boolean] whether to give the `u` with `u.conj.dot(matrix) == u.conj * value`
      # @param right [Boolean] whether to give the `v` with `matrix.dot(v) == v * value`
      # @return [Array<NArray, nil>] the complex values, the left vectors or nil, and the right vectors or nil
      def eig(matrix, left: false, right: true)
        Native.eig(Arguments.square(matrix, error: ArgumentError), left, right)
      end

      # The values of {eig}.
      # @return [DComplex, SComplex]
      def eigvals(matrix) = Native.eig(Arguments.square(matrix), false, false).first

      # The steps of {eigh}.
      module Hermitian
        class << self
          def range(given, order)
            first, last = given.is_a?(Range) ? given.minmax : [given].flatten.values_at(0, -1)
            return first..last if [first, last].all?(Integer) && first.between?(0, last) && last < order

            raise ArgumentError, "vals_range #{given.inspect} is not a rising range within 0...#{order}"
          end

          # With `metric = uᴴ u`, the values are those of `u⁻ᴴ matrix u⁻¹`. Both are given by their upper triangles.
          def generalized(matrix, metric, with_vectors)
            Arguments.fit(matrix.shape[0], metric.shape[0])
            upper = Linalg.cholesky(metric)
            lower = Matrices.adjoint(upper)
            halfway = Linalg.solve_triangular(lower, matrix.triu + Matrices.adjoint(matrix.triu(1)), lower: true)
            reduced = Linalg.solve_triangular(lower, Matrices.adjoint(halfway), lower: true)
            values, vectors = Native.eigh(reduced, with_vectors)
            [values, vectors && Linalg.solve_triangular(upper, vectors)]
          end
        end
      end
      private_constant :Hermitian
    end
  end
end
