# frozen_string_literal: true

require "timeout"

# What specs on any driver share.
module Helpers
  # How the message of an exception that was a Rust panic starts.
  PANIC = "a bug in opencl_ruby_ffi"

  def raise_cl(name, message = nil) = raise_error(OpenCL::Error.const_get(name), *message)

  # Runs the block on a stack of its own, so that no stale reference outlives it.
  def apart(&) = Thread.new(&).value

  def collect = 3.times { GC.start }

  def eventually = Timeout.timeout(10) { sleep 0.002 until yield }

  def ints(*values) = FFI::MemoryPointer.new(:int32, values.size).write_array_of_int32(values)
end

RSpec.configure do |config|
  config.include Helpers
  config.order = :random
  config.seed = Integer(ENV.fetch("SEED", 1))
  config.around { |example| Timeout.timeout(Integer(ENV.fetch("SPEC_SECONDS", 120))) { example.run } }

  # A panic becomes a RuntimeError, which an example that expects an error would accept.
  config.around do |example|
    panics = []
    watch = TracePoint.new(:raise) do |point|
      error = point.raised_exception
      panics << error if error.instance_of?(RuntimeError) && error.message.start_with?(Helpers::PANIC)
    end
    watch.enable(target_thread: nil) { example.run }
    raise panics.first if panics.any? && !example.metadata[:panics]
  end
end
