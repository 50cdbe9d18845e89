# frozen_string_literal: true

module OpenCL
  class Device
    widths = %w[char short int long float double]
    dot = "integer_dot_product"
    accelerated = lambda do |suffix|
      %w[8BIT 4x8BIT_PACKED].map do |kind|
        "#{dot}_acceleration_properties_#{kind.downcase}#{suffix}=" \
          "DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_#{kind}"
      end.join(" ")
    end
    Queries.define(
      self, :object, "DEVICE_",
      nil => {
        string: "name vendor version profile driver_version=DRIVER_VERSION", words: "extensions",
        boolean: "available compiler_available endian_little error_correction_support image_support",
        integer: "address_bits vendor_id global_mem_size global_mem_cache_size global_mem_cacheline_size " \
                 "local_mem_size image2d_max_height image2d_max_width image3d_max_depth image3d_max_height " \
                 "image3d_max_width max_clock_frequency max_compute_units max_constant_args " \
                 "max_constant_buffer_size max_mem_alloc_size max_parameter_size max_read_image_args " \
                 "max_write_image_args max_samplers max_work_group_size max_work_item_dimensions " \
                 "mem_base_addr_align min_data_type_align_size profiling_timer_resolution " \
                 "#{widths.map { "preferred_vector_width_#{_1}" }.join(" ")}",
        sizes: "max_work_item_sizes max_work_group_sizes", Platform => "platform", Type => "type",
        ExecCapabilities => "execution_capabilities", MemCacheType => "global_mem_cache_type",
        LocalMemType => "local_mem_type", FPConfig => "single_fp_config double_fp_config",
        CommandQueue::Properties => "queue_properties"
      },
      1.1 => {
        string: "opencl_c_version", boolean: "host_unified_memory",
        integer: "preferred_vector_width_half #{[*widths, "half"].map { "native_vector_width_#{_1}" }.join(" ")}"
      },
      1.2 => {
        names: "built_in_kernels", boolean: "linker_available preferred_interop_user_sync",
        integer: "image_max_buffer_size image_max_array_size partition_max_sub_devices printf_buffer_size " \
                 "reference_count",
        partitions: "partition_properties", partition: "partition_type",
        Device => "parent_device", AffinityDomain => "partition_affinity_domain"
      },
      2.0 => {
        integer: "global_variable_preferred_total_size max_global_variable_size image_base_address_alignment " \
                 "image_pitch_alignment max_on_device_events max_on_device_queues max_pipe_args " \
                 "max_read_write_image_args pipe_max_active_reservations pipe_max_packet_size " \
                 "preferred_global_atomic_alignment preferred_local_atomic_alignment " \
                 "preferred_platform_atomic_alignment queue_on_device_max_size queue_on_device_preferred_size",
        CommandQueue::Properties => "queue_on_device_properties queue_on_host_properties",
        [SVMCapabilities] => "svm_capabilities"
      },
      2.1 => {
        string: "il_version", uints: "max_num_sub_groups",
        boolean: "sub_group_independent_forward_progress " \
                 "subgroup_independent_forward_progress=DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS"
      },
      3.0 => {
        string: "latest_conformance_version_passed", integer: "preferred_work_group_size_multiple",
        boolean: "non_uniform_work_group_support work_group_collective_functions_support " \
                 "generic_address_space_support pipe_support",
        any_bit: "device_enqueue_support", EnqueueCapabilities => "device_enqueue_capabilities",
        AtomicCapabilities => "atomic_memory_capabilities atomic_fence_capabilities", Version => "numeric_version",
        [NameVersion] => "extensions_with_version ils_with_version built_in_kernels_with_version " \
                         "opencl_c_all_versions opencl_c_features"
      },
      3.1 => {
        OpenCL::UUID => "uuid driver_uuid=DRIVER_UUID", OpenCL::LUID => "luid",
        boolean: "luid_valid", integer: "node_mask",
        uints: "spirv_capabilities", strings: "spirv_extensions spirv_extended_instruction_sets",
        IntegerDotProductCapabilities => "#{dot}_capabilities",
        IntegerDotProductAcceleration => accelerated[""]
      },
      /cl_khr_fp16/ => { FPConfig => "half_fp_config" },
      /cl_khr_spir\z/ => { words: "spir_versions" },
      /cl_khr_terminate_context/ => { integer: "terminate_capability_khr" },
      /cl_khr_pci_bus_info/ => { PCIBusInfo => "pci_bus_info_khr" },
      /cl_khr_device_uuid/ => {
        OpenCL::UUID => "uuid_khr driver_uuid_khr=DRIVER_UUID_KHR", OpenCL::LUID => "luid_khr",
        boolean: "luid_valid_khr",
        integer: "node_mask_khr"
      },
      /cl_khr_integer_dot_product/ => {
        IntegerDotProductCapabilities => "#{dot}_capabilities_khr",
        IntegerDotProductAcceleration => accelerated["_khr"]
      },
      /cl_khr_extended_versioning/ => {
        Version => "numeric_version_khr opencl_c_numeric_version_khr",
        [NameVersion] => "extensions_with_version_khr ils_with_version_khr built_in_kernels_with_version_khr"
      },
      /cl_ext_device_fission/ => {
        integer: "reference_count_ext", Device => "parent_device_ext", [AffinityDomainEXT] => "affinity_domains_ext",
        partitions_ext: "partition_types_ext", partition_ext: "partition_style_ext"
      },
      /cl_nv_device_attribute_query/ => {
        integer: "compute_capability_major_nv compute_capability_minor_nv registers_per_block_nv warp_size_nv " \
                 "attribute_async_engine_count_nv pci_bus_id_nv pci_slot_id_nv",
        boolean: "gpu_overlap_nv kernel_exec_timeout_nv integrated_memory_nv"
      },
      /cl_amd_device_attribute_query/ => {
        string: "board_name_amd", boolean: "thread_trace_supported_amd", sizes: "global_free_memory_amd",
        integer: "profiling_timer_offset_amd simd_per_compute_unit_amd simd_width_amd simd_instruction_width_amd " \
                 "wavefront_width_amd global_mem_channels_amd global_mem_channel_banks_amd " \
                 "global_mem_channel_bank_width_amd local_mem_banks_amd local_mem_size_per_compute_unit_amd " \
                 "gfxip_major_amd gfxip_minor_amd available_async_queues_amd",
        AMDTopology => "topology_amd"
      },
      /cl_intel_advanced_motion_estimation/ => { integer: "me_version_intel" },
      /cl_intel_unified_shared_memory/ => {
        UnifiedSharedMemoryCapabilitiesINTEL =>
          "host_mem_capabilities_intel device_mem_capabilities_intel shared_system_mem_capabilities_intel " \
          "device_shared_mem_capabilities_intel=DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL " \
          "cross_device_mem_capabilities_intel=DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL"
      }
    )
  end
end
