# frozen_string_literal: true

require "timeout"

# What specs on any driver share.
module Helpers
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
end
