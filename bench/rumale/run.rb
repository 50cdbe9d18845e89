# frozen_string_literal: true

# Fits Rumale's estimators on Numo and with opencl_ruby_ffi/numo on the default device, and compares scores and times.
# It needs the gems rumale and numo-linalg-alt. The arguments, if any, choose among the estimators.
require "json"
require "rbconfig"

# The benchmark of the stand-in for Numo.
module RumaleBench
  ESTIMATORS = %w[LogisticRegression KMeans PCA KernelRidge MLPClassifier].freeze
  NUMO = [RbConfig.ruby].freeze
  OURS = [RbConfig.ruby, "-I", File.expand_path("../../lib", __dir__), "-ropencl_ruby_ffi/numo"].freeze
  # Sums in another order move a few samples across a border.
  SCORE_TOLERANCE = 0.01
  MAX_SLOWDOWN_ON_CPU = 1.5
  MIN_MEAN_SPEEDUP_ON_GPU = 5

  Fit = Struct.new(:score, :seconds, keyword_init: true)

  # `cold` is this gem's first fit in a process, which builds or loads its kernels, and `warm` is the second.
  Row = Struct.new(:name, :numo, :cold, :warm) do
    def speedup = numo.seconds / warm.seconds
    def right? = [cold, warm].all? { (_1.score - numo.score).abs <= SCORE_TOLERANCE * numo.score.abs }

    def cells
      times = [numo, cold, warm].map { format("%.2f s", _1.seconds) }
      [name, *times, format("%.2f", speedup), *[numo, warm].map { format("%.4f", _1.score) }]
    end
  end

  class << self
    def run(names)
      device, kind = output(*OURS, "-e", <<~RUBY).lines(chomp: true)
        device = OpenCL::Arrays.queue.device
        puts device.name, device.type.include?(OpenCL::Device::Type::CPU) ? :cpu : :gpu
      RUBY
      puts device, ""
      print_line(["", "Numo", "This gem, first fit", "Second fit", "Speed-up", "Numo's score", "This gem's"])
      print_line(["---"] * 7)
      rows = names.map { measure(_1) }
      puts "", kind == "cpu" ? cpu_verdict(rows) : gpu_verdict(rows)
      abort "Other scores than Numo's: #{rows.reject(&:right?).map(&:name).join(", ")}" unless rows.all?(&:right?)
    end

    private

    def measure(name)
      row = Row.new(name, *fits(NUMO, name, 1), *fits(OURS, name, 2))
      print_line(row.cells)
      row
    end

    def fits(ruby, name, count)
      JSON.parse(output(*ruby, "#{__dir__}/worker.rb", name, count.to_s), symbolize_names: true).map { Fit.new(**_1) }
    end

    def output(*command)
      text = IO.popen(command, &:read)
      Process.last_status.success? ? text : abort("Failed: #{command.join(" ")}")
    end

    def print_line(cells) = puts("| #{cells.join(" | ")} |")

    def cpu_verdict(rows)
      worst = rows.min_by(&:speedup)
      slowdown = 1 / worst.speedup
      "The slowest, #{worst.name}, takes #{slowdown.round(2)} times Numo's time; at most #{MAX_SLOWDOWN_ON_CPU}: " \
        "#{slowdown <= MAX_SLOWDOWN_ON_CPU ? "met" : "missed"}"
    end

    def gpu_verdict(rows)
      mean = rows.map(&:speedup).inject(:*)**(1.0 / rows.size)
      "The geometric mean of the speed-ups is #{mean.round(2)}; at least #{MIN_MEAN_SPEEDUP_ON_GPU}: " \
        "#{mean >= MIN_MEAN_SPEEDUP_ON_GPU ? "met" : "missed"}"
    end
  end
end

abort "The estimators are #{RumaleBench::ESTIMATORS.join(", ")}" if (ARGV - RumaleBench::ESTIMATORS).any?
$stdout.sync = true
RumaleBench.run(ARGV.empty? ? RumaleBench::ESTIMATORS : ARGV)
