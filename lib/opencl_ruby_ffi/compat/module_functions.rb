# frozen_string_literal: true

module OpenCL
  # Other spellings of methods, from this release and older ones: class => method => aliases.
  aliases = {
    Context => {
      create_from_gl_buffer: "create_from_GL_buffer", create_from_gl_texture: "create_from_GL_texture",
      create_from_gl_renderbuffer:
        "create_from_GL_renderbuffer create_from_GL_render_buffer create_from_gl_render_buffer",
      create_from_gl_texture_2d: "create_from_GL_texture_2D", create_from_gl_texture_3d: "create_from_GL_texture_3D",
      create_image_1d: "create_image_1D", create_image_2d: "create_image_2D", create_image_3d: "create_image_3D",
      create_event_from_glsync_khr: "create_event_from_GLsync_KHR"
    },
    CommandQueue => {
      enqueue_ndrange_kernel: "enqueue_NDrange_kernel enqueue_nd_range_kernel",
      enqueue_acquire_gl_objects: "enqueue_acquire_GL_objects enqueue_acquire_GL_object",
      enqueue_release_gl_objects: "enqueue_release_GL_objects enqueue_release_GL_object",
      enqueue_svm_memfill: "enqueue_svm_mem_fill"
    },
    Mem => {
      gl_texture_target: "GL_texture_target", gl_mipmap_level: "gl_mimap_level GL_mimap_level",
      gl_object_type: "GL_object_type", gl_object_name: "GL_object_name"
    }
  }
  aliases.each { |type, methods| methods.each { |name, others| others.split.each { type.alias_method(_1, name) } } }

  # `OpenCL.finish(queue)` is `queue.finish`, and so on: class => functions. After "=" is the method's own name.
  MODULE_FUNCTIONS = {
    Platform => %w[unload_platform_compiler=unload_compiler get_extension_function_for_platform=get_extension_function],
    Device => %w[create_sub_devices create_sub_devices_ext get_device_and_host_timer get_host_timer],
    Context => %w[
      create_buffer create_command_queue create_event_from_glsync_khr create_image create_pipe create_sampler
      create_user_event create_image_1d create_image_1D create_image_2d create_image_2D create_image_3d create_image_3D
      create_from_gl_buffer create_from_GL_buffer create_from_gl_renderbuffer create_from_GL_renderbuffer
      create_from_gl_render_buffer create_from_GL_render_buffer create_from_gl_texture create_from_GL_texture
      create_from_gl_texture_2d create_from_GL_texture_2D create_from_gl_texture_3d create_from_GL_texture_3D
      create_program_with_binary create_program_with_built_in_kernels create_program_with_il create_program_with_source
      link_program svm_alloc svm_free set_default_device_command_queue terminate_context_khr
      set_context_destructor_callback=set_destructor_callback
    ],
    CommandQueue => %w[
      finish flush enqueue_barrier enqueue_marker enqueue_wait_for_events enqueue_migrate_mem_objects
      enqueue_ndrange_kernel enqueue_nd_range_kernel enqueue_NDrange_kernel enqueue_task enqueue_native_kernel
      enqueue_read_buffer enqueue_read_buffer_rect enqueue_read_image
      enqueue_write_buffer enqueue_write_buffer_rect enqueue_write_image
      enqueue_copy_buffer enqueue_copy_buffer_rect enqueue_copy_buffer_to_image enqueue_copy_image
      enqueue_copy_image_to_buffer enqueue_fill_buffer enqueue_fill_image
      enqueue_map_buffer enqueue_map_image enqueue_unmap_mem_object
      enqueue_acquire_gl_objects enqueue_acquire_GL_objects enqueue_acquire_GL_object
      enqueue_release_gl_objects enqueue_release_GL_objects enqueue_release_GL_object
      enqueue_svm_free enqueue_svm_map enqueue_svm_unmap enqueue_svm_memcpy enqueue_svm_memfill enqueue_svm_mem_fill
      enqueue_svm_migrate_mem
    ],
    Mem => %w[set_mem_object_destructor_callback=set_destructor_callback],
    Buffer => %w[create_sub_buffer],
    Program => %w[create_kernel create_kernels_in_program=kernels build_program=build compile_program=compile
                  set_program_release_callback=set_release_callback
                  set_program_specialization_constant=set_specialization_constant],
    Kernel => %w[clone_kernel=clone set_kernel_arg=set_arg set_kernel_arg_svm_pointer=set_arg_svm_pointer],
    Event => %w[set_event_callback set_user_event_status]
  }.freeze
  private_constant :MODULE_FUNCTIONS

  MODULE_FUNCTIONS.each do |type, functions|
    functions.each do |entry|
      # The method as it is now: a program's override may itself call the module function.
      method = type.instance_method(entry.split("=").last)
      define_singleton_method(entry.split("=").first) do |handle, *args, &block|
        method.bind_call(handle.is_a?(type) ? handle : type.send(:coerce_handle, handle), *args, &block)
      end
    end
  end
end
