# frozen_string_literal: true

require_relative "internal/mistakes"
require_relative "internal/selection"

module OpenCL
  class << self
    # @return [Boolean] whether a call that is nearly always a mistake raises ArgumentError. If not, it warns.
    def strict = Mistakes.strict

    # Strict mode also checks the sizes of structs and typedefs against the compiler's.
    # @param enabled [Boolean]
    def strict=(enabled)
      Mistakes.strict = enabled ? true : false
      Native.strict(Mistakes.strict)
    end
  end

  # The best device: a GPU first, then an accelerator, then a CPU.
  #
  # The environment variable `OPENCL_DEVICE` overrides the choice, with part of a device's or platform's name, or with
  # `platform:device` indexes as `opencl-info` lists them.
  # @return [Device]
  # @raise [Error::DEVICE_NOT_FOUND] with the list of devices, if none matches
  def self.default_device = Selection.choose(ENV.fetch("OPENCL_DEVICE", "").strip)

  # Records the commands of every queue that is created in the block, and writes them as a trace that Perfetto and
  # Chrome open. The file is written even if the block raises. A queue that existed before is not recorded.
  # @param path [String, Pathname]
  # @return [Object] the block's value
  def self.trace(path, &block)
    raise ArgumentError, "a block is needed" unless block

    require_relative "internal/trace"
    Trace.record(path, &block)
  end
end
