# frozen_string_literal: true

require_relative "../opencl_arithmetic_gen"
require_relative "../types/pointers"
require_relative "../types/structs"
require_relative "host_objects"
require_relative "lease"
require_relative "mistakes"

module OpenCL
  # The functions of the Rust extension, and the few that it calls back.
  module Native
    class << self
      # A pointer into the memory of `owner`, which it keeps alive.
      def pointer_into(owner) = extent(owner).then { |address, size| owned(FFI::Pointer.new(address), size, owner) }

      def owned(pointer, size, owner)
        (size ? pointer.slice(0, size) : pointer).tap { _1.instance_variable_set(Lease::OWNER, owner) }
      end

      def narray_view(pointer, type = nil, *shape)
        raise ArgumentError, "Type and Size Arguments required" unless type

        element = NArray.new(type, *[1] * [shape.size, 1].max)
        raise ArgumentError, "Invalid type: Ruby objects cannot be shared" if element.typecode == NArray::OBJECT
        return NArray.new(type, 0) if pointer.size.zero?

        shape = [pointer.size / element.element_size] if shape.empty?
        narray_over(element, shape, pointer)
      end

      # A property list as unsigned numbers, or nil for none. It may hold handles, pointers, nil and -1.
      def words(list)
        [list].flatten.map { _1.respond_to?(:to_ptr) ? _1.to_ptr.address : unsigned(_1 || 0) } if list
      end

      # A `cl_bool`, which may also be given as a number.
      def boolean(value) = { true => 1, false => 0 }.fetch(value, value)

      # A copy of `bytes` in FFI memory.
      def memory(bytes) = FFI::MemoryPointer.new(bytes.bytesize).write_bytes(bytes)

      private

      def unsigned(number)
        range = 1 << (8 * FFI::Type::POINTER.size)
        number.respond_to?(:to_int) && number.to_int.between?(-range / 2, -1) ? number.to_int + range : number
      end

      def deliver_own = Dispatcher.deliver_own

      # Has the thread that watches for callbacks see the command end, and so unlock its host memory.
      def unlock_after(event) = event.set_callback(COMPLETE) { nil }

      def measure_type(address, name)
        program = Program.new(FFI::Pointer.new(address))
        TypeProbe.measure(program, name)
      ensure
        program&.release
      end
    end
  end
  private_constant :Native
end

# A platform gem has a build for each Ruby that it was made with.
builds = Dir.glob("[0-9]*", base: File.dirname(__dir__))
own = RUBY_VERSION[/\d+\.\d+/]
unless builds.empty? || builds.include?(own)
  raise LoadError, "this gem was precompiled for Ruby #{builds.join(", ")}; install the source gem for #{own}"
end

require "opencl_ruby_ffi/#{"#{own}/" if builds.any?}opencl_rust"
