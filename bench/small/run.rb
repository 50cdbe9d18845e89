# frozen_string_literal: true

# What one call costs against Numo, from a few elements up to where a device takes over; and what large DFloat work
# costs on a device without doubles. It takes the variables of support/bench.rb, and:
#
#   TABLES    calls, no_doubles
#   ROWS      the methods of jobs.rb
#   DURATION  the seconds for which each figure is measured (0.4)
require_relative "../../spec/support/pretend"
require_relative "../support/bench"
require_relative "jobs"

# The benchmark of small arrays. Each public method measures and prints one table.
module SmallBench
  ROWS = Bench.chosen("ROWS", Jobs::ELEMENTS + Jobs::SIZED)
  SIZES = [10, 1000, 10_000, 100_000].freeze
  LARGE = 1_000_000
  DURATION = Float(ENV.fetch("DURATION", 0.4))

  class << self
    include Bench::Markdown

    def calls
      rows = (ROWS & Jobs::SIZED).product(SIZES) + (ROWS & Jobs::ELEMENTS).product([nil])
      compare("One call", rows, [Bench::Limit.new(:mean, "numo", 1), Bench::Limit.new(:worst, "numo", 3)])
    end

    def no_doubles
      rows = (ROWS & Jobs::SIZED).product([LARGE])
      compare("Without doubles", rows, [Bench::Limit.new(:worst, "numo", 1.5)], Pretend.environment(Pretend::LAPTOP))
    end

    private

    def compare(heading, rows, limits, env = {})
      jobs = rows.map { |row, size| { row:, arguments: [*size], seconds: DURATION } }
      seconds = [Bench::OURS, *Bench.peers(%w[numo])].to_h do |peer|
        [peer, peer.run(__dir__, jobs, env:).map { _1[:seconds] }]
      end
      comparison = Bench::Comparison.new(rows.map { |row, size| [row, size ? digits(size) : "Fixed"] }, seconds)
      comparison.print_grid(heading)
      comparison.print_limits(limits)
    end
  end
end

Bench.report("DFloat") { Bench.chosen("TABLES", %w[calls no_doubles]).each { SmallBench.public_send(_1) } }
