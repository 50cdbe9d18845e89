# frozen_string_literal: true

require_relative "../opencl_arithmetic_gen"
require_relative "../types/pointers"
require_relative "../types/structs"
require_relative "lease"

module OpenCL
  class BufferPool; end # rubocop:disable Lint/EmptyClass -- the extension and buffer_pool.rb fill it

  # The functions of the Rust extension, and the few that it calls back.
  module Native
    # Numo's `free` would pull the memory from under a command.
    module NumoGuard
      def free
        raise "can't free a #{self.class} while OpenCL is using it" if Native.numo_in_use?(self)

        super
      end
    end

    # A scalar that the extension made has no pointer object until one is asked for.
    module InlineScalar
      def pointer
        self[:s0] # makes ffi give memory to one that was never initialized
        super || Native.pointer_into(self)
      end

      def order(*order) = order.empty? ? pointer.order : self.class.new(pointer.order(*order))
    end

    # The extension's `new` for scalars skips `initialize` and other `new`s, so it goes once a program may have one.
    module CustomScalar
      %i[include prepend extend method_added].each do |change|
        define_method(change) do |*args|
          quick = singleton_class.method_defined?(:new, false) && !method(:new).source_location
          singleton_class.remove_method(:new) if quick && (change != :method_added || args == [:initialize])
          super(*args)
        end
      end
      private :method_added
    end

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
        element.refer.tap { element.instance_variable_set(Lease::OWNER, narray_over(_1, shape, pointer)) }
      end

      # A copy of `bytes` in FFI memory.
      def memory(bytes) = FFI::MemoryPointer.new(bytes.bytesize).write_bytes(bytes)

      private

      def deliver_own = Callbacks.deliver_own

      def inline_scalar(name) = OpenCL.const_get(name).include(InlineScalar).extend(CustomScalar)

      def ffi_samples
        whole = FFI::MemoryPointer.new(:int32, 6)
        part = whole + 4
        [whole, part, ImageFormat.new(part), whole.address]
      end

      def array_class(value, name) = value.class.ancestors.find { _1.is_a?(Class) && _1.to_s == name }

      # Refuses what is not one run of bytes, and says whether the elements are Ruby objects.
      def check_numo(array)
        Numo::NArray.prepend(NumoGuard) unless array.is_a?(NumoGuard)
        raise ArgumentError, "a Numo::Bit array has no whole bytes; cast it to Numo::UInt8" if array.is_a?(Numo::Bit)
        unless array.contiguous?
          raise ArgumentError, "the #{array.class} view is not contiguous: it skips or reorders elements; use its dup"
        end

        array.is_a?(Numo::RObject)
      end

      # An IO::Buffer and, for a slice, the buffer under it, which only the collector's view of it reveals.
      def io_buffers(buffer)
        return [buffer] if buffer.internal? || buffer.mapped?

        require "objspace"
        [buffer, *ObjectSpace.reachable_objects_from(buffer).grep(IO::Buffer)]
      end

      # Nil if the number is too large.
      def half_bits(number)
        bytes = Half.pack([number])
        bytes.unpack1("S") if Half.unpack(bytes).first.finite? == Float(number).finite?
      end

      # For a pointer that this library did not allocate: nil unless its class says that it is shared.
      def usm?(pointer) = pointer.is_a?(USMPointer) || (false if pointer.is_a?(SVMPointer))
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
