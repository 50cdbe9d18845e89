# frozen_string_literal: true

require_relative "helper"

RSpec.describe "the C calls" do
  cl = OpenCL
  after = "1, [event])"

  describe "on OpenCL 3.1" do
    sends(:platform, :unload_compiler, "clUnloadPlatformCompiler(platform)", gives: :self)
    sends(:platform, :create_context_from_type, "clCreateContextFromType([4228 platform 4229 1], 4, NULL, NULL)") do
      [cl::Device::Type::GPU, { properties: [cl::Context::INTEROP_USER_SYNC, 1] }]
    end
    sends(:device, :get_host_timer, "clGetHostTimer(device)", gives: 11)
    sends(:device, :get_device_and_host_timer, "clGetDeviceAndHostTimer(device)", gives: [22, 33])
    { partition_equally: [[3], "4230 3"], partition_by_counts: [[1, [2]], "4231 1 2"],
      partition_by_affinity_domain: [[], "4232 32"], partition_by_names_intel: [[0, 2], "16466 0 2 -1"],
      create_sub_devices: [[[4230, 2]], "4230 2"] }.each do |method, (args, list)|
      sends(:device, method, *[0, 2].map { "clCreateSubDevices(device, [#{list}], #{_1})" }, gives: [cl::Device] * 2) { args }
    end

    sends(:context, :create_command_queue,
          "clCreateCommandQueueWithProperties(context, device, [4243 7 4244 512 4246 1 4247 4])") do
      [device, { size: 512, properties: [1, cl::QUEUE_PRIORITY_KHR, 1, 2, cl::QUEUE_THROTTLE_KHR, 4, 4] }]
    end
    sends(:context, :set_default_device_command_queue, "clSetDefaultDeviceCommandQueue(context, device, queue)",
          gives: :self) { [device, queue] }
    sends(:context, :terminate_context_khr, "clTerminateContextKHR(context)")
    sends(:context, :create_user_event, "clCreateUserEvent(context)", gives: cl::Event)
    sends(:context, :create_pipe, "clCreatePipe(context, 1, 16, 4, NULL)", gives: cl::Pipe) { [16, 4, { flags: 1 }] }
    sends(:context, :create_buffer, "clCreateBufferWithProperties(context, [7 9], 36, 8, ptr)") do
      [8, { flags: [cl::Mem::READ_ONLY, cl::Mem::COPY_HOST_PTR], host_ptr: host, properties: [7, 9] }]
    end
    sends(:buffer, :create_sub_buffer, "clCreateSubBuffer(buffer, 4, 4640, [16 32])") do
      [cl::BUFFER_CREATE_TYPE_REGION, cl::BufferRegion.new(16, 32), { flags: 4 }]
    end
    made = "clCreateImageWithProperties(context, NULL, 0, {4277 4306}, %s, NULL)"
    sends(:context, :create_image_1d, made % "4340[5 0 0 0 0 0]") { [format, 5] }
    sends(:context, :create_image_2d, made % "4337[5 6 0 0 32 0]") { [format, 5, 6, { row_pitch: 32 }] }
    sends(:context, :create_image_3d, made % "4338[5 6 7 0 0 256]") { [format, 5, 6, 7, { slice_pitch: 256 }] }
    sends(:context, :create_image, made % "4341[5 0 0 3 0 0]") { [format, cl::ImageDesc.new(4341, 5, 0, 0, 3)] }
    sends(:context, :create_sampler,
          "clCreateSamplerWithProperties(context, [4434 0 4435 4402 4436 4416 4437 4417 4438 1065353216 4439 1073741824])") do
      [{ normalized_coords: false, mip_filter_mode: cl::FilterMode::LINEAR, lod_min: 1, lod_max: 2.0 }]
    end

    sends(:context, :create_program_with_source, "clCreateProgramWithSource(context, 2, [ptr ptr], [1 2])") { [["\uFEFFa", nil, "é"]] }
    sends(:context, :create_program_with_il, "clCreateProgramWithIL(context, 0300ff, 3)") { ["\x03\x00\xFF"] }
    sends(:context, :create_program_with_binary, "clCreateProgramWithBinary(context, 1, [device], [3], [ptr], ptr)") { [device, "abc"] }
    sends(:context, :create_program_with_built_in_kernels,
          'clCreateProgramWithBuiltInKernels(context, 1, [device], "a;b")') { [device, %w[a b]] }
    sends(:context, :link_program, 'clLinkProgram(context, 0, NULL, "-x", 1, [program], NULL, NULL)') { [program, { options: "-x" }] }
    sends(:program, :build, 'clBuildProgram(program, 1, [device], "-DX -cl-kernel-arg-info", NULL, NULL)', gives: :self) do
      [{ options: "-DX", device_list: device }]
    end
    sends(:program, :build, 'clBuildProgram(program, 0, NULL, "-DN=4 -cl-kernel-arg-info", NULL, NULL)') { [{ options: "-DN=4 " }] }
    sends(:program, :build, 'clBuildProgram(program, 0, NULL, "-cl-kernel-arg-info", NULL, NULL)') { [{ options: " \n" }] }
    sends(:program, :compile, 'clCompileProgram(program, 0, NULL, "-cl-kernel-arg-info", 1, [program], [a.h], NULL, NULL)') do
      [{ input_headers: { "a.h" => program } }]
    end
    sends(:program, :set_specialization_constant, "clSetProgramSpecializationConstant(program, 3, 2, 0201)",
          gives: :self) { [3, cl::Short1.new(258)] }
    sends(:program, :create_kernel, 'clCreateKernel(program, "k")', gives: cl::Kernel) { [:k] }
    sends(:program, :kernels, *[0, 2].map { "clCreateKernelsInProgram(program, #{_1})" })

    sends(:kernel, :clone, "clCloneKernel(kernel)", gives: cl::Kernel)
    sends(:kernel, :set_arg, "clSetKernelArg(kernel, 0, 8, ptr)") { [0, queue] }
    sends(:kernel, :set_arg, "clSetKernelArg(kernel, 0, 48, NULL)") { [0, nil, 48] }
    sends(:kernel, :set_arg_svm_pointer, "clSetKernelArgSVMPointer(kernel, 0, ptr)", gives: :self) { [0, svm] }
    sends(:kernel, :set_arg_mem_pointer_intel, "clSetKernelArgMemPointerINTEL(kernel, 0, ptr)", gives: :self) { [0, usm] }
    { set_svm_fine_grain_system: 4535, set_indirect_host_access_intel: 16_896, set_indirect_device_access_intel: 16_897,
      set_shared_device_access_intel: 16_898 }.each do |method, name|
      sends(:kernel, method, "clSetKernelExecInfo(kernel, #{name}, 4, 01000000)", gives: :self) { [true] }
    end
    { set_svm_ptrs: 4534, set_usm_ptrs_intel: 16_899 }.each do |method, name|
      sends(:kernel, method, "clSetKernelExecInfo(kernel, #{name}, 8, 0010000000000000)") { [[FFI::Pointer.new(4096)]] }
    end
    sends(:kernel, :suggested_local_work_size, "clGetKernelSuggestedLocalWorkSize(queue, kernel, 1, [2], [64])",
          gives: [8]) { [queue, 64, { global_work_offset: [2] }] }

    sends(:queue, :flush, "clFlush(queue)", gives: :self)
    sends(:queue, :finish, "clFinish(queue)", gives: :self)
    sends(:queue, :enqueue_marker, "clEnqueueMarkerWithWaitList(queue, 2, [event event])") { [[event, [event]]] }
    sends(:queue, :enqueue_barrier, "clEnqueueBarrierWithWaitList(queue, 0, NULL)", gives: cl::Event)
    sends(:queue, :enqueue_wait_for_events, "clEnqueueBarrierWithWaitList(queue, #{after}") { [event] }
    sends(:queue, :enqueue_task, "clEnqueueNDRangeKernel(queue, kernel, 1, NULL, [1], [1], 0, NULL)") { [kernel] }
    {
      enqueue_ndrange_kernel: ["NDRangeKernel(queue, kernel, 2, [1 2], [8 4], [2 1]",
                               -> { [kernel, [8, 4.0], { local_work_size: [2, 1, 1], global_work_offset: [1, 2] }] }],
      enqueue_read_buffer: ["ReadBuffer(queue, buffer, 0, 8, 56, ptr", -> { [buffer, host, { offset: 8 }] }],
      enqueue_write_buffer: ["WriteBuffer(queue, buffer, 0, 0, 4, ptr", -> { [buffer, host, { size: 4 }] }],
      enqueue_copy_buffer: ["CopyBuffer(queue, buffer, buffer, 1, 40, 24",
                            -> { [buffer, buffer, { src_offset: 1, dst_offset: 40 }] }],
      enqueue_fill_buffer: ["FillBuffer(queue, buffer, 07000000, 4, 4, 60", -> { [buffer, cl::Int1.new(7), { offset: 4 }] }],
      enqueue_read_buffer_rect: [
        "ReadBufferRect(queue, buffer, 0, [1 0 0], [0 2 0], [2 2 1], 4, 16, 8, 32, ptr",
        lambda {
          [buffer, host, [2, 2],
           { src_origin: [1], dst_origin: [0, 2], src_row_pitch: 4, buffer_slice_pitch: 16, host_row_pitch: 8, dst_slice_pitch: 32 }]
        }
      ],
      enqueue_write_buffer_rect: [
        "WriteBufferRect(queue, buffer, 0, [0 2 0], [1 0 0], [2 2 1], 8, 16, 4, 32, ptr",
        lambda {
          [buffer, host, [2, 2],
           { src_origin: [1], dst_origin: [0, 2], src_row_pitch: 4, buffer_slice_pitch: 16, dst_row_pitch: 8, host_slice_pitch: 32 }]
        }
      ],
      enqueue_copy_buffer_rect: [
        "CopyBufferRect(queue, buffer, buffer, [1 0 0], [0 2 0], [2 2 1], 4, 16, 8, 32",
        lambda {
          [buffer, buffer, [2, 2],
           { src_origin: [1], dst_origin: [0, 2], src_row_pitch: 4, src_slice_pitch: 16, dst_row_pitch: 8, dst_slice_pitch: 32 }]
        }
      ],
      enqueue_read_image: ["ReadImage(queue, image, 0, [1 2 0], [7 6 1], 64, 0, ptr", lambda {
                                                                                        [image, host, { origin: [1, 2], row_pitch: 64 }]
                                                                                      }],
      enqueue_write_image: ["WriteImage(queue, image, 0, [0 0 0], [2 3 1], 16, 48, ptr",
                            -> { [image, host, { region: [2, 3], input_row_pitch: 16, input_slice_pitch: 48 }] }],
      enqueue_copy_image: ["CopyImage(queue, image, image, [4 0 0], [0 6 0], [4 2 1]",
                           -> { [image, image, { src_origin: [4], dst_origin: [0, 6] }] }],
      enqueue_fill_image: ["FillImage(queue, image, ptr, [7 7 0], [1 1 1]", -> { [image, cl::Float4.new, { origin: [7, 7] }] }],
      enqueue_copy_image_to_buffer: ["CopyImageToBuffer(queue, image, buffer, [0 7 0], [8 1 1], 32",
                                     -> { [image, buffer, { src_origin: [0, 7], dst_offset: 32 }] }],
      enqueue_copy_buffer_to_image: ["CopyBufferToImage(queue, buffer, image, 32, [0 7 0], [8 1 1]",
                                     -> { [buffer, image, { dst_origin: [0, 7], src_offset: 32 }] }],
      enqueue_map_buffer: ["MapBuffer(queue, buffer, 0, 3, 8, 56", -> { [buffer, [1, 2], { offset: 8 }] }],
      enqueue_unmap_mem_object: ["UnmapMemObject(queue, buffer, ptr", -> { [buffer, queue.enqueue_map_buffer(buffer, 1).last, {}] }],
      enqueue_migrate_mem_objects: ["MigrateMemObjects(queue, 2, [buffer image], 1", -> { [[buffer, image], { flags: 1 }] }],
      enqueue_acquire_gl_objects: ["AcquireGLObjects(queue, 1, [image]", -> { [image, {}] }],
      enqueue_release_gl_objects: ["ReleaseGLObjects(queue, 1, [image]", -> { [[image], {}] }],
      enqueue_svm_memcpy: ["SVMMemcpy(queue, 0, ptr, ptr, 64", -> { [svm, host, {}] }],
      enqueue_svm_memfill: ["SVMMemFill(queue, ptr, 0700, 2, 8", -> { [svm, cl::Int1.new(7), { pattern_size: 2, size: 8 }] }],
      enqueue_svm_map: ["SVMMap(queue, 0, 2, ptr, 60", -> { [svm + 4, 2, {}] }],
      enqueue_svm_unmap: ["SVMUnmap(queue, ptr", -> { [svm, {}] }],
      enqueue_svm_migrate_mem: ["SVMMigrateMem(queue, 1, [ptr], [16], 2", -> { [svm, { sizes: [16], flags: 2 }] }],
      enqueue_memcpy_intel: ["MemcpyINTEL(queue, 0, ptr, ptr, 8", -> { [host, usm, { size: 8 }] }],
      enqueue_mem_fill_intel: ["MemFillINTEL(queue, ptr, 09, 1, 64", -> { [usm, cl::Char1.new(9), {}] }],
      enqueue_migrate_mem_intel: ["MigrateMemINTEL(queue, ptr, 64, 1", -> { [usm, { flags: 1 }] }],
      enqueue_mem_advise_intel: ["MemAdviseINTEL(queue, ptr, 64, 16904", -> { [usm, cl::Mem::AdviceINTEL::TBD0_INTEL, {}] }]
    }.each do |method, (call, arguments)|
      sends(:queue, method, "clEnqueue#{call}, #{after}") { instance_exec(&arguments).tap { _1.last[:event_wait_list] = event } }
    end

    sends(:context, :svm_alloc, "clSVMAlloc(context, 1024, 64, 16)") { [64, { flags: 1024, alignment: 16 }] }
    sends(:context, :svm_free, "clSVMFree(context, ptr)") { [context.svm_alloc(8)] }
    sends(:context, :host_mem_alloc_intel, "clHostMemAllocINTEL(context, [16789 1], 8, 4)") do
      [8, { properties: [16_789, 1], alignment: 4 }]
    end
    sends(:context, :device_mem_alloc_intel, "clDeviceMemAllocINTEL(context, device, NULL, 8, 0)") { [device, 8] }
    sends(:context, :shared_mem_alloc_intel, "clSharedMemAllocINTEL(context, device, NULL, 8, 0)") { [device, 8] }
    sends(:context, :mem_free_intel, "clMemFreeINTEL(context, ptr)", gives: :self) { [usm] }
    sends(:device, :get_global_variable_pointer_intel, 'clGetDeviceGlobalVariablePointerINTEL(device, program, "v")',
          gives: cl::USMPointer) { [program, "v"] }

    sends(:context, :create_from_gl_buffer, "clCreateFromGLBuffer(context, 2, 5)", gives: cl::Buffer) { [5, { flags: 2 }] }
    sends(:context, :create_from_gl_renderbuffer, "clCreateFromGLRenderbuffer(context, 0, 5)", gives: cl::Image) { [5] }
    %i[create_from_gl_texture create_from_gl_texture_2d create_from_gl_texture_3d].each do |method|
      sends(:context, method, "clCreateFromGLTexture(context, 4, 3553, 2, 5)") { [3553, 5, { flags: 4, miplevel: 2 }] }
    end
    sends(:context, :create_event_from_glsync_khr, "clCreateEventFromGLsyncKHR(context, 99)") { [cl::GLsync.new(FFI::Pointer.new(99))] }
    sends(:buffer, :gl_object_type, "clGetGLObjectInfo(buffer)", gives: cl::GLObjectType::BUFFER)
    sends(:buffer, :gl_object_name, "clGetGLObjectInfo(buffer)", gives: 77)
    sends(:event, :set_user_event_status, "clSetUserEventStatus(event, 0)", gives: :self) { [cl::COMPLETE] }
  end

  describe "on OpenCL 3.0" do
    let(:kind) { :hinting }

    sends(:kernel, :suggested_local_work_size, "clGetKernelSuggestedLocalWorkSizeKHR(queue, kernel, 1, NULL, [64])",
          gives: [4]) { [queue, [64]] }
  end

  describe "on OpenCL 2.0" do
    let(:kind) { :bare }

    sends(:context, :create_buffer, "clCreateBuffer(context, 0, 8, NULL)") { [8] }
    sends(:context, :create_image_1d, "clCreateImage(context, 0, {4277 4306}, 4340[5 0 0 0 0 0], NULL)") { [format, 5] }
    sends(:context, :create_command_queue, "clCreateCommandQueueWithProperties(context, device, NULL)") { [device] }
  end

  describe "on OpenCL 1.1" do
    let(:kind) { :old }

    sends(:context, :create_command_queue, "clCreateCommandQueue(context, device, 2)") { [device, { properties: 2 }] }
    sends(:context, :create_sampler, "clCreateSampler(context, 1, 4402, 4417)") { [{ filter_mode: 4417 }] }
    sends(:context, :create_image_2d, "clCreateImage2D(context, 0, {4277 4306}, 5, 6, 32, NULL)") { [format, 5, 6, { row_pitch: 32 }] }
    sends(:context, :create_image_3d, "clCreateImage3D(context, 0, {4277 4306}, 5, 6, 7, 0, 0, NULL)") { [format, 5, 6, 7] }
    sends(:context, :create_from_gl_texture_2d, "clCreateFromGLTexture2D(context, 0, 3553, 0, 5)") { [3553, 5] }
    sends(:context, :create_from_gl_texture_3d, "clCreateFromGLTexture3D(context, 0, 32879, 0, 5)") { [32_879, 5] }
    sends(:program, :build, "clBuildProgram(program, 0, NULL, NULL, NULL, NULL)")
    sends(:program, :kernel_names, *[0, 2].map { "clCreateKernelsInProgram(program, #{_1})" }, gives: %w[k k])
    sends(:queue, :enqueue_task, "clEnqueueTask(queue, kernel, 0, NULL)") { [kernel] }
    sends(:queue, :enqueue_barrier, "clEnqueueBarrier(queue)", "clEnqueueMarker(queue)")
    sends(:queue, :enqueue_barrier, "clEnqueueWaitForEvents(queue, #{after}", "clEnqueueMarker(queue)") { [event] }
    sends(:queue, :enqueue_marker, "clEnqueueWaitForEvents(queue, #{after}", "clEnqueueMarker(queue)") { [event] }
    { partition_equally_ext: [[], "16464 1"], partition_by_counts_ext: [[2, 2], "16465 2 2"],
      partition_by_names_ext: [[], "16466 0 -1"], partition_by_affinity_domain_ext: [[], "16467 256"],
      create_sub_devices_ext: [[[16_464, 2]], "16464 2"] }.each do |method, (args, list)|
      sends(:device, method, *[0, 2].map { "clCreateSubDevicesEXT(device, [#{list}], #{_1})" }) { args }
    end
  end
end
