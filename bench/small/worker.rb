# frozen_string_literal: true

# Times calls in this gem or in Numo. A job has a `row` of jobs.rb, its `arguments`, and the `seconds` to go on for.
require_relative "../support/worker"
require_relative "jobs"

Bench::Worker.serve do |job|
  work = SmallBench::Jobs.new(Bench::Worker::LIBRARY).public_send(job[:row], *job[:arguments])
  work.call(0)
  GC.start
  calls = 0
  elapsed = 0
  # The batches grow, so that reading the clock costs next to nothing.
  while elapsed < job[:seconds]
    batch = (calls / 4) + 1
    elapsed += Bench::Worker.seconds { batch.times { work.call(calls += 1) } }
  end
  { seconds: elapsed / calls }
end
