# frozen_string_literal: true

# Times linear algebra and FFTs against NumPy on a CPU, or CuPy on a GPU. Each figure is the best of three runs.
# It takes the variables of support/bench.rb, and:
#
#   ROWS   the public methods of worker.rb
#   TYPES  SFloat, DFloat
#   ORDER  of the square matrices (1,024 on a CPU, else 4,096)
require_relative "../support/bench"

# The benchmark of solvers.
module SolverBench
  IS_CPU = Bench.device_kind == :cpu
  ORDER = Integer(ENV.fetch("ORDER", IS_CPU ? 1024 : 4096))
  TYPES = Bench.chosen("TYPES", %w[SFloat DFloat])
  ROWS = Bench.chosen("ROWS", %w[dot solve cholesky qr_tall svd_tall eigh_quarter svd_quarter
                                 fft fft2 fft_rows_of_1000 fft_prime])

  class << self
    def run
      jobs = ROWS.product(TYPES).map { |row, type| { row:, type:, order: ORDER } }
      peers = Bench.peers([IS_CPU ? "numpy" : "cupy"])
      seconds = [Bench::OURS, *peers].to_h { |peer| [peer, peer.run(__dir__, jobs).map { _1[:seconds] }] }
      comparison = Bench::Comparison.new(ROWS.product(TYPES), seconds)
      comparison.print_grid("Solver")
      comparison.print_limits(limits)
    end

    private

    def limits
      return [Bench::Limit.new(:mean, "numpy", 1.5), Bench::Limit.new(:worst, "numpy", 4)] if IS_CPU

      { %w[solve cholesky qr_tall svd_tall] => 3, %w[fft fft2] => 2, %w[fft_rows_of_1000 fft_prime] => 4 }
        .map { |rows, at_most| Bench::Limit.new(:worst, "cupy", at_most, rows.product(TYPES)) }
    end
  end
end

Bench.report("order #{SolverBench::ORDER}") { SolverBench.run }
