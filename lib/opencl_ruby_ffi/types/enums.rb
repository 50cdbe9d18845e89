# frozen_string_literal: true

require_relative "enum"
require_relative "handles"

# The table of every {Enum} and {Bitfield}.
module OpenCL
  # Class, superclass, prefix and members. A member's value is that of the constant with the prefix and its name, or
  # of the one after "=". Where two names share a value, the later is its `name`. No list means the whole prefix.
  [
    ["Device::Type", Bitfield, "DEVICE_TYPE_", "DEFAULT CPU GPU ACCELERATOR CUSTOM ALL"],
    ["Device::FPConfig", Bitfield, "FP_",
     "DENORM INF_NAN ROUND_TO_NEAREST ROUND_TO_ZERO ROUND_TO_INF FMA SOFT_FLOAT CORRECTLY_ROUNDED_DIVIDE_SQRT"],
    ["Device::ExecCapabilities", Bitfield, "EXEC_", "KERNEL NATIVE_KERNEL"],
    ["Device::MemCacheType", Enum, "", "NONE READ_ONLY_CACHE READ_WRITE_CACHE"],
    ["Device::LocalMemType", Enum, "", "LOCAL GLOBAL"],
    ["Device::AffinityDomain", Bitfield, "DEVICE_AFFINITY_DOMAIN_"],
    ["Device::AffinityDomainEXT", Enum, "AFFINITY_DOMAIN_"],
    ["Device::SVMCapabilities", Bitfield, "DEVICE_SVM_",
     "COARSE_GRAIN_BUFFER FINE_GRAIN_BUFFER FINE_GRAIN_SYSTEM ATOMICS"],
    ["Device::AtomicCapabilities", Bitfield, "DEVICE_ATOMIC_",
     "ORDER_RELAXED ORDER_ACQ_REL ORDER_SEQ_CST SCOPE_WORK_ITEM SCOPE_WORK_GROUP SCOPE_DEVICE SCOPE_ALL_DEVICES"],
    ["Device::EnqueueCapabilities", Bitfield, "DEVICE_QUEUE_", "SUPPORTED REPLACEABLE_DEFAULT"],
    ["Device::IntegerDotProductCapabilities", Bitfield, "DEVICE_INTEGER_DOT_PRODUCT_",
     "INPUT_4x8BIT_PACKED INPUT_4x8BIT"],
    ["Device::Partition", EnumInt, "DEVICE_PARTITION_",
     "EQUALLY BY_COUNTS BY_COUNTS_LIST_END BY_AFFINITY_DOMAIN BY_NAMES_EXT BY_NAMES_INTEL " \
     "BY_NAMES_LIST_END_EXT=PARTITION_BY_NAMES_LIST_END_EXT BY_NAMES_LIST_END_INTEL=PARTITION_BY_NAMES_LIST_END_INTEL"],
    ["Device::PartitionEXT", EnumInt, "DEVICE_PARTITION_",
     "EQUALLY_EXT BY_COUNTS_EXT BY_NAMES_EXT BY_AFFINITY_DOMAIN_EXT " \
     "BY_COUNTS_LIST_END_EXT=PARTITION_BY_COUNTS_LIST_END_EXT BY_NAMES_LIST_END_EXT=PARTITION_BY_NAMES_LIST_END_EXT"],
    ["Context::Properties", Enum, "CONTEXT_",
     "PLATFORM INTEROP_USER_SYNC MEMORY_INITIALIZE_KHR TERMINATE_KHR D3D10_DEVICE_KHR D3D11_DEVICE_KHR " \
     "D3D10_PREFER_SHARED_RESOURCES_KHR D3D11_PREFER_SHARED_RESOURCES_KHR ADAPTER_D3D9_KHR ADAPTER_D3D9EX_KHR " \
     "ADAPTER_DXVA_KHR GL_CONTEXT_KHR= CGL_SHAREGROUP_KHR= EGL_DISPLAY_KHR= GLX_DISPLAY_KHR= WGL_HDC_KHR="],
    ["CommandQueue::Properties", Bitfield, "QUEUE_",
     "OUT_OF_ORDER_EXEC_MODE_ENABLE PROFILING_ENABLE ON_DEVICE ON_DEVICE_DEFAULT"],
    ["CommandQueue::PriorityKHR", Enum, "QUEUE_PRIORITY_",
     "PRIORITY_HIGH_KHR=QUEUE_PRIORITY_HIGH_KHR PRIORITY_MED_KHR=QUEUE_PRIORITY_MED_KHR " \
     "PRIORITY_LOW_KHR=QUEUE_PRIORITY_LOW_KHR HIGH_KHR MED_KHR LOW_KHR"],
    ["CommandQueue::ThrottleKHR", Enum, "QUEUE_THROTTLE_",
     "THROTTLE_HIGH_KHR=QUEUE_THROTTLE_HIGH_KHR THROTTLE_MED_KHR=QUEUE_THROTTLE_MED_KHR " \
     "THROTTLE_LOW_KHR=QUEUE_THROTTLE_LOW_KHR HIGH_KHR MED_KHR LOW_KHR"],
    ["Mem::Flags", Bitfield, "MEM_",
     "READ_WRITE WRITE_ONLY READ_ONLY USE_HOST_PTR ALLOC_HOST_PTR COPY_HOST_PTR HOST_WRITE_ONLY HOST_READ_ONLY " \
     "HOST_NO_ACCESS SVM_FINE_GRAIN_BUFFER SVM_ATOMICS KERNEL_READ_AND_WRITE"],
    ["Mem::SVMFlags", Bitfield, "MEM_", "READ_WRITE WRITE_ONLY READ_ONLY SVM_FINE_GRAIN_BUFFER SVM_ATOMICS"],
    ["Mem::MigrationFlags", Bitfield, "MIGRATE_MEM_OBJECT_", "HOST CONTENT_UNDEFINED"],
    ["Mem::Type", Enum, "MEM_OBJECT_",
     "BUFFER IMAGE2D IMAGE3D IMAGE2D_ARRAY IMAGE1D IMAGE1D_ARRAY IMAGE1D_BUFFER PIPE"],
    ["Mem::MigrationFlagsINTEL", Bitfield, "MIGRATE_MEM_OBJECT_", "HOST_INTEL CONTENT_UNDEFINED_INTEL"],
    ["Mem::AllocFlagsINTEL", Bitfield, "MEM_ALLOC_", "WRITE_COMBINED_INTEL"],
    ["Mem::AdviceINTEL", EnumInt, "MEM_ADVICE_"],
    ["Mem::UnifiedSharedMemoryTypeINTEL", EnumInt, "MEM_TYPE_"],
    ["UnifiedSharedMemoryCapabilitiesINTEL", Bitfield, "",
     %w[ACCESS ATOMIC_ACCESS CONCURRENT_ACCESS CONCURRENT_ATOMIC_ACCESS]
       .map { "UNIFIED_SHARED_MEMORY_#{_1}_INTEL" }.join(" ")],
    ["Sampler::Type", Enum, "SAMPLER_",
     "NORMALIZED_COORDS ADDRESSING_MODE FILTER_MODE MIP_FILTER_MODE LOD_MIN LOD_MAX"],
    ["Program::BinaryType", Enum, "PROGRAM_BINARY_TYPE_"],
    ["Kernel::Arg::AddressQualifier", Enum, "KERNEL_ARG_ADDRESS_", "GLOBAL LOCAL CONSTANT PRIVATE"],
    ["Kernel::Arg::AccessQualifier", Enum, "KERNEL_ARG_ACCESS_", "READ_ONLY WRITE_ONLY READ_WRITE NONE"],
    ["Kernel::Arg::TypeQualifier", Bitfield, "KERNEL_ARG_TYPE_", "NONE CONST RESTRICT VOLATILE PIPE"],
    ["ChannelOrder", Enum, "",
     "R A RG RA RGB RGBA BGRA ARGB INTENSITY LUMINANCE Rx RGx RGBx DEPTH DEPTH_STENCIL sRGB sRGBx sRGBA sBGRA ABGR"],
    ["ChannelType", Enum, "",
     "SNORM_INT8 SNORM_INT16 UNORM_INT8 UNORM_INT16 UNORM_SHORT_565 UNORM_SHORT_555 UNORM_INT_101010 SIGNED_INT8 " \
     "SIGNED_INT16 SIGNED_INT32 UNSIGNED_INT8 UNSIGNED_INT16 UNSIGNED_INT32 HALF_FLOAT FLOAT UNORM_INT24 " \
     "UNORM_INT_101010_2"],
    ["AddressingMode", Enum, "ADDRESS_"],
    ["FilterMode", Enum, "FILTER_"],
    ["MapFlags", Bitfield, "MAP_", "READ WRITE WRITE_INVALIDATE_REGION"],
    ["CommandType", Enum, "COMMAND_", Constants.under("COMMAND_").to_h.keys.grep_v(/\ABUFFER_/).join(" ")],
    ["CommandExecutionStatus", EnumInt, "", "COMPLETE RUNNING SUBMITTED QUEUED"],
    ["BuildStatus", EnumInt, "BUILD_", "SUCCESS NONE ERROR IN_PROGRESS"],
    ["GLObjectType", Enum, "GL_OBJECT_"],
    ["GLContextInfo", Enum, "", "CURRENT_DEVICE_FOR_GL_CONTEXT_KHR DEVICES_FOR_GL_CONTEXT_KHR"]
  ].each do |path, base, prefix, list|
    *outer, name = path.split("::")
    members = list&.split&.to_h do |member|
      short, equals, full = member.partition("=")
      full = equals.empty? ? prefix + short : short if full.empty?
      [short, full.start_with?("s") ? public_send(full) : const_get(full)]
    end
    type = outer.inject(self, :const_get).const_set(name, Class.new(base))
    type.send(:members, members || Constants.under(prefix).to_a.sort_by(&:last).to_h)
  end

  Mem::AllocFlagsINTEL::DEFAULT_INTEL = 0
end
