# frozen_string_literal: true

# Runs programs in this gem or in Numo. A job has a `row`, its `sizes`, and a `task`: "first", "best" or "count".
require "tempfile"
require_relative "analysis"
require_relative "learning"
require_relative "matrices"
require_relative "simulations"

module ProgramBench
  # One program, with its inputs made and computed.
  class Job
    include Bench::Worker

    MAX_RUNS = 5
    MAX_SECONDS = 2

    def initialize(name, sizes)
      @work = ProgramBench.programs.fetch(name).call(**sizes)
      inputs = @work.binding
      evaluate(inputs.local_variables.map { inputs.local_variable_get(_1) })
      @checksums = []
    end

    def first = { first: run, checksums: @checksums }

    def best
      result = first
      times = []
      times << run until times.size == MAX_RUNS || times.sum > MAX_SECONDS
      result.merge(seconds: times.min)
    end

    # The commands of a run after the first.
    def count
      run
      kernels, others = commands.partition { _1["cat"] == "kernel" }
      busiest = (kernels + others).group_by { _1["name"] }.max_by(3) { |_, all| duration(all) }
      { launches: kernels.size, reads: others.count { _1["name"].match?(/read|map/i) }, others: others.size,
        device_seconds: duration(kernels + others),
        busiest: busiest.map { |name, all| [name, all.size, duration(all)] } }
    end

    private

    def run
      GC.start
      seconds { @checksums << @work.call }
    end

    def commands
      Tempfile.create do |file|
        OpenCL.trace(file.path) { run }
        JSON.parse(File.read(file.path))["traceEvents"].select { _1["ph"] == "X" }
      end
    end

    def duration(commands) = commands.sum { _1["dur"] } * 1e-6
  end
end

Bench::Worker.serve { |job| ProgramBench::Job.new(job[:row], job[:sizes]).public_send(job[:task]) }
