# frozen_string_literal: true

module OpenCL
  module Arrays
    class NArray
      # The differences between neighbours along an axis, taken `order` times.
      # @param axis [Integer] negative from the last
      # @return [NArray] shorter by `order` along that axis
      def diff(order = 1, axis: -1)
        axis = Axes.check(axis, ndim)
        order = Elements.integer(order)
        unless order.between?(0, shape[axis] - 1)
          raise ShapeError, "an axis of length #{shape[axis]} has no differences of order #{order}"
        end
        return dup if order.zero?

        order.times.inject(self) do |values, _|
          Native.apply(:-, Axes.take(values, axis, 1..), Axes.take(values, axis, 0..-2))
        end
      end

      # The covariance of variables. Each is a row, with its observations along the last axis.
      # @param other [NArray, nil] more variables
      # @param ddof [Numeric] what to take from the number of observations before dividing by it
      # @param fweights [NArray, nil] how often each observation was made
      # @param aweights [NArray, nil] how much each observation counts
      # @return [Numeric, NArray]
      def cov(other = nil, ddof: 1, fweights: nil, aweights: nil)
        rows = fractional(other ? NArray.vstack([self, other]) : view)
        ddof = Elements.real(ddof)
        return weighted_cov(rows, ddof, fweights, aweights) if fweights || aweights

        deviations = rows - rows.mean(axis: -1, keepdims: true)
        row_products(deviations, deviations) / ((rows.shape.last || 1) - ddof)
      end

      private

      # Arithmetic on integer arrays would truncate or wrap.
      def fractional(values) = values.is_a?(NArray) && !values.is_a?(Inexact) ? DFloat.cast(values) : values

      def row_products(left, right) = left.dot((right.ndim > 1 ? right.swapaxes(-1, -2) : right).conj)

      def weighted_cov(rows, ddof, *given)
        counts, importance = given.map { _1 ? weights_for(rows, _1) : 1 }
        weights = counts * importance
        total, spread, moment = [1, importance, rows].map { (weights * _1).sum(axis: -1, keepdims: true) }
        freedom = total - (ddof * spread / total)
        raise StandardError, "the weights leave no degrees of freedom" if freedom.le(0).any?

        deviations = rows - (moment / total)
        row_products(deviations * weights, deviations) / freedom
      end

      def weights_for(rows, given)
        weights = Operands.like(self, given, NArray)
        raise TypeError, "weights must be real numbers, not #{weights.class}" if weights.is_a?(Complexes)

        Native.cast(weights, Types[rows].real.upcast(weights.class))
      end
    end
  end
end
