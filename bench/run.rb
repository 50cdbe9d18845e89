# frozen_string_literal: true

# Runs the same workloads in C, PyOpenCL, opencl_ruby_ffi 1.3.13 and this gem, taking turns, and prints their times and
# limits. All use the first device of the first platform.
#
#   PYTHON    an interpreter that has PyOpenCL
#   ORIGINAL  the path of a copy of 1.3.13
#   ROUNDS    turns for each (30)
#   ONLY      workloads, separated by commas
require "rbconfig"
require "tmpdir"
require_relative "support/markdown"

# The benchmark of the binding.
module BindingBench
  OURS = "This gem"
  SMALLER = "a tenth as many"
  FFI_ALONE = "`ruby -rffi`"

  # This gem's time, divided by that of `against`, should be at most `limit`.
  Workload = Struct.new(:name, :title, :operations, :against, :limit)
  WORKLOADS = [
    ["query", "Query (`buffer.reference_count`)", 50_000, "PyOpenCL", 1],
    ["set_buffer", "`set_arg` with a buffer", 100_000, "PyOpenCL", 1.1],
    ["set_scalar", "`set_arg` with `Float1.new`", 50_000, "1.3.13", 0.8],
    ["launch", "Launch", 10_000, "C", 1.2],
    ["call_wrapped", "Call by name with `Float1.new`", 6000, "1.3.13", 0.3],
    ["call_plain", "Call by name with a plain number", 10_000, "PyOpenCL", 1.1],
    ["round_trip", "Write 4 KiB, launch, blocking read", 1000, "PyOpenCL", 1.2],
    ["write_large", "Blocking write of 64 MiB", 6, "C", 1.1],
    ["write_pinned", "The same from pinned memory", 6, "C"],
    ["busy_queues", "Each of 2,000 busy queues", 2000, SMALLER, 2],
    ["host_strings", "Each of 4,000 `USE_HOST_PTR` Strings", 4000, SMALLER, 2],
    ["failed_events", "Each of 2,000 failed events with callbacks", 2000, SMALLER, 2],
    ["require", "`require`, the whole process", 1, FFI_ALONE, 1.5]
  ].map { Workload.new(*_1) }.freeze
  ROUNDS = Integer(ENV.fetch("ROUNDS", 30))
  # A process keeps the luck of its memory layout and its core, so the rounds are spread over several sets of them.
  SETS = 6
  LIBS = { "1.3.13" => ENV["ORIGINAL"]&.then { File.join(_1, "lib") },
           OURS => File.expand_path("../lib", __dir__) }.compact
  COLUMNS = ["C", "PyOpenCL", "1.3.13", OURS].freeze

  module_function

  def main
    chosen = WORKLOADS.select { ENV.fetch("ONLY", _1.name).split(",").include?(_1.name) }
    sets = Dir.mktmpdir { |scratch| commands(scratch).then { |all| Array.new(SETS) { measure_set(chosen, all) } } }
    report(chosen, sets.transpose.map(&:flatten))
  end

  def report(workloads, all_rounds)
    lines = workloads.zip(all_rounds).map do |workload, rounds|
      times = COLUMNS.map { |name| duration(median(rounds.filter_map { _1[name] })) }
      [workload.title, *times, *verdict(workload, rounds)]
    end
    Bench::Markdown.table(["Time for one", *COLUMNS, "Ratio", "At most"], lines)
  end

  def commands(scratch)
    system("cc", "-O2", "-o", "#{scratch}/worker", "#{__dir__}/worker.c", *ENV["LDFLAGS"]&.split, "-l:libOpenCL.so.1",
           exception: true)
    { "C" => ["#{scratch}/worker"], "PyOpenCL" => ENV["PYTHON"]&.then { [_1, "#{__dir__}/worker.py"] },
      **LIBS.transform_values { [RbConfig.ruby, "-I", _1, "#{__dir__}/worker.rb"] } }.compact
  end

  # The first round of each workload warms up, and is not counted.
  def measure_set(workloads, commands)
    warn "measuring one of #{SETS} sets of processes"
    workers = commands.transform_values { IO.popen([*_1, File.read("#{__dir__}/kernel.cl")], "r+") }
    workloads.map do |workload|
      turns = turns(workload, workers).to_a
      Array.new(1 + ROUNDS.fdiv(SETS).ceil) { turns.shuffle.to_h.transform_values(&:call) }.drop(1)
    end
  ensure
    workers&.each_value(&:close)
  end

  # Name => what runs one round, and gives nanoseconds for one operation, or nil.
  def turns(workload, workers)
    if workload.against == FFI_ALONE
      options = { FFI_ALONE => %w[-rffi], **LIBS.transform_values { ["-I", _1, "-ropencl_ruby_ffi"] } }
      return options.transform_values { |flags| -> { time_ruby(flags) } }
    end

    sizes = workers.transform_values { [_1, workload.operations] }
    sizes[SMALLER] = [workers[OURS], workload.operations / 10] if workload.against == SMALLER
    sizes.transform_values { |worker, count| -> { ask(worker, workload.name, count) } }
  end

  def ask(worker, name, count)
    worker.puts("#{name} #{count}")
    Float(worker.readline, exception: false)
  end

  def time_ruby(flags)
    start = Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond)
    system(RbConfig.ruby, *flags, "-e", "", exception: true)
    Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond) - start
  end

  def verdict(workload, rounds)
    ratio = median(rounds.map { _1.values_at(OURS, workload.against) }.select(&:all?).map { _1.inject(:fdiv) })
    return ["", ""] unless ratio

    ["#{Bench::Markdown.digits(ratio)} of #{workload.against}",
     workload.limit && "#{workload.limit}: #{Bench::Markdown.verdict(ratio, workload.limit)}"]
  end

  def duration(nanoseconds) = nanoseconds && Bench::Markdown.duration(nanoseconds * 1e-9)
  def median(values) = values.sort[values.size / 2]
end

BindingBench.main
