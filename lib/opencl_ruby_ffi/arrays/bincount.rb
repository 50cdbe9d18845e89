# frozen_string_literal: true

module OpenCL
  module Arrays
    module Integers
      # How often each of 0, 1, 2 and so on occurs along the last axis.
      # @param weights [NArray, Array, nil] what each element counts, in place of 1
      # @param minlength [Integer] the least number of bins
      # @return [UInt32, SFloat, DFloat] SFloat for weights of that type, and DFloat for any other
      def bincount(weights = nil, minlength: 0)
        raise NArray::ShapeError, "cannot count the elements of an empty array" if empty?
        raise NArray::DimensionError, "an array with no dimensions has no axis to count along" if ndim.zero?

        lowest, highest = Native.integer_range(self)
        raise ArgumentError, "cannot count the negative number #{lowest}" if lowest.negative?

        Native.bincount(self, weights && bin_weights(weights), [highest + 1, Elements.integer(minlength)].max)
      end

      private

      def bin_weights(weights)
        weights = Operands.for(self, weights) unless weights.is_a?(Array)
        weights = Operands.like(self, weights, weights.is_a?(SFloat) ? SFloat : DFloat)
        return weights if weights.shape.last == shape.last

        raise NArray::ShapeError, "weights of shape #{weights.shape} for an array of shape #{shape}"
      end
    end
  end
end
