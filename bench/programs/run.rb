# frozen_string_literal: true

# Times whole programs on the default device and in each peer that is present, and compares their checksums.
# It takes the variables of support/bench.rb, and:
#
#   TABLES  times, counts, first_runs
#   ROWS    the programs of sizes.rb
#   SCALE   small or large (small on a CPU). Numo and NumPy run the large ones only if PEERS names them.
require "etc"
require "tmpdir"
require_relative "../support/bench"
require_relative "sizes"

# The benchmark of whole programs.
module ProgramBench
  SCALE = Bench.chosen("SCALE", %w[small large], [Bench.device_kind == :cpu ? "small" : "large"]).first
  ROWS = Bench.chosen("ROWS", SIZES.keys)
  GPU_PEERS = %w[cupy torch compile].freeze
  ALL_PEERS = ["numo", "numpy", *GPU_PEERS].freeze

  LIMITS = {
    [:gpu, "large"] => [Bench::Limit.new(:mean, "compile", 1.2), Bench::Limit.new(:worst, "torch", 1.3)],
    [:cpu, "small"] => [Bench::Limit.new(:mean, "numpy", 0.55), Bench::Limit.new(:worst, "numo", 1)]
  }.fetch([Bench.device_kind, SCALE], []).freeze
  # For the sum of the first runs on a CPU, as a multiple of Numo's.
  FIRST_RUN_LIMITS = { "With empty caches" => 8, "In a second process" => 0.5 }.freeze
  # The libraries add floats in different orders, and Numo one at a time.
  TOLERANCE = 2e-3
  # The variables that name this gem's cache of kernels, and the drivers'.
  CACHES = %w[OPENCL_ARRAYS_CACHE POCL_CACHE_DIR CUDA_CACHE_PATH MESA_SHADER_CACHE_DIR].freeze

  # Each public method measures and prints one table.
  class Tables
    include Bench::Markdown

    def times
      results = [Bench::OURS, *peers].to_h { [_1, best(_1)] }
      check(results)
      comparison = Bench::Comparison.new(ROWS, results.transform_values { column(_1, :seconds) })
      comparison.print_times("Program")
      comparison.print_limits(LIMITS)
    end

    def counts
      lines = ROWS.zip(run(Bench::OURS, "count")).reject { |_, counts| counts.empty? }.map do |row, counts|
        busiest = counts[:busiest].map { |name, count, seconds| "#{count} × #{name}, #{duration(seconds)}" }
        [row, counts[:launches], counts[:reads], counts[:others] - counts[:reads], duration(counts[:device_seconds]),
         busiest.join("; ")]
      end
      table(["Program", "Launches", "Reads", "Other commands", "On the device", "Longest commands"], lines)
    end

    def first_runs
      ours = with_empty_caches { |env| FIRST_RUN_LIMITS.transform_values { run(Bench::OURS, "first", env:) } }
      numo = peers.find { _1.name == "numo" }
      results = numo ? ours.merge(numo.title => best(numo)) : ours
      columns = results.transform_values { column(_1, :first) }
      print_with_sums(columns)
      print_first_run_limits(columns, columns[numo.title]) if numo && Bench.device_kind == :cpu
    end

    private

    def peers = Bench.peers(ALL_PEERS, SCALE == "large" ? GPU_PEERS : ALL_PEERS)
    def column(results, key) = results.map { _1[key] }

    def run(peer, task, rows: ROWS, env: {})
      peer.run(__dir__, rows.map { { row: _1, sizes: SIZES[_1][SCALE], task: } }, env:)
    end

    def best(peer)
      @best ||= {}
      @best[peer] ||= begin
        fill_cache(peer) if peer.name == "compile"
        run(peer, "best")
      end
    end

    # torch.compile takes many seconds for each program, so a process for each core fills its cache, untimed.
    def fill_cache(peer)
      shares = ROWS.each_slice(ROWS.size.fdiv(Etc.nprocessors).ceil)
      env = { "TORCHINDUCTOR_COMPILE_THREADS" => "1" }
      shares.map { |rows| Thread.new { run(peer, "first", rows:, env:) } }.each(&:join)
    end

    def with_empty_caches
      Dir.mktmpdir { |folder| yield CACHES.to_h { [_1, File.join(folder, _1).tap { |path| Dir.mkdir(path) }] } }
    end

    # Every run of a program, in every library, must give the same checksum.
    def check(results)
      ROWS.each_with_index do |row, index|
        checksums = results.to_h { |peer, of_rows| [peer.title, of_rows[index].fetch(:checksums, []).uniq] }
        low, high = checksums.values.flatten.minmax
        next if low.nil? || high - low <= TOLERANCE * low.abs

        Bench.failures << "The checksums of #{row} differ: #{checksums}"
      end
    end

    def print_with_sums(columns)
      cells = columns.values.map { |times| [*times, (times.sum if times.all?)].map { compared(_1, nil) } }
      table(["First run", *columns.keys], [*ROWS, "Sum"].zip(*cells))
    end

    def print_first_run_limits(columns, numo)
      return unless columns.values.flatten.all?

      lines = FIRST_RUN_LIMITS.map do |name, limit|
        ratio = columns[name].sum / numo.sum
        [name, digits(ratio), limit, verdict(ratio, limit)]
      end
      table(["The sum of first runs against Numo's", "Ratio", "At most", ""], lines)
    end
  end
end

Bench.report("#{ProgramBench::SCALE} programs") do
  tables = ProgramBench::Tables.new
  Bench.chosen("TABLES", %w[times counts first_runs]).each { tables.public_send(_1) }
end
