# frozen_string_literal: true

require_relative "CommandQueue"

module OpenCL
  class Context
    # Lets pinned memory be given back before it is collected.
    module Pinned
      def free = Lease.of(self).revoke
    end
    private_constant :Pinned

    # @param size_or_contents [Integer, Object] a size in bytes, or host memory that the buffer is a copy of
    # @option options [Integer, Array<Integer>] :flags from {Mem::Flags}
    # @option options [Object] :host_ptr host memory, for `COPY_HOST_PTR` or `USE_HOST_PTR`
    # @option options [Array<Integer>] :properties names and values, from OpenCL 3.0
    # @return [Buffer]
    def create_buffer(size_or_contents, options = {})
      options = storage!(options)
      sized = size_or_contents.nil? || options[:host_ptr] || size_or_contents.respond_to?(:to_int)
      size, options = sized ? [size_or_contents, options] : holding!(size_or_contents, options)
      Native.create_buffer(self, size, options)
    rescue Error::INVALID_BUFFER_SIZE => e
      raise e.exception("#{e.message}#{size_limits!(size)}"), cause: nil
    end

    # @option options [Integer, Array<Integer>] :flags from {Mem::Flags}
    # @return [Buffer]
    def create_from_gl_buffer(name, options = {}) = Native.create_from_gl_buffer(self, flags!(options), name)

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

    private

    # The size and the options of a buffer with these contents.
    def holding!(contents, options)
      size = contents.is_a?(FFI::Struct) ? contents.size : Native.extent(contents).last
      OpenCL.send(:refuse, INVALID_VALUE, :create_buffer, "the pointer's size is unknown") if size >= UNBOUNDED

      flags = Native.flags(options[:flags])
      flags |= MEM_COPY_HOST_PTR unless flags.anybits?(MEM_USE_HOST_PTR)
      [size, options.merge(host_ptr: contents, flags:)]
    end

    def size_limits!(size)
      ": a buffer has 1 to #{devices.map(&:max_mem_alloc_size).max} bytes on this device, not #{size}"
    rescue Error
      ""
    end
  end

  # A run of bytes in device memory.
  class Buffer < Mem
    # @param type [Integer] `BUFFER_CREATE_TYPE_REGION`
    # @param region [BufferRegion]
    # @option options [Integer, Array<Integer>] :flags from {Mem::Flags}
    # @return [Buffer] a window on this one, which it keeps alive
    def create_sub_buffer(type, region, options = {})
      flags = Mistakes.options(options, %i[flags])[:flags]
      Native.create_sub_buffer(self, flags, type, *Native.bytes(region, BufferRegion.size).unpack("J2"))
    end
  end
end
