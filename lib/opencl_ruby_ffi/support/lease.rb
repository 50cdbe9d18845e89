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

      private

      def derive(pointer) = Lease.of(self).track(pointer.extend(Tracked))
    end

    # Shared allocations last until they are freed, possibly through another pointer to the same address.
    @allocations = {}

    class << self
      def of(pointer) = pointer.instance_variable_get(OWNER).then { _1 if _1.is_a?(Lease) }

      def allocation(lease, address, size) = (@allocations[address] = lease).pointer(address, size)
      def freed(address) = @allocations.delete(address)&.revoke
    end

    def pointer(address, size) = @first = Native.owned(FFI::Pointer.new(address), size, self)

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
