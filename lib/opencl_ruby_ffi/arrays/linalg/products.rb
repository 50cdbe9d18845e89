# frozen_string_literal: true

module OpenCL
  module Arrays
    module Linalg
      module_function

      # The product of vectors or matrices. Neither is conjugated.
      # @return [Numeric, NArray] a number for two vectors
      def dot(left, right)
        left, right = Arguments.floating(left, right)
        raise ArgumentError, "a and b must be 1- or 2-dimensional" if left.ndim > 2 || right.ndim > 2
        raise ArgumentError, "a and b must not be empty" if left.empty? || right.empty?
        raise ArgumentError, "a and b must have same size" if left.ndim + right.ndim == 2 && left.size != right.size

        Arguments.fit(left.shape.last, right.shape.first)
        left.dot(right)
      end

      # The product of two matrices.
      # @return [NArray]
      def matmul(left, right)
        left, right = Arguments.floating(left, right)
        raise ArgumentError, "a and b must be 2-dimensional" unless left.ndim == 2 && right.ndim == 2

        Linalg.dot(left, right)
      end

      # A square matrix, or for a negative exponent its inverse, multiplied by itself.
      # @param exponent [Integer]
      # @return [NArray]
      def matrix_power(matrix, exponent)
        base = Arguments.square(matrix)
        raise ArgumentError, "exponent n must be an integer: #{exponent}" unless exponent.is_a?(Integer)
        return Matrices.identity(base) if exponent.zero?

        base = Linalg.inv(base) if exponent.negative?
        exponent.abs.digits(2).reverse.drop(1).inject(base.dup) do |power, bit|
          square = power.dot(power)
          bit.zero? ? square : square.dot(base)
        end
      end

      # The exponential of a square matrix, by scaling, a Padé approximant, and squaring.
      # @param order [Integer] of the approximant, from 1 to 100
      # @return [NArray]
      def expm(matrix, order = 8)
        matrix = Arguments.square(matrix)
        raise ArgumentError, "ord must be an Integer in 1..100" unless order.is_a?(Integer) && order.between?(1, 100)

        norm = Linalg.norm(matrix, 1)
        raise LapackError, "the input array has a NaN or infinite entry" unless norm.finite?

        squarings = ::Math.frexp(norm).last.clamp(0..)
        result = Pade.exponential(matrix * (0.5**squarings), order)
        squarings.times { result = result.dot(result) }
        result
      end

      # Rational approximations.
      module Pade
        # For a matrix whose norm is under 1.
        def self.exponential(matrix, order)
          term = Matrices.identity(matrix)
          numerator = denominator = term
          1.upto(order) do |power|
            term = matrix.dot(term) * (order - power + 1).fdiv(power * ((2 * order) - power + 1))
            numerator += term
            denominator += power.odd? ? -term : term
          end
          Linalg.solve(denominator, numerator)
        end
      end
      private_constant :Pade
    end
  end
end
