# frozen_string_literal: true

require "ffi"

# OpenCL for Ruby. Start with {OpenCL.default_device} or {OpenCL.platforms}.
module OpenCL
  include FFI
  extend FFI::Library

  # An FFI type => the cl_ types that are the same.
  TYPEDEFS = {
    int8: %w[char], uint8: %w[uchar], int16: %w[short], uint16: %w[ushort half], int64: %w[long],
    float: %w[float], double: %w[double], int32: %w[int GLint build_status],
    uint32: %w[
      uint bool GLuint GLenum version khronos_vendor_id platform_info device_info device_mem_cache_type
      device_local_mem_type context_info command_queue_info channel_order channel_type mem_object_type mem_info
      image_info buffer_create_type addressing_mode filter_mode sampler_info pipe_info program_info
      program_build_info program_binary_type kernel_info kernel_arg_info kernel_arg_address_qualifier
      kernel_arg_access_qualifier kernel_work_group_info kernel_sub_group_info kernel_exec_info event_info
      command_type profiling_info gl_object_type gl_texture_info gl_platform_info gl_context_info queue_priority_khr
      queue_throttle_khr d3d10_device_source_khr d3d10_device_set_khr d3d11_device_source_khr d3d11_device_set_khr
      dx9_media_adapter_type_khr dx9_media_adapter_set_khr accelerator_type_intel accelerator_info_intel
      mem_info_intel mem_advice_intel unified_shared_memory_type_intel
    ],
    uint64: %w[
      ulong bitfield device_type device_fp_config device_exec_capabilities device_svm_capabilities
      device_atomic_capabilities device_affinity_domain command_queue_properties queue_properties mem_flags
      svm_mem_flags mem_migration_flags mem_properties map_flags kernel_arg_type_qualifier sampler_properties
      device_partition_property_ext device_affinity_domain_ext mem_properties_intel mem_migration_flags_intel
      mem_alloc_flags_intel unified_shared_memory_capabilities_intel
    ],
    pointer: %w[device_partition_property context_properties pipe_properties egl_display_khr egl_image_khr egl_sync_khr]
  }.freeze
  private_constant :TYPEDEFS

  TYPEDEFS.each { |base, names| names.each { typedef base, :"cl_#{_1}" } }
end

autoload :OpenCLRefinements, File.expand_path("types/refinements", __dir__)
