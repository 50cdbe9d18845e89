# frozen_string_literal: true

require_relative "../internal/handle"
require_relative "../internal/shared_pointer"

module OpenCL
  # A pointer into Intel's unified shared memory. It lives until it is freed.
  class USMPointer < Pointer
    include SharedPointer

    # @param address [FFI::Pointer, Integer]
    def initialize(address, context)
      super(address)
      @context = context
    end

    # Frees the whole allocation, as {Context#mem_free_intel} does.
    # @return [Context]
    def free = @context.mem_free_intel(alloc_base_ptr_intel)

    # @!method alloc_type_intel
    #   What `Context#mem_alloc_type_intel` says of this pointer; likewise for `flags`, `base_ptr`, `size` and `device`.
    %w[type flags base_ptr size device].each do |what|
      define_method("alloc_#{what}_intel") { @context.public_send("mem_alloc_#{what}_intel", self) }
    end

    private

    def rebuild(pointer) = self.class.new(pointer, @context)
  end

  class Context
    Queries.define(
      self, :allocation, "",
      /cl_intel_unified_shared_memory/ => {
        Mem::UnifiedSharedMemoryTypeINTEL => "mem_alloc_type_intel", Mem::AllocFlagsINTEL => "mem_alloc_flags_intel",
        pointer: "mem_alloc_base_ptr_intel", integer: "mem_alloc_size_intel", Device => "mem_alloc_device_intel"
      }
    )

    # @option options [Array<Integer>] :properties names and values
    # @option options [Integer] :alignment in bytes
    # @return [USMPointer] to host memory that every device reaches
    def host_mem_alloc_intel(size, options = {}) = usm!(:host, nil, size, options)

    # @option (see #host_mem_alloc_intel)
    # @return [USMPointer] to the device's own memory. Host access raises, unless the device shares the host's.
    def device_mem_alloc_intel(device, size, options = {})
      device = Device.send(:coerce_handle, device)
      usm!(:device, device, size, options).tap { Native.seal(_1) unless device.host_unified_memory? }
    end

    # @option (see #host_mem_alloc_intel)
    # @return [USMPointer] to memory that moves between the host and the device
    def shared_mem_alloc_intel(device, size, options = {}) = usm!(:shared, device, size, options)

    # Frees an allocation once the commands enqueued so far are done. Any later use of it raises.
    # @return [self]
    def mem_free_intel(pointer) = tap { Lease.freed(Native.free_shared(self, :usm, pointer)) unless pointer.nil? }

    private

    def usm!(kind, device, size, options)
      options = Mistakes.options(options, %i[properties alignment])
      options = options.merge(properties: Native.words(options[:properties])).compact
      USMPointer.new(Lease.allocation(*Native.allocate_usm(self, kind, device, size, options)), self)
    end
  end

  class Device
    # @return [USMPointer] to a program-scope variable
    def get_global_variable_pointer_intel(program, name)
      address, size = Native.global_variable(self, program, name)
      USMPointer.new(FFI::Pointer.new(address).slice(0, size), program.context)
    end
  end

  class Kernel
    # @!method set_arg_mem_pointer_intel(index, usm_pointer)
    #   @return [self]

    # Declares the allocations that the kernel reaches without an argument.
    # @return [self]
    def set_usm_ptrs_intel(pointers) = Native.set_indirect(self, KERNEL_EXEC_INFO_USM_PTRS_INTEL, :usm, pointers)

    # Declares that it may reach any host allocation.
    # @return [self]
    def set_indirect_host_access_intel(flag) = indirect!(KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, flag)

    # Declares that it may reach any device allocation.
    # @return [self]
    def set_indirect_device_access_intel(flag) = indirect!(KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, flag)

    # Declares that it may reach any shared allocation.
    # @return [self]
    def set_shared_device_access_intel(flag) = indirect!(KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, flag)

    private

    def indirect!(name, flag) = Native.set_flag(self, name, :usm, Native.boolean(flag))
  end

  # @!parse
  #   class CommandQueue
  #     # @option (see #enqueue_svm_memcpy)
  #     # @return [Event]
  #     def enqueue_memcpy_intel(dst_ptr, src_ptr, options = {}); end
  #     # @option (see #enqueue_svm_memfill)
  #     # @return [Event]
  #     def enqueue_mem_fill_intel(usm_ptr, pattern, options = {}); end
  #     # @option options [Integer] :size (all)
  #     # @option options [Integer, Array<Integer>] :flags from {Mem::MigrationFlagsINTEL}
  #     # @option options [Array<Event>] :event_wait_list
  #     # @return [Event]
  #     def enqueue_migrate_mem_intel(usm_ptr, options = {}); end
  #     # @option options [Integer] :size (all)
  #     # @option options [Array<Event>] :event_wait_list
  #     # @return [Event]
  #     def enqueue_mem_advise_intel(usm_ptr, advice, options = {}); end
  #   end
end
