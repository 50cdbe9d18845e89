# frozen_string_literal: true

require_relative "helper"

RSpec.describe "what a platform does not offer" do
  callback = proc {}
  {
    oldest: {
      "a sub-buffer" => -> { buffer.create_sub_buffer(0x1220, OpenCL::BufferRegion.new(0, 8)) },
      "a user event" => -> { context.create_user_event },
      "an event callback" => -> { event.set_callback(0, &callback) },
      "a destructor callback" => -> { buffer.set_destructor_callback(&callback) },
      "a rectangular read" => -> { queue.enqueue_read_buffer_rect(buffer, host, [4]) }
    },
    old: {
      "a buffer fill" => -> { queue.enqueue_fill_buffer(buffer, "a") },
      "an image fill" => -> { queue.enqueue_fill_image(image, OpenCL::Int4.new) },
      "a migration" => -> { queue.enqueue_migrate_mem_objects(buffer) },
      "an image from a descriptor" => -> { context.create_image(format, OpenCL::ImageDesc.new(0x10F1, 2, 2)) },
      "a 1D image" => -> { context.create_image_1d(format, 4) },
      "compiling" => -> { program.compile },
      "linking" => -> { context.link_program(program) },
      "built-in kernels" => -> { context.create_program_with_built_in_kernels(device, "a") },
      "sub-devices" => -> { device.partition_equally },
      "unloading its compiler" => -> { platform.unload_compiler },
      "an extension lookup" => -> { platform.get_extension_function("clFinish", :cl_int, []) },
      "any GL texture" => -> { context.create_from_gl_texture(1, 2) },
      "SVM" => -> { svm },
      "a pipe" => -> { context.create_pipe(4, 4) }
    },
    bare: {
      "IL" => -> { context.create_program_with_il("x") },
      "a kernel's clone" => -> { kernel.clone },
      "timers" => -> { device.get_host_timer },
      "sub-groups" => -> { kernel.max_num_sub_groups },
      "SVM migration" => -> { queue.enqueue_svm_migrate_mem(svm) },
      "a release callback" => -> { program.set_release_callback(&callback) },
      "a specialization constant" => -> { program.set_specialization_constant(1, OpenCL::Int1.new) },
      "a context's destructor callback" => -> { context.set_destructor_callback(&callback) },
      "a suggested size" => -> { kernel.suggested_local_work_size(queue, 8) },
      "cl_khr_subgroups" => -> { kernel.max_sub_group_size_for_ndrange_khr(4) },
      "fission" => -> { device.partition_equally_ext },
      "GL" => -> { context.create_from_gl_buffer(1) },
      "GL queries" => -> { buffer.gl_texture_target },
      "GL events" => -> { context.create_event_from_glsync_khr(host) },
      "termination" => -> { context.terminate_context_khr },
      "priorities" => -> { context.create_command_queue(device, properties: [OpenCL::QUEUE_PRIORITY_KHR, 1]) },
      "accelerators" => -> { context.create_accelerator_intel(0, "x") },
      "USM" => -> { usm },
      "command buffers" => -> { queue.record(&callback) },
      "a later version's query" => -> { device.numeric_version },
      "an extension's query" => -> { device.warp_size_nv }
    }
  }.each do |name, calls|
    context "when it is #{name}" do
      let(:kind) { name }

      calls.each do |what, call|
        it("raises INVALID_OPERATION for #{what}") { expect { instance_exec(&call) }.to raise_cl(:INVALID_OPERATION) }
      end
    end
  end

  it "keeps the driver's INVALID_VALUE for a query, and says what it needs" do
    expect { device.warp_size_nv }.to raise_cl(:INVALID_VALUE, /needs cl_nv_device_attribute_query/)
  end

  context "with OpenCL 1.0" do
    let(:kind) { :oldest }

    it "counts devices and finds an event's context without the 1.1 queries" do
      expect([context.num_devices, event.context]).to eq([1, context])
    end
  end

  context "with OpenCL 1.1" do
    let(:kind) { :old }

    it "releases a sub-device through the extension" do
      part = device.partition_equally_ext.first
      expect(Recorder.calls(all: true) { part.release }).to include("clReleaseDeviceEXT(part)")
    end
  end

  it "refuses the objects of another platform" do
    other = OpenCL.create_context(OpenCL.platforms[1].devices)
    [-> { queue.enqueue_read_buffer(other.create_buffer(8), host) }, -> { queue.enqueue_marker(other.create_user_event) },
     -> { kernel.set_arg(0, other.create_buffer(8)) }, -> { other.create_command_queue(device) },
     -> { queue.enqueue_copy_buffer(buffer, other.create_buffer(8)) }, -> { program.build_log(other.devices) }]
      .each { expect(&_1).to raise_cl(:INVALID_CONTEXT, /different platforms/) }
  end

  describe "cl_khr_command_buffer" do
    def revision(patch) = Recorder.script(OpenCL::DEVICE_EXTENSIONS_WITH_VERSION, [patch, "cl_khr_command_buffer"].pack("La64"))

    it "chains the commands, and asks for simultaneous use only where that is a flag" do
      { 0x9006 => "[4755 1]", 0x9008 => "NULL", 1 << 22 => "NULL" }.each do |version, properties|
        revision(version)
        buffer
        calls = Recorder.calls { queue.record { |it| 2.times { it.enqueue_copy_buffer(buffer, buffer, dst_offset: 32) } }.replay }
        expect(calls.last(5)).to match(
          ["clCreateCommandBufferKHR(1, [queue], #{properties})",
           "clCommandCopyBufferKHR(commands, NULL, NULL, buffer, buffer, 0, 32, 32, 0, NULL)", /32, 1, \[\d+\]\)/,
           "clFinalizeCommandBufferKHR(commands)", "clEnqueueCommandBufferKHR(0, NULL, commands, 0, NULL)"]
        )
      end
    end

    it "is refused in a revision that is unknown" do
      { 0x9009 => "0.9.9", 2 << 22 => "2.0.0" }.each do |version, text|
        revision(version)
        expect { queue.record(&callback) }.to raise_cl(:INVALID_OPERATION, /revision #{text} is unknown/)
      end
    end
  end
end
