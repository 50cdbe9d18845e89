# frozen_string_literal: true

require_relative "constants"

module OpenCL
  # Lets a class stand for its C handle in `attach_function`, `layout` and `MemoryPointer.new`.
  module HandleType
    include FFI::DataConverter

    # Converts a returned pointer to an object, and checks the class of an argument.
    class Reference
      include FFI::DataConverter

      def initialize(type) = @type = type
      def native_type = FFI::Type::POINTER
      def from_native(pointer, _context) = pointer.null? ? nil : @type.new(pointer)

      def to_native(value, _context)
        return value&.to_ptr if value.nil? || value.is_a?(@type)

        raise TypeError, "wrong argument type #{value.class} (expected #{@type})"
      end
    end

    def native_type = FFI::Type::POINTER

    # Not `FFI::Pointer.size`, which would give a program's own top-level SIZE.
    # @return [Integer] the size of the C handle
    def size = FFI::Type::POINTER.size

    # @return [FFI::Type] a type that gives objects of this class, where the class itself gives pointers
    def by_ref(_direction = nil) = @by_ref ||= FFI::Type::Mapped.new(Reference.new(self))
    alias ptr by_ref

    private

    # Subclasses had to repeat `layout :dummy, :pointer` while handles were FFI structs.
    def layout(*) = nil
  end

  # What every OpenCL object is. Its methods are in internal/handle.rb.
  class Handle
    extend HandleType
  end
  private_constant :HandleType, :Handle

  class Platform < Handle; end
  class Device < Handle; end
  class Context < Handle; end
  class CommandQueue < Handle; end
  class CommandBuffer < Handle; end
  class Mem < Handle; end
  class Buffer < Mem; end
  class Image < Mem; end
  class Pipe < Mem; end
  class Sampler < Handle; end
  class Program < Handle; end
  class Event < Handle; end
  class AcceleratorINTEL < Handle; end

  class Kernel < Handle
    class Arg; end # rubocop:disable Lint/EmptyClass -- Kernel.rb fills it
  end

  # A GL sync object, which GL owns.
  class GLsync
    extend HandleType

    # @return [FFI::Pointer]
    attr_reader :pointer
    alias to_ptr pointer

    def initialize(pointer, _retain = true)
      raise TypeError, "expected an FFI::Pointer, not #{pointer.class}" unless pointer.is_a?(FFI::Pointer)

      @pointer = pointer
    end
  end

  # Each class has the module's constants of these prefixes, less the prefix.
  { Platform => %w[PLATFORM_], Device => %w[DEVICE_], Context => %w[CONTEXT_], CommandQueue => %w[QUEUE_],
    Mem => %w[MEM_ MEM_OBJECT_], Image => %w[IMAGE_], Pipe => %w[PIPE_], Sampler => %w[SAMPLER_],
    Program => %w[PROGRAM_], Kernel => %w[KERNEL_], Kernel::Arg => %w[KERNEL_ARG_], Event => %w[EVENT_],
    AcceleratorINTEL => %w[ACCELERATOR_] }.each do |type, prefixes|
    prefixes.each do |prefix|
      Constants.under(prefix) do |name, value|
        type.const_set(name, value) if (value >= 0 || type == Image) && !name.start_with?("OBJECT_")
      end
    end
  end
  Device::DRIVER_VERSION = DRIVER_VERSION
end
