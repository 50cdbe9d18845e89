# frozen_string_literal: true

# Runs random programs on the first device, and checks each against a plain Ruby model.
#
#   ruby -Ilib test/scripts/model.rb FIRST_SEED COUNT
#
# A program that fails is printed step by step. With VERBOSE set every step is printed at once, which shows where a
# crash happens.
require "opencl_ruby_ffi"
require "timeout"
require_relative "model/program"

Warning[:experimental] = false
$stdout.sync = true

context = OpenCL.create_context(OpenCL.platforms.first.devices.first)
kernels = context.create_program_with_source(<<~CL).build
  kernel void blend(global uint *to, global const uint *from, uint salt) {
    size_t i = get_global_id(0);
    to[i] = to[i] * 3 + from[i] + salt;
  }
CL

first, count = ARGV.map { Integer(_1) }
checks = (first...(first + count)).sum do |seed|
  puts "seed #{seed}"
  program = Model::Program.new(seed, context, kernels)
  Timeout.timeout(60) { program.run }
rescue StandardError => e
  abort [*program&.log, "seed #{seed} failed: #{e.full_message(highlight: false)}"].join("\n")
end
puts "#{count} programs, #{checks} checks"
