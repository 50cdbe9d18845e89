# frozen_string_literal: true

require_relative "internal/handle"

module OpenCL
  # Hands out buffers, and reuses those that were released or collected once no command needs them.
  # When the driver runs out of memory, every pool gives its idle buffers back.
  class BufferPool
    # @param limit [Integer] the most idle bytes to keep; by default, a quarter of the smallest device's memory
    def initialize(context, limit: nil)
      context = Context.send(:coerce_handle, context)
      @pool = Native.open_pool(context, limit || (context.devices.map(&:global_mem_size).min / 4))
    end

    # @return [Buffer] of exactly that size, readable and writable, with undefined contents
    def allocate(bytes) = Native.pool_allocate(@pool, bytes)

    # @return [Integer] what the pool holds for reuse
    def idle_bytes = Native.pool_idle_bytes(@pool)

    # Gives the idle buffers back to the driver.
    # @return [self]
    def clear = tap { Native.pool_clear(@pool) }
  end
end
