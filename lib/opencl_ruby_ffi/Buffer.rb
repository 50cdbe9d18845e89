# frozen_string_literal: true

require_relative "CommandQueue"

module OpenCL
  class Context
    # Lets pinned memory be given back before it is collected.
    module Pinned
      def free = Lease.of(self).revoke
    end
    private_constant :Pinned

    # @!method create_buffer(size_or_contents, options = {})
    #   @param size_or_contents [Integer, Object] a size in bytes, or host memory that the buffer is a copy of
    #   @option options [Integer, Array<Integer>] :flags from {Mem::Flags}
    #   @option options [Object] :host_ptr host memory, for `COPY_HOST_PTR` or `USE_HOST_PTR`
    #   @option options [Array<Integer>] :properties names and values, from OpenCL 3.0
    #   @return [Buffer]

    # @!method create_from_gl_buffer(name, options = {})
    #   @option options [Integer, Array<Integer>] :flags from {Mem::Flags}
    #   @return [Buffer]

    # Allocates page-locked host memory, which a GPU reads and writes several times faster than other memory.
    # It lives until the pointer, and all that was made from it, is collected, or until its `free`.
    # @return [FFI::Pointer] sized, with undefined contents
    def create_pinned_memory(bytes)
      queue = Native.create_queue(self, devices.first, 0, [], false)
      buffer = create_buffer(bytes, flags: Mem::ALLOC_HOST_PTR)
      queue.enqueue_map_buffer(buffer, [MapFlags::READ, MapFlags::WRITE], blocking: true).tap { _1.first.release }
           .last.extend(Pinned)
    ensure
      [buffer, queue].compact.each(&:release)
    end
  end

  # A run of bytes in device memory.
  #
  # @!method create_sub_buffer(type, region, options = {})
  #   @param type [Integer] `BUFFER_CREATE_TYPE_REGION`
  #   @param region [BufferRegion]
  #   @option options [Integer, Array<Integer>] :flags from {Mem::Flags}
  #   @return [Buffer] a window on this one, which it keeps alive
  class Buffer < Mem; end
end
