# frozen_string_literal: true

module ArrayBench
  FUSED = %w[axpy option_price distance standardize softmax stencil nearest].freeze
  LARGE = [*FUSED, "cumsum", "sort", "select", "rand_norm", "dot"].freeze
  ROWS = [*LARGE, "small_axpy"].freeze
  PROGRAMS = %w[k_means logistic].freeze

  # This gem's time, divided by the peer's, should be at most `limit`: in each row, or in their geometric mean.
  Target = Struct.new(:rows, :peer, :limit, :mean)
  TARGETS = {
    gpu: [[FUSED, "cupy", 1], [FUSED, "torch", 1], [FUSED, "compile", 1.2, true], [%w[cumsum rand_norm], "pyopencl", 1],
          [%w[select small_axpy], "cupy", 1], [%w[sort], "cupy", 3], [%w[dot], "cupy", 2]],
    cpu: [[LARGE - %w[cumsum], "numo", 1], [LARGE, "numo", 0.2, true]]
  }.transform_values { |rows| rows.map { Target.new(*_1) } }.freeze
  FIRST_CALL_LIMIT = 1.5
end
