# frozen_string_literal: true

# A failed build raises BUILD_PROGRAM_FAILURE with the compiler's log in its message.
require_relative "../../support/case"

device = OpenCL.platforms.first.devices.first
context = OpenCL.create_context(device)
program = context.create_program_with_source("kernel void k(global int *out) { out[0] = never_declared; }")

begin
  program.build
  abort "the build succeeded"
rescue OpenCL::Error::BUILD_PROGRAM_FAILURE => e
  abort "wrong code: #{e.code}" unless e.code == -11
  abort "build_log lacks the cause" unless program.build_log.first[1].include?("never_declared")
  abort "the message lacks the log: #{e.message.inspect}" unless e.message.include?("never_declared")
end
puts "ok"
