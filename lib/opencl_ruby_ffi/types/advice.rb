# frozen_string_literal: true

module OpenCL
  # What to change, for the statuses that a driver gives with no explanation.
  module Advice
    FLAGS = "give at most one of READ_WRITE, READ_ONLY and WRITE_ONLY, and USE_HOST_PTR with no other _HOST_PTR flag"
    FORMAT = "the format must be an ImageFormat among Context#supported_image_formats"
    IMAGE_SIZE = "each side must be from 1 to the device's limit, such as image2d_max_width"
    MEMORY = "the memory is used up; release the buffers that are done with, or work in smaller parts"
    CRASH = "an earlier kernel may have gone outside a buffer; Oclgrind finds that"
    OPTIONS = "check :options; it is one String, such as \"-DN=4 -cl-std=CL1.2\""

    # Status => advice, or => { part of a C function's name => advice }, of which the first match counts.
    TABLE = {
      "DEVICE_NOT_FOUND" => "there is no device of that type; opencl-info lists those that there are",
      "DEVICE_NOT_AVAILABLE" => "another process may have the device to itself",
      "MEM_OBJECT_ALLOCATION_FAILURE" => { "Alloc" => "the size must be from 1 to the device's max_mem_alloc_size, " \
                                                      "and the flags ones that it supports", "" => MEMORY },
      "OUT_OF_HOST_MEMORY" => MEMORY,
      "OUT_OF_RESOURCES" => { "NDRange" => "try a smaller :local_work_size or less local memory; or #{CRASH}",
                              "Enqueue" => CRASH, "Finish" => CRASH, "Wait" => CRASH },
      "PROFILING_INFO_NOT_AVAILABLE" => "create the queue with properties: OpenCL::CommandQueue::PROFILING_ENABLE, " \
                                        "and ask when the command is complete",
      "MEM_COPY_OVERLAP" => "the source and the destination overlap; copy through another buffer",
      "IMAGE_FORMAT_MISMATCH" => "both images must have the same format; a kernel can convert between formats",
      "IMAGE_FORMAT_NOT_SUPPORTED" => FORMAT,
      "INVALID_IMAGE_FORMAT_DESCRIPTOR" => FORMAT,
      "INVALID_IMAGE_SIZE" => IMAGE_SIZE,
      "INVALID_IMAGE_DESCRIPTOR" => "#{IMAGE_SIZE}, and a pitch needs :host_ptr",
      "MISALIGNED_SUB_BUFFER_OFFSET" => "the origin must be a multiple of the device's mem_base_addr_align / 8 bytes",
      "EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST" => "a command or user event that it waited for has failed",
      "INVALID_VALUE" => {
        "CreateBuffer" => FLAGS, "CreateImage" => FLAGS,
        "CreateSubBuffer" => "the region must lie in the buffer, and the flags allow no more than the buffer's",
        "CreateSampler" => "use an AddressingMode and a FilterMode; the REPEAT modes need :normalized_coords",
        "CreateSubDevices" => "the scheme must be among partition_properties, and fit max_compute_units",
        "ProgramWithSource" => "there is no source",
        "FillBuffer" => ":offset and :size must be multiples of the pattern's size",
        "MapBuffer" => "the flags are MapFlags, and :size must not be 0",
        "SetUserEventStatus" => "the status is OpenCL::COMPLETE, or negative for a failure"
      },
      "INVALID_QUEUE_PROPERTIES" => "the device offers only its queue_properties",
      "INVALID_DEVICE" => { "CreateContext" => "all the devices must be of one platform",
                            "CreateCommandQueue" => "the device must be among the context's devices",
                            "Program" => "the devices must be among the program's" },
      "INVALID_CONTEXT" => { "Enqueue" => "the queue, program, memory and events must all come from one context",
                             "WaitForEvents" => "the events must all come from one context" },
      "INVALID_COMMAND_QUEUE" => { "Finish" => CRASH },
      "INVALID_HOST_PTR" => ":host_ptr and a flag, Mem::COPY_HOST_PTR or USE_HOST_PTR, must be given together",
      "INVALID_BINARY" => "a binary is good only for the device and driver that made it; build from source again",
      "INVALID_BUILD_OPTIONS" => OPTIONS,
      "INVALID_COMPILER_OPTIONS" => OPTIONS,
      "INVALID_LINKER_OPTIONS" => "check :options; the linker takes few, such as \"-create-library\", and no -D or -I",
      "INVALID_PROGRAM_EXECUTABLE" => "the program is not built for this device; call build first",
      "INVALID_ARG_SIZE" => "the value must have the size of the parameter's type, and local memory a size above 0",
      "INVALID_KERNEL_ARGS" => "an argument has not been set; call set_args, or launch with enqueue_with_args",
      "INVALID_WORK_GROUP_SIZE" => ":local_work_size must divide the global size, be within the kernel's " \
                                   "work_group_size, and equal its reqd_work_group_size if it has one",
      "INVALID_WORK_ITEM_SIZE" => "each part of :local_work_size must be within the device's max_work_item_sizes",
      "INVALID_GLOBAL_WORK_SIZE" => "each part of the global size must be at least 1, and fit the device's size_t",
      "INVALID_EVENT" => { "SetUserEventStatus" => "only an event from create_user_event can be set" },
      "INVALID_OPERATION" => {
        "BuildProgram" => "a program cannot be built again while it has kernels; release them first",
        "CreateImage" => "the device must have image_support; #{IMAGE_SIZE}; and #{FORMAT}",
        "EnqueueRead" => "the host may not read memory that was created with HOST_WRITE_ONLY or HOST_NO_ACCESS",
        "EnqueueWrite" => "the host may not write memory that was created with HOST_READ_ONLY or HOST_NO_ACCESS",
        "EnqueueMap" => "the HOST_ flags that the memory was created with forbid this mapping",
        "SetUserEventStatus" => "a user event can be set only once"
      },
      "INVALID_BUFFER_SIZE" => { "CreateImage" => IMAGE_SIZE, "CreateSubBuffer" => "the region must not be empty" }
    }.freeze
    # The extension puts the cause, where it has found one, after the kernel or argument that it names.
    HAS_CAUSE = /\A(?:kernel|argument) [^\n]*: /

    # `detail`, and after it any advice.
    def self.add(detail, status, function)
      advice = find(status, function) unless detail.b.match?(HAS_CAUSE)
      [detail, *advice].reject(&:empty?).join(detail.include?("\n") ? "\n" : "; ")
    end

    def self.find(status, function)
      advice = TABLE[status]
      advice.is_a?(Hash) ? advice.find { |part, _| function.include?(part) }&.last : advice
    end
  end
  private_constant :Advice
end
