# frozen_string_literal: true

# Random programs, and the plain Ruby model that they are checked against.
module Model
  # A buffer or a host object. `words` is what it will hold once every command so far has run, and `last` is the latest
  # command that uses it. A USE_HOST_PTR buffer has its host object as `backing`.
  Memory = Struct.new(:name, :object, :words, :last, :kind, :backing) do
    def idle? = last.nil? || last.done?
    def bytes = words.pack("L*")
    def to_s = name
  end

  # The C library's allocator, for memory that an AutoPointer owns.
  module LibC
    extend FFI::Library
    ffi_lib FFI::Library::LIBC
    attach_function :malloc, [:size_t], :pointer
    attach_function :free, [:pointer], :void

    # Overwritten first, so that a command which still reads it is found out.
    def self.release(pointer) = free(pointer.write_bytes("\xEE" * 16))
  end

  # How to make a host object of a number of bytes, get its bytes, set them, and free it.
  Kind = Struct.new(:make, :get, :set, :free)

  get = -> { _1.get_bytes(0, _1.size) }
  put = ->(pointer, bytes) { pointer.put_bytes(0, bytes) }
  set_bytes = ->(text, bytes) { bytes.each_byte.with_index { |byte, at| text.setbyte(at, byte) } }
  # `locked` raises if the gem still has the buffer locked.
  io = [:get_string.to_proc, ->(buffer, bytes) { buffer.locked { buffer.set_string(bytes) } }]
  numo = [:to_binary.to_proc, ->(array, bytes) { array.store(bytes.unpack("L*")) }]
  kinds = {
    string: [-> { "\0".b * _1 }, -> { _1.unpack1("a*") }, set_bytes, :clear.to_proc],
    shared_string: [-> { ("\0".b * (_1 + 8)).byteslice(8..) }, :dup.to_proc, :replace.to_proc, :clear.to_proc],
    memory_pointer: [-> { FFI::MemoryPointer.new(_1) }, get, put, :free.to_proc],
    pointer_slice: [-> { FFI::MemoryPointer.new(_1 + 64).slice(32, _1) }, get, put],
    ffi_buffer: [-> { FFI::Buffer.new(_1) }, get, put],
    auto_pointer: [-> { FFI::AutoPointer.new(LibC.malloc(_1).slice(0, _1), LibC.method(:release)) }, get, put, :free.to_proc],
    struct: [->(size) { Class.new(FFI::Struct) { layout :bytes, [:uint8, size] }.new }, -> { get[_1.to_ptr] },
             ->(struct, bytes) { put[struct.to_ptr, bytes] }],
    io_buffer: [-> { IO::Buffer.new(_1) }, *io, :free.to_proc],
    io_buffer_slice: [-> { IO::Buffer.new(_1 + 64).slice(32, _1) }, *io]
  }
  optional = {
    "narray_ffi" => { narray: [-> { NArray.int(_1 / 4) }, :to_s.to_proc, ->(array, bytes) { array[] = bytes.unpack("l*") }] },
    "numo/narray" => { numo: [-> { Numo::UInt32.zeros(_1 / 4) }, *numo, :free.to_proc],
                       numo_row: [-> { Numo::UInt32.zeros(3, _1 / 4)[1, true] }, *numo] }
  }
  optional.each do |feature, more|
    require feature
    kinds.update(more)
  rescue LoadError
    puts "without #{feature}, which is not installed"
  end
  KINDS = kinds.transform_values { Kind.new(*_1) }.freeze
end
