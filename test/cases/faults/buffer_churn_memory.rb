# frozen_string_literal: true

# Dropped buffers are freed without GC.start: 1.25 GiB of them in turn raises peak memory by under 512 MiB.
require_relative "../../support/case"

# The process's own memory.
module Usage
  extend FFI::Library
  ffi_lib FFI::Library::LIBC
  attach_function :getrusage, %i[int pointer], :int

  # Peak resident size of this process in MiB (64-bit Linux).
  def self.peak
    usage = FFI::MemoryPointer.new(:long, 32)
    getrusage(0, usage)
    usage.get_long(32) / 1024
  end
end

context, queue = open_device
size = 16 << 20
host = NArray.byte(size).fill!(1)
before = Usage.peak

80.times { queue.enqueue_write_buffer(context.create_buffer(size), host, blocking: true) }

growth = Usage.peak - before
abort "peak memory grew by #{growth} MiB" if growth >= 512
puts "ok"
