# frozen_string_literal: true

require "objspace"

module OpenCL
  # What the extension needs to know of other gems' objects before a command may use their memory.
  module HostObjects
    # Keeps a Numo array from giving up memory that OpenCL is using.
    module NumoGuard
      %i[free marshal_load].each do |name|
        define_method(name) do |*args|
          raise "can't #{name} a #{self.class} while OpenCL is using it" if Native.numo_in_use?(self)

          super(*args)
        end
      end

      # Numo would swap its memory for a frozen String's, and copies any other.
      def store_binary(*args)
        args[0] = args[0].dup if args[0].is_a?(String) && args[0].frozen? && Native.numo_in_use?(self)
        super(*args)
      end
    end

    # Makes the releaser of an FFI::AutoPointer wait for the commands that use its memory.
    module ReleaserGuard
      # Gives what ends the hold, or nil if the memory has been freed.
      def opencl_hold
        return if @ptr.nil? || @opencl_freed

        @opencl_holds = (@opencl_holds || 0) + 1
        -> { opencl_end_hold }
      end

      def free = @opencl_holds&.positive? ? @opencl_freed = true : super

      # The finalizer. It runs with a hold only at exit, when the memory is best left in place.
      def call(*) = @opencl_holds&.positive? ? nil : super

      private

      def opencl_end_hold
        free if (@opencl_holds -= 1).zero? && @opencl_freed
      end
    end

    class << self
      # The class of that name, if the program has loaded it, and has not made the name stand for something else.
      def loaded(name)
        found = constant_at(name)
        found if found.is_a?(Class) && found.name == name && !own_array_class?(found)
      end

      private

      def constant_at(name)
        name.split("::").inject(Object) do |outer, inner|
          break unless outer.is_a?(Module) && outer.const_defined?(inner, false) && !outer.autoload?(inner, false)

          outer.const_get(inner, false)
        end
      end

      def own_array_class?(type) = defined?(Arrays::NArray) && type.equal?(Arrays::NArray)

      def ffi_samples
        whole = FFI::MemoryPointer.new(:int32, 6)
        part = whole + 4
        [whole, part, ImageFormat.new(part), whole.address, defined?(FFI::VERSION) ? FFI::VERSION : "of this version"]
      end

      def hold_auto_pointer(pointer) = pointer.instance_variable_get(:@releaser)&.extend(ReleaserGuard)&.opencl_hold

      # A contiguous view of the array, its size in bytes, and the Strings whose bytes it may be borrowing.
      def numo_parts(array, writable)
        Numo::NArray.prepend(NumoGuard) unless array.is_a?(NumoGuard)
        raise ArgumentError, "a Numo::Bit array has no whole bytes; cast it to Numo::UInt8" if array.is_a?(Numo::Bit)
        raise TypeError, "an array of Ruby objects cannot be written to" if writable && array.is_a?(Numo::RObject)

        view = array.contiguous? ? array : without_unit_axes(array)
        unless view.contiguous?
          raise ArgumentError, "the #{array.class} view is not contiguous: it skips or reorders elements; use its dup"
        end

        [view, view.byte_size, [array, *under(array, Numo::NArray)].flat_map { under(_1, String) }]
      end

      # Numo counts the stride of an axis of length 1, though no step is ever taken along it.
      def without_unit_axes(array)
        indexes = array.shape.map { _1 == 1 ? 0 : true }
        view = array[*indexes, *(:new unless indexes.include?(true))]
        array.frozen? ? view.freeze : view
      end

      # The IO::Buffer or String that a buffer lies in.
      def under_buffer(buffer, writable)
        return if self_contained?(buffer)

        whole = under(buffer, IO::Buffer).first || under(buffer, String).first
        read_only = whole.is_a?(String) ? whole.frozen? : whole&.readonly?
        raise FrozenError, "can't write to an IO::Buffer over read-only memory" if writable && read_only

        whole
      end

      # A short String's bytes are inside the object, and cannot be freed.
      def self_contained?(buffer) = buffer.internal? || buffer.mapped? || (buffer.external? && buffer.size < 1024)

      # What an object refers to in C, which only the collector's view of it reveals.
      def under(object, type) = ObjectSpace.reachable_objects_from(object).grep(type)
    end
  end
  private_constant :HostObjects
end
