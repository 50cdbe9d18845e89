# frozen_string_literal: true

require_relative "internal/handle"
require_relative "internal/shared_pointer"

module OpenCL
  # A pointer into shared virtual memory, which host and kernels address alike. It lives until it is freed.
  class SVMPointer < Pointer
    include SharedPointer

    # @param address [FFI::Pointer, Integer]
    # @param base [FFI::Pointer] the start of the allocation, if `address` is not
    def initialize(address, context, base = nil)
      super(address)
      @context = context
      @base = base || self
    end

    # Frees the whole allocation, as {Context#svm_free} does.
    # @return [nil]
    def free = OpenCL.svm_free(@context, @base)

    private

    def rebuild(pointer) = self.class.new(pointer, @context, @base)
  end

  class Context
    # @option options [Integer, Array<Integer>] :flags from {Mem::SVMFlags}
    # @option options [Integer] :alignment in bytes
    # @return [SVMPointer]
    def svm_alloc(size, options = {})
      SVMPointer.new(Lease.allocation(*Native.allocate_svm(self, size, options)), self)
    end

    # Frees an allocation once the commands enqueued so far are done. Any later use of it raises.
    # @return [nil]
    def svm_free(pointer)
      Lease.freed(Native.free_shared(self, :svm, pointer)) unless pointer.nil?
      nil
    end
  end

  class CommandQueue
    # @!method enqueue_svm_memcpy(dst_ptr, src_ptr, options = {})
    #   Either side may be ordinary host memory.
    #   @option options [Integer] :size (what fits both)
    #   @option options [Boolean] :blocking also `:blocking_copy`
    #   @option options [Array<Event>] :event_wait_list
    #   @return [Event]

    # @!method enqueue_svm_memfill(svm_ptr, pattern, options = {})
    #   @option options [Integer] :pattern_size (all of the pattern)
    #   @option options [Integer] :size (whole patterns up to the end)
    #   @option options [Array<Event>] :event_wait_list
    #   @return [Event]

    # @!method enqueue_svm_map(svm_ptr, map_flags, options = {})
    #   @option options [Integer] :size (all)
    #   @option options [Boolean] :blocking also `:blocking_map`
    #   @option options [Array<Event>] :event_wait_list
    #   @return [Event]

    # @!method enqueue_svm_unmap(svm_ptr, options = {})
    #   @option options [Array<Event>] :event_wait_list
    #   @return [Event]

    # @!method enqueue_svm_migrate_mem(svm_ptrs, options = {})
    #   @option options [Array<Integer>] :sizes (whole allocations)
    #   @option options [Integer, Array<Integer>] :flags from {Mem::MigrationFlags}
    #   @option options [Array<Event>] :event_wait_list
    #   @return [Event]

    # Frees allocations in the queue's order.
    # @option options [Object] :user_data for the block
    # @option options [Array<Event>] :event_wait_list
    # @yield [queue, count, pointers, user_data] in place of the free; `pointers` points to the addresses
    # @return [Event]
    def enqueue_svm_free(svm_pointers, options = {}, &block)
      options = Mistakes.options(options, %i[user_data event_wait_list])
      free = ->(id) { Native.enqueue_free(self, svm_pointers, options.slice(:event_wait_list), id) }
      addresses = [svm_pointers].flatten.map { Native.shared_address(_1) }
      return free.call(nil).tap { addresses.each { |at| Lease.freed(at) } } unless block

      subject = [self, addresses.size, Native.memory(addresses.pack("J*"))]
      Dispatcher.register(:plain, block, options.slice(:user_data), subject, &free)
    end
  end

  class Kernel
    # @!method set_arg_svm_pointer(index, svm_pointer)
    #   @return [self]

    # Declares the allocations that the kernel reaches without an argument.
    # @return [self]
    def set_svm_ptrs(pointers) = Native.set_indirect(self, KERNEL_EXEC_INFO_SVM_PTRS, :svm, pointers)

    # Declares whether the kernel follows pointers into ordinary host memory.
    # @return [self]
    def set_svm_fine_grain_system(flag)
      Native.set_flag(self, KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, :svm, Native.boolean(flag))
    end
  end
end
