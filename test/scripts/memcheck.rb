# frozen_string_literal: true

# Runs specs under valgrind, and fails on an invalid access by the extension or by the driver, which would be using
# memory that the extension gave it. Ruby's stack scanning and the loader's string functions upset valgrind, so what
# happens inside them does not count.
require "open3"
require "rbconfig"

$stdout.sync = true
VALGRIND = %w[valgrind --undef-value-errors=no --error-limit=no --fair-sched=yes --num-callers=30].freeze
RSPEC = [RbConfig.ruby, "-e", "require 'rspec/core'; RSpec::Core::Runner.invoke", "--"].freeze
SPECS = %w[buffer host_memory shared_memory].map { "spec/driver/#{_1}_spec.rb" }.freeze
FAULTS = %w[host_array_dropped_during_write mapping_outlives_buffer use_host_ptr_array_dropped event_callback_survives_gc
            dup_of_handles].freeze
RUNS = [RSPEC + SPECS, *FAULTS.map { [RbConfig.ruby, "-Ilib", "test/cases/faults/#{_1}.rb"] }].freeze

def ours?(report)
  frames = report[/(^==\d+== +(at|by) .*\n)+/].lines
  frames.take_while { !_1.match?(/libruby|ld-linux|\(dl-/) }.any?(/opencl_rust|recorder|libpocl/)
end

results = RUNS.map do |command|
  # Run natively first, so that the driver's kernel cache spares valgrind the compiler.
  Open3.capture2e(*command)
  output, status = Open3.capture2e(*VALGRIND, *command)
  ours, others = output.scrub.split(/^==\d+== $/).grep(/Invalid (read|write|free)|Mismatched|overlap/).partition { ours?(_1) }
  puts ours, status.success? ? [] : output.scrub.lines.grep_v(/^==\d+==/)
  puts "#{command.last}: #{ours.size} invalid accesses in the extension or the driver, #{others.size} in Ruby or the loader"
  ours.empty? && status.success?
end
exit results.all?
