# frozen_string_literal: true

module OpenCL
  module Arrays
    # Linear algebra, with the interface of numo-linalg-alt's `Numo::Linalg`.
    #
    # An operand is an array or anything that `NArray.asarray` takes. Results have the floating type that holds all the
    # operands, and integers count as {DFloat}. Every factorisation raises {LapackError} for NaN or infinity.
    #
    # @example
    #   Linalg.solve(DFloat[[2, 1], [1, 3]], DFloat[3, 4])
    module Linalg
      # A matrix is singular, indefinite or not finite, or an iteration did not converge.
      class LapackError < StandardError; end
    end
  end
end

%w[arguments products systems factorizations singular_values eigenvalues norms].each do |name|
  require_relative "linalg/#{name}"
end
