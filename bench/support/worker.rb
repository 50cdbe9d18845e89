# frozen_string_literal: true

require "json"

module Bench
  # What the workers in Ruby share. The script's argument is "ours" or "numo".
  module Worker
    OURS = ARGV.fetch(0) == "ours"
    require OURS ? "opencl_ruby_ffi/arrays" : "numo/narray"
    LIBRARY = OURS ? OpenCL::Arrays : Numo

    module_function

    # Prints what the block gives for each job. One that fails gives nothing, and makes the process fail at its end.
    def serve
      $stdout.sync = true
      failures = JSON.parse($stdin.read, symbolize_names: true).count do |job|
        puts JSON.generate(yield(job))
        false
      rescue StandardError, NoMemoryError => e
        warn "#{job[:row]}: #{e.full_message}"
        puts "{}"
        true
      end
      exit false if failures.positive?
    end

    # Starts computing the lazy arrays among the `results`, and gives those.
    def evaluate(results)
      return results unless OURS
      return results.each { evaluate(_1) } if results.is_a?(Array)

      results.is_a?(LIBRARY::NArray) ? results.evaluate : results
    end

    def finish
      LIBRARY.finish if OURS
    end

    def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

    # How long the block takes, from an idle device to an idle device.
    def seconds
      finish
      start = now
      yield
      finish
      now - start
    end
  end
end
