# frozen_string_literal: true

require_relative "internal/handle"

module OpenCL
  # One function of a {Program}, with the arguments that were last set. It keeps those alive.
  #
  # An argument is a {Mem}, a {Sampler}, a plain number, a vector or other FFI struct, an SVM or USM pointer, nil
  # for a null pointer, or `[nil, bytes]` for local memory.
  class Kernel
    SIZE_T = FFI.type_size(:size_t)
    private_constant :SIZE_T

    Queries.define(
      self, :object, "KERNEL_",
      nil => { string: "function_name name=KERNEL_FUNCTION_NAME", integer: "num_args reference_count",
               Context => "context", Program => "program", sizes: "binary_sizes_intel" },
      1.2 => { attributes: "attributes" }
    )
    Queries.define(
      self, :work_group, "KERNEL_",
      nil => { integer: "work_group_size local_mem_size", sizes: "compile_work_group_size" },
      1.1 => { integer: "preferred_work_group_size_multiple private_mem_size" },
      1.2 => { sizes: "global_work_size" }
    )
    Queries.define(self, :sub_group, "KERNEL_", 2.1 => { integer: "max_num_sub_groups compile_num_sub_groups" })

    # One parameter of a kernel.
    class Arg
      Queries.define(
        self, :arg, "KERNEL_ARG_",
        1.2 => { string: "name type_name", AddressQualifier => "address_qualifier",
                 AccessQualifier => "access_qualifier", TypeQualifier => "type_qualifier" }
      )

      # @return [Kernel]
      attr_reader :kernel

      # @return [Integer]
      attr_reader :index

      def initialize(kernel, index)
        @index = index
        @kernel = Kernel.send(:coerce_handle, kernel)
      end

      # (see Kernel#set_arg)
      def set(value, size = nil) = kernel.set_arg(index, value, size)

      # @return [Platform]
      def platform = kernel.platform

      def to_s = name
    end

    # @!method set_arg(index, value, size = nil)
    #   @param size [Integer] of local memory when `value` is nil; else how many of its bytes to pass
    #   @return [nil]

    # @!method set_args(*values)
    #   Sets every argument. Each is a value or a `[value, size]` pair.
    #   @return [Integer] how many were set

    # @!method enqueue_with_args(queue, global_work_size, *values, options = {})
    #   Sets every argument and launches, as one step that no other thread can come between.
    #   @param queue [CommandQueue, CommandBuffer]
    #   @option (see CommandQueue#enqueue_ndrange_kernel)
    #   @return [Event]

    # Needs OpenCL 3.1 or `cl_khr_suggested_local_work_size`, and the arguments to be set.
    # @option options [Array<Integer>] :global_work_offset
    # @return [Array<Integer>] what the driver would choose
    def suggested_local_work_size(queue, global_work_size, options = {})
      options = Mistakes.options(options, %i[global_work_offset]).slice(:global_work_offset)
      Native.suggested_local_size(self, queue, global_work_size, options)
    end

    # @return [Array<Arg>]
    def args = Array.new(num_args) { Arg.new(self, _1) }

    # @return [Platform]
    def platform = memo!(:platform) { context.platform }

    # Needs OpenCL 2.1. `dup`, in contrast, is another owner of this same kernel.
    # @return [Kernel] a new one that starts with this one's arguments
    def clone = Native.clone_kernel(self)

    # @!method max_sub_group_size_for_ndrange(local_work_size, device = program.devices.first)
    #   With `_khr` after its name, this uses `cl_khr_subgroups` in place of OpenCL 2.1.
    #   @return [Integer]
    # @!method sub_groups_count_for_ndrange(local_work_size, device = program.devices.first)
    #   Also with `_khr`.
    #   @return [Integer]
    { max_sub_group_size_for_ndrange: MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
      sub_groups_count_for_ndrange: SUB_GROUP_COUNT_FOR_NDRANGE }.each do |name, param|
      ["", "_khr"].each do |suffix|
        define_method("#{name}#{suffix}") do |local_work_size, device = program.devices.first|
          Queries.once(self, :"sub_group#{suffix}", param, :integer, device, SIZE_T, [local_work_size])
        end
      end
    end

    # @return [Array<Integer>] a local size, in three dimensions, that has that many sub-groups
    def local_size_for_sub_group_count(count, device = program.devices.first)
      Queries.once(self, :sub_group, LOCAL_SIZE_FOR_SUB_GROUP_COUNT, :sizes, device, 3 * SIZE_T, [count])
    end

    # @return [String] the kernel's device code, on an Intel driver
    def binary_program_intel(device = program.devices.first)
      Native.info(self, :work_group, BINARY_PROGRAM_INTEL, device)
    rescue Error::INVALID_VALUE
      # Which function answers depends on the driver's age.
      Native.info(self, :object, BINARY_PROGRAM_INTEL, nil)
    end

    # @return [Array<Array(Device, String)>]
    def binaries_intel = Compiler.paired(program, Native.binaries(self, :kernel))

    def to_s = name

    private

    def summary! = name
  end
end
