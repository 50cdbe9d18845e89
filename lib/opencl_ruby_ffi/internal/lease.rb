# frozen_string_literal: true

module OpenCL
  # The right of some pointers to memory that the driver owns: a mapping, or an SVM or USM allocation.
  # It keeps the memory alive, until it is revoked; from then on the pointers raise.
  class Lease
    # Where a pointer holds what owns its memory.
    OWNER = :@opencl_owner

    # Makes a pointer pass its lease on to its slices.
    module Tracked
      def slice(offset, size) = derive(super)
      def +(other) = derive(super)
      def order(*order) = super.then { _1.is_a?(FFI::Pointer) && !equal?(_1) ? derive(_1) : _1 }

      private

      def derive(pointer) = Lease.of(self).track(pointer.extend(Tracked))
    end

    # Passes a lease on to `FFI::Pointer.new(type, pointer)`. FFI gets this only once there is a lease.
    module Casts
      def initialize(*args)
        super
        lease = Lease.of(args.last) if args.last.is_a?(FFI::Pointer)
        lease&.track(is_a?(Tracked) ? self : extend(Tracked))
      end
    end

    # Shared allocations last until they are freed, possibly through another pointer to the same address.
    @allocations = {}

    class << self
      def of(pointer) = pointer.instance_variable_get(OWNER).then { _1 if _1.is_a?(Lease) }

      def allocation(lease, address, size) = (@allocations[address] = lease).pointer(address, size)
      def freed(address) = @allocations.delete(address)&.revoke
    end

    def pointer(address, size)
      FFI::Pointer.prepend(Casts) unless FFI::Pointer < Casts
      @first = Native.owned(FFI::Pointer.new(address), size, self)
    end

    def track(pointer)
      (@others ||= ObjectSpace::WeakMap.new)[pointer] = pointer
      Native.owned(pointer, nil, self)
    end

    def revoke
      [@first, *@others&.keys].each { Native.seal(_1) }
      Native.end_lease(self)
    end
  end
  private_constant :Lease
end
