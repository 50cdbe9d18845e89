# frozen_string_literal: true

module OpenCL
  module Arrays
    module Linalg
      module_function

      # The norm of a vector or a matrix, or of each one along some axes.
      #
      # | `order` | Of a vector | Of a matrix |
      # |---|---|---|
      # | `nil` | As 2 | As "fro" |
      # | "fro" | | The root of the sum of squares |
      # | "nuc" | | The sum of the singular values |
      # | "inf", "-inf", or those Floats | The greatest or least absolute value | That of the rows' absolute sums |
      # | 1, -1 | As any other | That of the columns' absolute sums |
      # | 2, -2 | As any other | The greatest or least singular value |
      # | 0 | The number of elements that are not zero | |
      # | Any other | `(x.abs**order).sum**(1.0 / order)` | |
      #
      # @param order [Numeric, String, nil]
      # @param axis [Integer, Array<Integer>, nil] one axis for vectors, or two for matrices; by default, all
      # @param keepdims [Boolean] whether those axes stay, at length one
      # @return [Float, NArray]
      def norm(array, order = nil, axis: nil, keepdims: false)
        return 0.0 if NArray.asarray(array).empty?

        array, = Arguments.floating(array)
        return Norms.frobenius(array, [*0...array.ndim], keepdims) if order.nil? && axis.nil?

        axes = Norms.axes(axis, array.ndim)
        order = Norms.order(order)
        axes.one? ? Norms.vector(array, order, axes, keepdims) : Norms.matrix(array, order, axes, keepdims)
      end

      # The condition number: the norm of a matrix times that of its inverse.
      # @param order [Numeric, String, nil] as for {norm}; by default 2, for which the matrix need not be square
      # @return [Float]
      def cond(matrix, order = nil)
        order = Norms.order(order)
        return Linalg.norm(Linalg.inv(matrix), order) * Linalg.norm(matrix, order) unless [nil, 2, -2].include?(order)

        largest, least = Linalg.svdvals(matrix).to_a.values_at(0, -1)
        order == -2 ? least / largest : largest / least
      end

      # The cases of {norm}.
      module Norms
        INFINITIES = { "inf" => ::Float::INFINITY, "-inf" => -::Float::INFINITY }.freeze
        # The order of a matrix's norm => the reduction of its singular values that gives it.
        SPECTRAL = { "nuc" => :sum, 2 => :max, -2 => :min }.freeze

        class << self
          def order(given)
            case given
            when nil, Integer then given
            when String, Symbol then INFINITIES.fetch(given.to_s, given.to_s)
            when ::Float, Rational then given.to_f
            else raise ArgumentError, "invalid ord: a #{given.class}"
            end
          end

          def axes(given, ndim)
            axes = given.is_a?(NArray) ? given.to_a : [given || [*0...ndim]].flatten
            raise ArgumentError, "invalid axis: #{given}" unless axes.all?(Integer)
            raise ArgumentError, "a norm is over 1 or 2 axes, not #{axes.size}" unless axes.size.between?(1, 2)
            raise ArgumentError, "axis is out of range: #{axes}" unless axes.all?(-ndim...ndim)

            axes.map { _1 % ndim }
          end

          def vector(array, order, axis, keepdims)
            case order
            when nil, 2 then frobenius(array, axis, keepdims)
            when 0 then array.abs.class.cast(array.ne(0)).sum(axis:, keepdims:)
            when 1 then array.abs.sum(axis:, keepdims:)
            when *INFINITIES.values then extreme(array.abs, order, axis, keepdims)
            when Numeric then (array.abs**order).sum(axis:, keepdims:)**1.fdiv(order)
            else raise ArgumentError, "invalid ord: #{order}"
            end
          end

          def matrix(array, order, axes, keepdims)
            raise ArgumentError, "invalid axis: #{axes}" if axes.uniq.one?

            case order
            when nil, "fro" then frobenius(array, axes, keepdims)
            when 1, -1 then extreme(array.abs.sum(axis: axes[0], keepdims: true), order, axes, keepdims)
            when *INFINITIES.values then extreme(array.abs.sum(axis: axes[1], keepdims: true), order, axes, keepdims)
            else spectral(array, order, keepdims)
            end
          end

          # The norm of a whole array is taken again, scaled, if the squares may have overflowed or underflowed.
          def frobenius(array, axes, keepdims)
            sizes = array.abs
            sum = (sizes * sizes).sum(axis: axes, keepdims:)
            return NMath.sqrt(sum) if sum.is_a?(NArray)
            return ::Math.sqrt(sum) if sum.finite? && sum > sizes.size * sizes.class::MIN

            largest = sizes.max(nan: true)
            largest.finite? && largest.positive? ? largest * ::Math.sqrt(((sizes / largest)**2).sum) : largest
          end

          private

          def extreme(sizes, order, axis, keepdims)
            order.positive? ? sizes.max(axis:, keepdims:, nan: true) : sizes.min(axis:, keepdims:, nan: true)
          end

          def spectral(matrix, order, keepdims)
            _, reduction = SPECTRAL.find { |known, _| known == order }
            raise ArgumentError, "invalid ord: #{order}" unless reduction

            norm = Linalg.svdvals(matrix).expand_dims(0)
            norm.public_send(reduction, keepdims:)
          end
        end
      end
      private_constant :Norms
    end
  end
end
