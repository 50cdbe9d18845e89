# frozen_string_literal: true

require_relative "../opencl_ruby_ffi_library"
require_relative "dispatcher"
require_relative "../info/queries"

module OpenCL
  # What every OpenCL object is: one owner of an object in the driver.
  #
  # Two handles to the same object are `==` and the same Hash key. `dup` makes another owner.
  class Handle
    # A handle's address, which keeps the handle alive. It has the methods of the FFI::AutoPointer that it once was.
    class Address < FFI::Pointer
      def free = @opencl_owner.release
      def autorelease? = !@leaked

      def autorelease=(enabled)
        return if enabled || @leaked

        Native.leak(@opencl_owner)
        @leaked = true
      end
    end

    UNBOUNDED = FFI::Pointer.new(1).size
    private_constant :Address, :UNBOUNDED

    class << self
      private

      # The handle that `value` stands for: a pointer to one, or an object whose `to_ptr` gives that.
      def coerce_handle(value)
        return value if value.is_a?(self)

        new(value.respond_to?(:to_ptr) && !value.is_a?(Handle) ? value.to_ptr : value)
      end
    end

    # Adopts an object that another library made.
    # @param pointer [FFI::Pointer] its address
    # @param retain [Boolean] false to take over the caller's reference
    def initialize(pointer, retain = true)
      adopt!(pointer, retain, nil)
    end

    # @return [FFI::Pointer] the C handle, for another FFI binding
    def to_ptr
      Native.expose(self)
      Native.owned(Address.new(Native.address(self)), nil, self)
    end
    alias pointer to_ptr

    # Gives up this owner's share at once; the driver frees the object when nothing else needs it.
    # Releasing again does nothing, and any other use raises.
    # @return [nil]
    def release
      @opencl_memo&.clear
      Native.release(self)
      Dispatcher.deliver_own
    end

    # @return [Boolean]
    def released? = Native.released?(self)

    def inspect = "#<#{self.class.name}: #{released? || !Native.live? ? "released" : summary!}>"

    private

    # Private names end in "!" so that no kernel has them, since `program.send(name)` would find them first.
    def summary! = "0x#{Native.address(self).to_s(16)}"

    def initialize_copy(other)
      @opencl_memo = nil
      Native.share(self, other)
    end

    # Related objects are remembered, so that what a program stores on them stays.
    def memo!(name)
      return yield if frozen?

      known = (@opencl_memo ||= {})[name]
      stale = known.is_a?(Array) ? known.any? { _1.is_a?(Handle) && _1.released? } : known.nil? || known.released?
      stale ? @opencl_memo[name] = yield : known
    end

    def adopt!(pointer, retain, context)
      owner = pointer.is_a?(Address) ? pointer.instance_variable_get(Lease::OWNER) : pointer
      return Native.share(self, owner) if owner.is_a?(Handle)
      unless pointer.nil? || (pointer.is_a?(FFI::Pointer) && (pointer.null? || pointer.size == UNBOUNDED))
        raise TypeError, "expected #{self.class} or its address, not #{pointer.class}"
      end

      Native.adopt(self, pointer.to_i, retain, context)
    end
  end
end
