# frozen_string_literal: true

# The methods that differ from a documented one only in their name, and the others that YARD cannot see in lib/.
# This file is read by YARD and never loaded.

# @!parse
#   module OpenCL
#     class Handle
#       # @return [Boolean] whether both own the same object in the driver
#       def ==(other); end
#       # (see #==)
#       def eql?(other); end
#       # @return [Integer] the same for handles that are `==`
#       def hash; end
#     end
#
#     class Context
#       # (see #create_from_gl_texture)
#       def create_from_gl_texture_2d(target, name, options = {}); end
#       # (see #create_from_gl_texture)
#       def create_from_gl_texture_3d(target, name, options = {}); end
#     end
#
#     class Program
#       # Launches the kernel of that name: `program.axpy(queue, size, a, x, y)`.
#       # @option (see CommandQueue#enqueue_ndrange_kernel)
#       # @return [Event, CommandBuffer] the command buffer, if that stood for the queue
#       def method_missing(kernel_name, queue, global_work_size, *values, **options); end
#     end
#
#     class Kernel
#       # (see #max_sub_group_size_for_ndrange)
#       def max_sub_group_size_for_ndrange_khr(local_work_size, device = program.devices.first); end
#       # (see #sub_groups_count_for_ndrange)
#       def sub_groups_count_for_ndrange_khr(local_work_size, device = program.devices.first); end
#     end
#
#     class USMPointer
#       # @return [Mem::AllocFlagsINTEL] those of the allocation
#       def alloc_flags_intel; end
#       # @return [FFI::Pointer] the start of the allocation
#       def alloc_base_ptr_intel; end
#       # @return [Integer] the size of the allocation, in bytes
#       def alloc_size_intel; end
#       # @return [Device, nil] the device of the allocation
#       def alloc_device_intel; end
#     end
#
#     module SharedPointer
#       # @return [SVMPointer, USMPointer] a part of the same allocation
#       def slice(offset, size); end
#       # @return [SVMPointer, USMPointer] the rest of the same allocation
#       def +(offset); end
#       # @return [Symbol, SVMPointer, USMPointer] the byte order or, given one, a pointer that uses it
#       def order(order = nil); end
#     end
#
#     class Error::INVALID_OPERATION < Error
#       # @return [Boolean] true also for the `INVALID_VALUE` of a query that the platform does not offer
#       def self.===(other); end
#     end
#
#     class Bitfield
#       # @return [Bitfield] the flags that either has
#       def |(other); end
#       # @return [Bitfield] the flags that only one has
#       def ^(other); end
#     end
#
#     class UUID
#       # @return [UUID] the one whose `to_s` is that text
#       def self.from_string(text); end
#     end
#
#     class LUID
#       # @return [LUID] the one whose `to_s` is that text
#       def self.from_string(text); end
#     end
#   end
#
#   class NArray
#     # (see .to_na)
#     def self.to_narray(source, type = nil, *shape); end
#   end
#
#   class ANArray
#     # (see .sfloat)
#     def self.byte(alignment, *shape); end
#     # (see .sfloat)
#     def self.sint(alignment, *shape); end
#     # (see .sfloat)
#     def self.int(alignment, *shape); end
#     # (see .sfloat)
#     def self.float(alignment, *shape); end
#     # (see .sfloat)
#     def self.scomplex(alignment, *shape); end
#     # (see .sfloat)
#     def self.complex(alignment, *shape); end
#     # (see .sfloat)
#     def self.object(alignment, *shape); end
#   end
