# frozen_string_literal: true

# Runs the specs of the recording driver under valgrind, and fails on an invalid access that the extension makes or
# hands to the driver. That driver reads and writes all the memory that it is given, and compiles nothing. Ruby's own
# stack scanning upsets valgrind, so only errors below a frame of ours, with no Ruby frame in between, count.
require "open3"
require "rbconfig"

specs = ARGV.empty? ? %w[spec/recorded/calls_spec.rb spec/recorded/lifetimes_spec.rb] : ARGV
output, status = Open3.capture2e("valgrind", "--undef-value-errors=no", "--error-limit=no", "--fair-sched=yes",
                                 "--num-callers=30", "--max-stackframe=16000000", RbConfig.ruby, "-e",
                                 "require 'rspec/core'; RSpec::Core::Runner.invoke", "--", *specs)
reports = output.scrub.split(/^==\d+== $/).grep(/Invalid (read|write|free)|Mismatched|overlap/)
ours = reports.select do |report|
  frames = report[/(^==\d+== +(at|by) .*\n)+/].lines
  frames.take_while { !_1.include?("libruby") }.any?(/opencl_rust|librecorder|recorder\.c/)
end
puts ours, output[/^\d+ examples.*/], "#{ours.size} invalid accesses in the extension, #{reports.size - ours.size} elsewhere"
exit ours.empty? && status.success?
