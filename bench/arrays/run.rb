# frozen_string_literal: true

# Times single expressions on the default device and in each peer that is present, and checks this gem's results.
# It takes the variables of support/bench.rb, and:
#
#   TABLES    rows, variants, programs, first_call, sizes
#   ROWS      those below
#   VARIANTS  those of variants.rb
#   LOG2      of the number of elements (23 on a CPU, else 26)
#   DURATION  the seconds for which each figure is measured (1)
require "tmpdir"
require_relative "../support/bench"
require_relative "variants"

# The benchmark of single expressions.
module ArrayBench
  FUSED = %w[axpy option_price distance standardize softmax stencil nearest].freeze
  LARGE = [*FUSED, "cumsum", "sort", "select", "rand_norm", "dot"].freeze
  ROWS = Bench.chosen("ROWS", [*LARGE, "small_axpy"])
  PROGRAMS = %w[k_means logistic].freeze

  LIMITS = {
    gpu: [[:worst, "cupy", 1, FUSED], [:worst, "torch", 1, FUSED], [:mean, "compile", 1.1, FUSED],
          [:worst, "pyopencl", 1, %w[cumsum rand_norm]], [:worst, "cupy", 1, %w[select small_axpy]],
          [:worst, "cupy", 3, %w[sort]], [:worst, "cupy", 2, %w[dot]]],
    cpu: [[:worst, "numo", 1, LARGE - %w[cumsum]], [:mean, "numo", 0.2, LARGE]]
  }.fetch(Bench.device_kind).map { Bench::Limit.new(*_1) }.freeze
  FIRST_CALL_LIMIT = 1.5

  LOG2 = Integer(ENV.fetch("LOG2", Bench.device_kind == :cpu ? 23 : 26))
  DURATION = Float(ENV.fetch("DURATION", 1))
  VARIANTS = Variants.all(1 << LOG2)
  SIZES = (10..20).step(2).map { 1 << _1 }.freeze
  # The rows and their variants are about the device, even where the host would take them.
  ON_DEVICE = { "OPENCL_ARRAYS_HOST_LIMIT" => "0" }.freeze
  NO_DRIVER_CACHE = { "POCL_KERNEL_CACHE" => "0", "CUDA_CACHE_DISABLE" => "1",
                      "MESA_SHADER_CACHE_DISABLE" => "true" }.freeze

  # Each public method measures and prints one table.
  class Tables
    include Bench::Markdown

    def rows = compare(ROWS, Bench.peers(Bench::PEERS.keys), ON_DEVICE).print_limits(LIMITS)
    def programs = compare(PROGRAMS, Bench.peers(%w[numo cupy]), {})

    def variants
      peer = Bench.peers([Bench.device_kind == :cpu ? "numo" : "cupy"]).first
      variants = Bench.chosen("VARIANTS", VARIANTS.keys)
      columns = variants.map { variant_column(_1, peer) }
      table(["This gem#{" (#{peer.title}'s time as a multiple)" if peer}", *variants],
            [*ROWS, "Peak memory"].zip(*columns))
    end

    def first_call
      runs = Array.new(3) { first_calls }
      lines = runs[0].keys.map do |name|
        by_hand, ours = runs.map { _1[name] }.transpose.map { _1.sort[1] }
        [name, duration(by_hand), compared(ours, by_hand), FIRST_CALL_LIMIT, verdict(ours / by_hand, FIRST_CALL_LIMIT)]
      end
      table(["First call", "By hand", Bench::OURS.title, "At most", ""], lines)
    end

    def sizes
      numo = Bench.peers(%w[numo]).first or return
      names = ROWS & LARGE
      variants = SIZES.map { { shapes: Variants.shapes(_1, Variants.order(_1)) } }
      jobs = names.product(variants).map { job(*_1, DURATION / 4) }
      ratios = seconds(numo, jobs).zip(seconds(Bench::OURS, jobs)).map { digits(_1.inject(:/)) if _1.all? }
      table(["Numo's time as a multiple, by elements", *SIZES], names.zip(ratios.each_slice(SIZES.size)).map(&:flatten))
    end

    private

    def job(row, variant, seconds = DURATION) = { row:, seconds:, **variant }
    def seconds(peer, jobs, env = {}) = peer.run(__dir__, jobs, env:).map { _1[:seconds] }

    def compare(names, peers, env)
      jobs = names.map { job(_1, VARIANTS["standard"].slice(:shapes)) }
      times = [Bench::OURS, *peers].to_h { [_1, seconds(_1, jobs, env)] }
      Bench::Comparison.new(names, times).tap { _1.print_times("Row") }
    end

    def variant_column(variant, peer)
      jobs = ROWS.map { job(_1, VARIANTS[variant]) }
      results = Bench::OURS.run(__dir__, jobs, env: ON_DEVICE)
      others = peer ? seconds(peer, jobs) : []
      cells = results.map { _1[:seconds] }.zip(others).map { |own, other| beside(own, other) }
      [*cells, results.filter_map { _1[:bytes] }.max&.then { "#{digits(_1 >> 20)} MiB" }]
    end

    # Row => the time by hand and in this gem, with no kernel cached anywhere.
    def first_calls
      Dir.mktmpdir do |cache|
        env = { **ON_DEVICE, **NO_DRIVER_CACHE, "OPENCL_ARRAYS_CACHE" => cache }
        JSON.parse(IO.popen([env, *Bench::RUBY, "#{__dir__}/first_call.rb"], &:read))
      end
    end
  end
end

Bench.report("2**#{ArrayBench::LOG2} elements") do
  tables = ArrayBench::Tables.new
  Bench.chosen("TABLES", %w[rows variants programs first_call sizes]).each { tables.public_send(_1) }
end
