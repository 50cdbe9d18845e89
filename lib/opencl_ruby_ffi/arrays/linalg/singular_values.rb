# frozen_string_literal: true

module OpenCL
  module Arrays
    module Linalg
      module_function

      # The singular value decomposition `matrix == u.dot(s.diag).dot(vt)`.
      # @param driver [String] "svd" or "sdd", which give the same
      # @param job [String] "A" for a square `u` and `vt`, "S" for one vector in each for each value, or "N" for neither
      # @return [Array<NArray, nil>] `s` in falling order, `u` and `vt`
      def svd(matrix, driver: "svd", job: "A")
        job = Arguments.choice("job", job.to_s[0]&.upcase, %w[A S N])
        Arguments.choice("driver", driver, %w[svd sdd])
        matrix = Arguments.matrix(matrix, error: ArgumentError)
        vectors = { "A" => :full, "S" => :thin, "N" => :none }.fetch(job)
        Native.qr_on_device?(matrix) ? SingularValues.through_qr(matrix, vectors) : Native.svd(matrix, vectors)
      end

      # The singular values, in falling order.
      # @param driver [String] as for {svd}
      # @return [NArray]
      def svdvals(matrix, driver: "sdd") = Linalg.svd(matrix, driver:, job: "N").first

      # The Moore-Penrose pseudo-inverse.
      # @param driver [String] as for {svd}
      # @param rcond [Float, nil] singular values up to this share of the largest count as zero; by default, the type's
      #   `EPSILON` times the longer side
      # @return [NArray]
      def pinv(matrix, driver: "svd", rcond: nil)
        values, u, vt = Linalg.svd(matrix, driver:, job: "S")
        shape = [vt.shape[1], u.shape[0]]
        kept = 0...SingularValues.rank(values, rcond, shape.max)
        return Matrices.zeros(u, *shape) if kept.none?

        (Matrices.adjoint(vt[kept, true]) / values[kept]).dot(Matrices.adjoint(u[true, kept]))
      end

      # An orthonormal basis of the columns' span.
      # @param rcond [Float, nil] as for {pinv}
      # @return [NArray] with a vector in each column
      def orth(matrix, rcond: nil)
        matrix = Arguments.matrix(matrix)
        values, u, = Linalg.svd(matrix, job: "S")
        Matrices.columns(u, 0...SingularValues.rank(values, rcond, matrix.shape.max))
      end

      # An orthonormal basis of the vectors that the matrix takes to zero.
      # @param rcond [Float, nil] as for {pinv}
      # @return [NArray] with a vector in each column
      def null_space(matrix, rcond: nil)
        matrix = Arguments.matrix(matrix)
        rows, columns = matrix.shape
        values, _, vt = Linalg.svd(matrix, job: rows < columns ? "A" : "S")
        Matrices.columns(Matrices.adjoint(vt), SingularValues.rank(values, rcond, matrix.shape.max)...columns)
      end

      # The number of singular values over a bound.
      # @param tol [Float, nil] by default, the largest value times the longer side times the type's `EPSILON`
      # @param driver [String] as for {svd}
      # @return [Integer]
      def matrix_rank(matrix, tol: nil, driver: "svd")
        matrix, = Arguments.floating(matrix)
        return matrix.ne(0).any? ? 1 : 0 if matrix.ndim < 2

        values = Linalg.svdvals(matrix, driver:)
        tol ? values.gt(Float(tol)).count_true : SingularValues.rank(values, nil, matrix.shape.max)
      end

      # What several functions ask of singular values.
      module SingularValues
        class << self
          # How many are over `rcond` times the first. That is by default `epsilons` times their type's `EPSILON`.
          def rank(values, rcond, epsilons)
            rcond = Float(rcond || -1)
            rcond = epsilons * values.class::EPSILON if rcond.negative?
            values = values.to_a
            values.count { _1 > rcond * values.first }
          end

          # For a tall matrix on a GPU: only its small triangular factor goes to the host.
          def through_qr(matrix, vectors)
            q, r = Native.qr(matrix, vectors)
            values, u, vt = Native.svd(r, vectors)
            return [values, q&.dot(u), vt] unless vectors == :full

            leading = 0...values.size
            q[true, leading] = q[true, leading].dot(u)
            [values, q, vt]
          end
        end
      end
      private_constant :SingularValues
    end
  end
end
