# frozen_string_literal: true

# Runs the same workloads in C, PyOpenCL, opencl_ruby_ffi 1.3.13 and this gem, taking turns, and prints a table of
# medians. A ratio is the median of those of the rounds. All use the first device of the first platform.
#
#   PYTHON    an interpreter that has PyOpenCL
#   ORIGINAL  the path of a copy of 1.3.13
#   ROUNDS    turns for each (30)
#   ONLY      workloads, separated by commas
require "rbconfig"
require "tmpdir"

# The benchmark.
module Bench
  # The target is that this gem's time, divided by that of `against` (a contestant, or another of its own workloads),
  # is at most `limit`.
  Workload = Struct.new(:name, :title, :operations, :against, :limit)
  WORKLOADS = [
    ["reference_count", "`buffer.reference_count`", 200_000, "PyOpenCL", 1],
    ["set_buffer", "`set_arg(1, buffer)`", 200_000, "PyOpenCL", 1],
    ["set_scalar", "`set_arg(0, Float1.new(2.0))`", 100_000, "1.3.13", 0.25],
    ["launch", "`enqueue_ndrange_kernel`, finish every 200", 20_000, "C", 1.1],
    ["call_wrapped", "`program.axpy(queue, [64], Float1.new(2.0), x, y)`", 20_000, "C", 1.25],
    ["call_plain", "`program.axpy(queue, 64, 2.0, x, y)`", 20_000, "PyOpenCL", 1],
    ["replay", "a launch replayed from a command buffer of 20", 20_000, "launch"],
    ["launch_finish", "launch, finish", 2000, "C"],
    ["wide_finish", "launch over 2²⁰ items, finish", 300, "C"],
    ["round_trip", "write 4 KiB, launch, blocking read", 2000, "C", 1.15],
    ["write_large", "blocking write of 64 MiB", 8, "C", 1.03],
    ["read_large", "blocking read of 64 MiB", 8, "C"],
    ["write_pinned", "the write from pinned memory", 16, "C", 1 / 0.95],
    ["read_pinned", "the read into pinned memory", 16, "C", 1 / 0.95],
    ["fill_reused", "fill 16 MiB, finish", 100, "C"],
    ["fill_fresh", "the same in a new buffer", 30, "C"],
    ["fill_pooled", "the same in a pooled buffer", 100, "fill_reused", 1.2],
    ["few_pending", "a launch behind 100 pending", 2000, "C"],
    ["many_pending", "a launch behind 100,000 pending", 2000, "few_pending"],
    # Its share of the time makes this 2. Ruby deals it out in slices, and a run has only about twenty.
    ["beside_busy_thread", "launches beside a busy Ruby thread", 100_000, "launch", 2.1]
  ].map { Workload.new(*_1) }.freeze
  # On a shared machine these vary by more than their margin, so the two that are compared play further rounds.
  NOISY = %w[launch call_wrapped call_plain round_trip write_large].freeze
  FURTHER = 4
  OURS = "1.4"
  ROUNDS = Integer(ENV.fetch("ROUNDS", 30))
  # A process keeps the luck of its memory layout and its core, so the rounds are spread over several.
  GENERATIONS = 10
  LIBS = { "1.3.13" => ENV["ORIGINAL"]&.then { File.join(_1, "lib") },
           OURS => File.expand_path("../lib", __dir__) }.compact

  module_function

  def main
    chosen = WORKLOADS.select { ENV.fetch("ONLY", _1.name).split(",").include?(_1.name) }
    before = ticks
    Dir.mktmpdir { |scratch| report(chosen, commands(scratch)) } if chosen.any?
    report_require if ENV.fetch("ONLY", "require").include?("require")
    stolen, worked = ticks.zip(before).map { _1.inject(:-) }
    puts "\nThe host withheld #{100 * stolen / [stolen + worked, 1].max}% of the CPU time that was asked for."
  end

  # The time that a virtual machine's cores have waited for their host, and that they have worked.
  def ticks
    user, nice, system, *, stolen = File.read("/proc/stat").split[1, 8].map(&:to_i)
    [stolen, user + nice + system]
  end

  def commands(scratch)
    system("cc", "-O2", "-o", "#{scratch}/worker", "#{__dir__}/worker.c", *ENV["LDFLAGS"]&.split, "-l:libOpenCL.so.1",
           exception: true)
    { "C" => ["#{scratch}/worker"], "PyOpenCL" => ENV["PYTHON"]&.then { [_1, "#{__dir__}/worker.py"] },
      **LIBS.transform_values { [RbConfig.ruby, "-I", _1, "#{__dir__}/worker.rb"] } }.compact
  end

  def report(workloads, commands)
    all_rounds = Array.new(GENERATIONS) { generation(workloads, commands) }.transpose.map(&:flatten)
    row("ns per operation", *commands.keys, "Ratio", "Target")
    row(*["---"] * (commands.size + 3))
    workloads.zip(all_rounds) do |workload, rounds|
      times = commands.keys.map { |name| number(median(rounds.filter_map { _1[name] })) }
      row(workload.title, *times, *verdict(workload, rounds))
    end
  end

  def generation(workloads, commands)
    warn "measuring one of #{GENERATIONS} sets of processes"
    workers = commands.transform_values { IO.popen([*_1, File.read("#{__dir__}/kernel.cl")], "r+") }
    workloads.map { measure(_1, workers) }.tap { workers.each_value(&:close) }
  end

  # The first round warms up and is not counted.
  def measure(workload, workers)
    turns = workers.transform_values { [_1, workload.name] }
    turns[workload.against] = [workers[OURS], workload.against] if WORKLOADS.any? { _1.name == workload.against }
    further = NOISY.include?(workload.name) ? [turns.slice(OURS, workload.against)] * FURTHER : []
    rounds = [turns] + ([turns, *further] * ROUNDS.fdiv(GENERATIONS).ceil)
    rounds.map { play(_1.to_a.shuffle.to_h, workload.operations) }.drop(1)
  end

  def play(turns, operations)
    turns.transform_values do |worker, name|
      worker.puts("#{name} #{operations}")
      Float(worker.readline, exception: false)
    end
  end

  def verdict(workload, rounds)
    ratio = median(rounds.map { _1.values_at(OURS, workload.against) }.select(&:all?).map { _1.inject(:/) })
    return ["", ""] unless ratio

    ["#{format("%.2f", ratio)} of #{workload.against}",
     workload.limit && "#{workload.limit.round(2)}: #{ratio <= workload.limit ? "met" : "missed"}"]
  end

  def report_require
    commands = { "ffi alone" => %w[-rffi], **LIBS.transform_values { ["-I", _1, "-ropencl_ruby_ffi"] } }
    samples = Array.new(2 * ROUNDS) { commands.transform_values { load_once(_1) } }
    puts
    row("`require`, whole process", "ms", "Ratio (target 1.3)", "MB (target 25)")
    row(*["---"] * 4)
    commands.each_key { row(_1, *load_figures(samples, _1)) }
  end

  def load_figures(samples, name)
    time, memory = samples.map { _1[name] }.transpose.map { median(_1) }
    ratio = median(samples.map { _1[name].first / _1["ffi alone"].first })
    [(time * 1000).round(1), format("%.2f", ratio), (memory / 1000.0).round(1)]
  end

  def load_once(options)
    start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
    status = IO.popen([RbConfig.ruby, *options, "-e", "print File.read('/proc/self/status')"], &:read)
    [Process.clock_gettime(Process::CLOCK_MONOTONIC) - start, status[/VmHWM:\s*(\d+)/, 1].to_i]
  end

  def median(values) = values.sort[values.size / 2]
  def number(value) = value&.round&.to_s&.gsub(/\d(?=(\d{3})+\z)/, '\0,')
  def row(*cells) = puts("| #{cells.join(" | ")} |")
end

$stdout.sync = true
Bench.main
