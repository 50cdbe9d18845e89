# frozen_string_literal: true

require_relative "internal/handle"

module OpenCL
  # Hands out buffers, and reuses those that were released or collected once no command needs them.
  # When the driver runs out of memory, every pool gives its idle buffers back.
  #
  # @!method allocate(bytes)
  #   @return [Buffer] of exactly that size, readable and writable, with undefined contents
  # @!method idle_bytes
  #   @return [Integer] what the pool holds for reuse
  # @!method clear
  #   Gives the idle buffers back to the driver.
  #   @return [self]
  class BufferPool
    # @param limit [Integer] the most idle bytes to keep; by default, a quarter of the smallest device's memory
    def initialize(context, limit: nil)
      context = Context.send(:coerce_handle, context)
      Native.open_pool(self, context, limit || (context.devices.map(&:global_mem_size).min / 4))
    end
  end
end
