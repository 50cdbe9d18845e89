# frozen_string_literal: true

# One object of each kind, made on first use with only what both gems offer.
class DifferentialWorld
  SOURCE = <<~CL
    kernel __attribute__((reqd_work_group_size(2, 1, 1)))
    void scale(global float *restrict v, constant int *c, local volatile int *t, float4 f, read_only image2d_t i) {}
    kernel void idle(void) {}
  CL

  OBJECTS = {
    platform: -> { OpenCL.platforms.first },
    device: -> { platform.devices.first },
    equal_sub_device: -> { device.partition_equally(1).first },
    counted_sub_device: -> { device.partition_by_counts(1).first },
    context: -> { OpenCL.create_context(device) },
    typed_context: -> { platform.create_context_from_type(OpenCL::Device::Type::ALL) },
    queue: -> { context.create_command_queue(device) },
    profiling_queue: -> { context.create_command_queue(device, properties: OpenCL::CommandQueue::PROFILING_ENABLE) },
    host: -> { FFI::MemoryPointer.new(4096) },
    buffer: -> { context.create_buffer(4096) },
    host_buffer: -> { context.create_buffer(4096, flags: OpenCL::Mem::USE_HOST_PTR, host_ptr: host) },
    region: -> { OpenCL::BufferRegion.new(1024, 64) },
    sub_buffer: -> { buffer.create_sub_buffer(OpenCL::BUFFER_CREATE_TYPE_REGION, region) },
    image_format: -> { OpenCL::ImageFormat.new(OpenCL::RGBA, OpenCL::FLOAT) },
    supported_format: -> { context.supported_image_formats(OpenCL::Mem::IMAGE2D).first },
    image_desc: -> { desc(:IMAGE2D_ARRAY, 4, 3, 0, 2) },
    line_image: -> { context.create_image_1d(image_format, 4) },
    flat_image: -> { context.create_image_2d(image_format, 4, 3) },
    solid_image: -> { context.create_image_3d(image_format, 4, 3, 2) },
    image_array: -> { context.create_image(image_format, image_desc) },
    buffer_image: -> { context.create_image(image_format, desc(:IMAGE1D_BUFFER, 4, 0, 0, 0, buffer)) },
    pipe: -> { context.create_pipe(4, 4) },
    svm_pointer: -> { context.svm_alloc(64) },
    sampler: -> { context.create_sampler },
    linear_sampler: -> { context.create_sampler(filter_mode: OpenCL::FILTER_LINEAR, normalized_coords: 1) },
    unbuilt_program: -> { context.create_program_with_source(SOURCE) },
    program: -> { context.create_program_with_source(SOURCE).build(options: "-cl-kernel-arg-info") },
    plain_program: -> { context.create_program_with_source(SOURCE).build },
    compiled_program: -> { context.create_program_with_source(SOURCE).compile },
    binary_program: -> { context.create_program_with_binary([device], [program.binaries.first.last]).first.build },
    kernel: -> { program.create_kernel("scale") },
    idle_kernel: -> { plain_program.create_kernel("idle") },
    event: -> { queue.enqueue_marker.tap { queue.finish } },
    profiled_event: -> { profiling_queue.enqueue_write_buffer(buffer, host).tap { profiling_queue.finish } },
    user_event: -> { context.create_user_event },
    failed_event: -> { context.create_user_event.tap { _1.set_status(-5) } },
    version: -> { OpenCL::Version.new(1, 2, 3) },
    name_version: -> { device.extensions_with_version.first },
    uuid: -> { OpenCL::UUID.new.from_string("00112233-4455-6677-8899-aabbccddeeff") },
    luid: -> { OpenCL::LUID.new.from_string("0011223344556677") }
  }.freeze

  # The expressions that stand for an object.
  SUBJECTS = [*(OBJECTS.keys - [:host]).map(&:to_s), *Array.new(5) { "kernel.args[#{_1}]" }].freeze

  OBJECTS.each { |name, make| define_method(name) { (@made ||= {})[name] ||= instance_exec(&make) } }

  private

  def desc(type, *sizes)
    OpenCL::ImageDesc.new(OpenCL::Mem.const_get(type), *sizes.first(4), 0, 0, 0, 0, sizes[4]&.to_ptr)
  end
end
