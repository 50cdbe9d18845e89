# frozen_string_literal: true

module OpenCL
  module Arrays
    module Linalg
      module_function

      # The Cholesky factor of a Hermitian, positive definite matrix.
      # @param uplo [String] "U" reads the upper triangle and gives `u` of `uᴴ u`; "L" the lower, and `l` of `l lᴴ`
      # @return [NArray]
      # @raise [LapackError] if the matrix is not positive definite
      def cholesky(matrix, uplo: "U")
        matrix = Arguments.square(matrix)
        Arguments.lower?(uplo) ? Native.cholesky(matrix.transpose).transpose.dup : Native.cholesky(matrix)
      end

      # Like {cholesky}, but the other triangle keeps the matrix's elements.
      # @param uplo (see #cholesky)
      # @return [NArray]
      def cho_fact(matrix, uplo: "U")
        matrix = Arguments.square(matrix)
        Linalg.cholesky(matrix, uplo:) + (Arguments.lower?(uplo) ? matrix.triu(1) : matrix.tril(-1))
      end

      # The LU factorisation with partial pivoting, in LAPACK's compact form. It warns of a singular matrix.
      # @return [Array(NArray, Int32)] `u` over `l`, whose diagonal of ones is left out; and for each row in turn,
      #   the one that it was swapped with, counted from 1
      def lu_fact(matrix)
        factors, pivots = Native.lu(Arguments.matrix(matrix))
        if (step = factors.diagonal.to_a.index(&:zero?))
          warn "the factorization has been completed, but the factor U[#{step}, #{step}] is exactly zero, " \
               "indicating that the matrix is singular."
        end
        [factors, pivots]
      end

      # The factors of `matrix == p.dot(l).dot(u)`: a permutation, a lower triangle with ones on the diagonal, and an
      # upper triangle.
      # @param permute_l [Boolean] whether the first two come as their product
      # @return [Array<NArray>]
      def lu(matrix, permute_l: false)
        factors, pivots = Linalg.lu_fact(matrix)
        rows = factors.shape[0]
        steps = 0...pivots.size
        lower = factors[true, steps].tril(-1)
        lower.diagonal.fill(1)
        upper = factors[steps, true].triu
        order = Matrices.inverse_order(Matrices.row_order(pivots, rows))
        return [lower[order, true].dup, upper] if permute_l

        [Matrices.identity(factors, rows)[order, true].dup, lower, upper]
      end

      # The factors of `matrix == q.dot(r)`, where `q` has orthonormal columns and `r` is upper triangular.
      # @param mode [String] "reduce" for a square `q`; "economic" for no more columns in `q` than the matrix has;
      #   "r" for only the `r` of "reduce"; or "raw" for LAPACK's compact form and its `tau`
      # @return [Array(NArray, NArray), NArray]
      def qr(matrix, mode: "reduce")
        matrix = Arguments.matrix(matrix)
        mode = Arguments.choice("mode", mode, %w[reduce r economic raw])
        return Native.qr_reflectors(matrix) if mode == "raw"

        q, r = Native.qr(matrix, { "reduce" => :full, "economic" => :thin, "r" => :none }.fetch(mode))
        return [q, r] if mode == "economic"

        # The zero rows under a tall matrix's triangle may have been left out.
        r = matrix.new_zeros.tap { _1[0...r.shape[0], true] = r } unless r.shape == matrix.shape
        q ? [q, r] : r
      end

      # The determinant of a square matrix.
      # @return [Float, Complex]
      def det(matrix) = Determinant.factors(Arguments.square(matrix)).inject(:*)

      # The determinant as a sign and a logarithm, which do not overflow.
      # @return [Array(Numeric, Float)] the determinant divided by its absolute value, and the logarithm of that
      #   value; or 0 and -Infinity
      def slogdet(matrix)
        factors = Determinant.factors(Arguments.square(matrix))
        return [0, -::Float::INFINITY] if factors.any?(&:zero?)

        [factors.map { _1 / _1.abs }.inject(:*), factors.sum { ::Math.log(_1.abs) }]
      end

      # The determinant by LU factorisation.
      module Determinant
        # The numbers whose product it is.
        def self.factors(matrix)
          factors, pivots = Native.lu(matrix)
          steps = factors.diagonal.to_a.zip(pivots.to_a)
          steps.map.with_index(1) { |(value, pivot), row| pivot == row ? value : -value }
        end
      end
      private_constant :Determinant
    end
  end
end
