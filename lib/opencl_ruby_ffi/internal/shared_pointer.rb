# frozen_string_literal: true

module OpenCL
  # What SVM and USM pointers share: their slices are of their own class, and all raise once the memory is freed.
  module SharedPointer
    include Lease::Tracked

    def inspect = "#<#{self.class.name}: 0x#{address.to_s(16)} (#{size})>"

    private

    def derive(pointer) = rebuild(Native.owned(pointer, nil, Lease.of(self)))
  end
  private_constant :SharedPointer
end
