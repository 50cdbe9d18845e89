# frozen_string_literal: true

# Runs specs under valgrind, and fails on an invalid access by the extension or by the driver, which would be using
# memory that the extension gave it. Ruby's stack scanning and the loader's string functions upset valgrind, so what
# happens inside them does not count.
require "open3"
require "rbconfig"

VALGRIND = %w[valgrind --undef-value-errors=no --error-limit=no --fair-sched=yes --num-callers=30].freeze
RSPEC = [RbConfig.ruby, "-e", "require 'rspec/core'; RSpec::Core::Runner.invoke", "--"].freeze
RUNS = [%w[spec/recorded/calls_spec.rb spec/recorded/lifetimes_spec.rb],
        %w[buffer handle host_memory image shared_memory].map { "spec/driver/#{_1}_spec.rb" }].freeze

def ours?(report)
  frames = report[/(^==\d+== +(at|by) .*\n)+/].lines
  frames.take_while { !_1.match?(/libruby|ld-linux|\(dl-/) }.any?(/opencl_rust|recorder|libpocl/)
end

results = RUNS.map do |specs|
  output, status = Open3.capture2e(*VALGRIND, *RSPEC, *specs)
  ours, others = output.scrub.split(/^==\d+== $/).grep(/Invalid (read|write|free)|Mismatched|overlap/).partition { ours?(_1) }
  puts ours, status.success? ? output[/^\d+ examples.*/] : output.scrub.lines.grep_v(/^==\d+==/)
  puts "#{ours.size} invalid accesses in the extension or the driver, #{others.size} in Ruby or the loader"
  ours.empty? && status.success?
end
exit results.all?
