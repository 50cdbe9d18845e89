# frozen_string_literal: true

# worker.rb ESTIMATOR FITS prints the seconds and the score of each fit, as JSON.
require "json"
require_relative "estimators"

def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

job = Estimators::JOBS.fetch(ARGV[0])
saved = Marshal.dump(job.data.call)
fits = Array.new(Integer(ARGV[1])) do
  # As if read from a file: no fit finds the data on the device.
  data = Marshal.load(saved) # rubocop:disable Security/MarshalLoad
  GC.start
  start = now
  score = job.run.call(*data)
  { score:, seconds: now - start }
end
puts JSON.generate(fits)
