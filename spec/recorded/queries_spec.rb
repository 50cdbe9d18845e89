# frozen_string_literal: true

require_relative "helper"

RSpec.describe "queries" do
  cl = OpenCL
  let(:pipe) { context.create_pipe(4, 2) }
  let(:sampler) { context.create_sampler }
  let(:accelerator) { context.create_accelerator_intel(0, cl::MotionEstimationDescINTEL.new) }
  let(:arg) { kernel.args.first }
  let(:mem) { buffer }

  def answering(name, bytes)
    Recorder.script(OpenCL.const_get(name), bytes)
    yield
  end

  # What the driver says, and what a query of that type must make of it.
  samples = {
    integer: [[7].pack("L"), 7], boolean: [[1].pack("L"), 1], any_bit: [[3].pack("Q"), 1], float: [[1.5].pack("f"), 1.5],
    string: ["a b\0", "a b"], words: ["a  b \0", %w[a b]], names: ["a;b\0", %w[a b]], bytes: ["a\0b", "a\0b"],
    sizes: [[1, 2].pack("J*"), [1, 2]], uints: [[1, 2].pack("L*"), [1, 2]], ulongs: [[1, 1 << 40].pack("Q*"), [1, 1 << 40]],
    pointer: [[64].pack("J"), FFI::Pointer.new(64)], pointers: [[64].pack("J"), [FFI::Pointer.new(64)]],
    build_options: ["-DX -cl-kernel-arg-info\0", "-DX"], cl::Version => [[0xC01002].pack("L"), cl::Version.new(3, 1, 2)],
    attributes: ["a(1, (2, 3)) b\0", ["a(1, (2, 3))", "b"]]
  }
  subjects = { cl::CommandQueue => :queue, cl::AcceleratorINTEL => :accelerator }
  functions = { image: "ImageInfo", pipe: "PipeInfo", gl_texture: "GLTextureInfo", profiling: "EventProfilingInfo",
                build: "ProgramBuildInfo", work_group: "KernelWorkGroupInfo", sub_group: "KernelSubGroupInfo",
                arg: "KernelArgInfo", allocation: "MemAllocInfoINTEL" }

  cl.const_get(:Queries)::ROWS.each do |row|
    type = Array(row.type).first
    bytes, expected = samples.fetch(row.type) do
      next unless type.is_a?(Class)

      if type < cl::Enum then [[type.codes.keys.first].pack(row.type == type ? "l" : "q"), type.codes.keys.first]
      elsif type < cl::Bitfield then [[2].pack("Q"), 2]
      elsif type < FFI::Struct then ["\1" * type.size, type]
      end
    end
    next unless bytes

    it "#{row.owner}##{row.name} reads its answer" do
      subject = send(subjects.fetch(row.owner) { row.owner.name[/\w+\z/].downcase })
      args = row.function == :allocation ? [usm] : []
      Recorder.script(row.param, bytes)
      answer = nil
      asked = Recorder.calls(all: true) { answer = subject.public_send(row.name, *args) }
      expect(asked).to include(/\AclGet#{functions[row.function]}.*, #{row.param}[,)]/)
      answer = answer.assoc(device).last if row.function == :build
      answer = answer.first if row.type.is_a?(Array)
      expect(answer).to match(expected)
      expect(answer).to be_a(type) if type.is_a?(Class)
      expect(subject.public_send(:"#{row.name}?")).to be(true) if row.boolean?
    end
  end

  it "describes AMD topology, PCI addresses, identifiers and dot products" do
    answering(:DEVICE_TOPOLOGY_AMD, [1, 3, 4, 5].pack("Lx17c3")) { expect(device.topology_amd[:pcie].values.last(3)).to eq([3, 4, 5]) }
    answering(:DEVICE_PCI_BUS_INFO_KHR, [0, 26, 2, 1].pack("L*")) { expect(device.pci_bus_info_khr.to_s).to eq("0000:1a:02.1") }
    answering(:DEVICE_UUID, [*1..16].pack("C*")) { expect(device.uuid.to_s).to eq("100f0e0d-0c0b-0a09-0807-060504030201") }
    answering(:DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED, [0, 1, 0, 0, 0, 0].pack("L*")) do
      expect(device.integer_dot_product_acceleration_properties_4x8bit_packed.to_s).to include("unsigned_accelerated: 1")
    end
  end

  it "follows the pointers of SPIR-V queries" do
    names = %w[SPV_A SPV_B].map { FFI::MemoryPointer.from_string(_1) }
    %i[spirv_extensions spirv_extended_instruction_sets].each do |query|
      answering("DEVICE_#{query.upcase}", names.map(&:address).pack("J*")) { expect(device.send(query)).to eq(%w[SPV_A SPV_B]) }
    end
  end

  it "reads version numbers out of text" do
    answering(:DEVICE_SPIR_VERSIONS, "1.2 2.0") { expect(device.spir_versions_number).to eq([1.2, 2.0]) }
    answering(:DEVICE_IL_VERSION, "SPIR-V_1.4 SPIR-V_1.0") { expect(device.il_version_number).to eq(1.4) }
    answering(:DEVICE_IL_VERSION, "\0") { expect(device.il_version_number).to be_nil }
  end

  it "spells out how a device was split" do
    { [0] => [], [4230, 2, 0] => %w[EQUALLY 2 0], [4231, 1, 2, 0, 0] => %w[BY_COUNTS 1 2 BY_COUNTS_LIST_END 0],
      [4232, 4, 0] => %w[BY_AFFINITY_DOMAIN 4 0], [16_466, 0, -1, 0] => %w[BY_NAMES_INTEL 0 BY_NAMES_LIST_END_INTEL 0] }
      .each do |words, names|
      answering(:DEVICE_PARTITION_TYPE, words.pack("j*")) do
        expect(device.partition_type.map(&:to_s)).to eq(names)
      end
    end
    answering(:DEVICE_PARTITION_STYLE_EXT, [16_467, 2, 0].pack("q*")) do
      expect(device.partition_style_ext.map(&:to_s)).to eq(%w[BY_AFFINITY_DOMAIN_EXT 2 0])
    end
    answering(:DEVICE_PARTITION_TYPES_EXT, [16_464, 0].pack("q*")) { expect(device.partition_types_ext.map(&:name)).to eq(["EQUALLY_EXT"]) }
    expect([device.parent_device_ext, device.partition_equally_ext.first.parent_device_ext]).to eq([nil, device])
  end

  it "passes the input of sub-group queries" do
    [0x2033, 0x2034].each { Recorder.script(_1, [16].pack("J")) }
    { max_sub_group_size_for_ndrange: 8243, sub_groups_count_for_ndrange: 8244 }.each do |name, param|
      { "" => "", "_khr" => "KHR" }.each do |suffix, function|
        expect(Recorder.calls { expect(kernel.send("#{name}#{suffix}", [1, 2], device)).to eq(16) }.last)
          .to eq("clGetKernelSubGroupInfo#{function}(kernel, device, #{param}, 16, #{[1, 2].pack("J*").unpack1("H*")}, 8)")
      end
    end
    answering(:KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, [8, 1, 1].pack("J*")) do
      expect(kernel.local_size_for_sub_group_count(2)).to eq([8, 1, 1])
    end
  end

  it "describes a USM allocation through any of its pointers, and frees it from its start" do
    { BASE_PTR: usm.address, SIZE: 64, FLAGS: 1 }.each do |name, value|
      Recorder.script(cl.const_get("MEM_ALLOC_#{name}_INTEL"), [value].pack("J"))
    end
    Recorder.script(cl::MEM_ALLOC_TYPE_INTEL, [cl::MEM_TYPE_HOST_INTEL].pack("L"))
    inner = usm + 8
    expect(inner).to have_attributes(alloc_size_intel: 64, alloc_flags_intel: 1, alloc_type_intel: cl::MEM_TYPE_HOST_INTEL)
    expect(Recorder.calls { inner.free }).to include("clMemFreeINTEL(context, ptr)")
    expect { usm.read_int }.to raise_error(RuntimeError, /invalid memory read/)
  end

  it "gives binaries and debug information for each device" do
    %i[PROGRAM_DEBUG_INFO_SIZES_INTEL KERNEL_BINARY_SIZES_INTEL].each { Recorder.script(cl.const_get(_1), [4].pack("J")) }
    expect([program.binaries, program.debug_info_intel, kernel.binaries_intel]).to all(eq([[device, "code"]]))
    answering(:KERNEL_BINARY_PROGRAM_INTEL, "gen") do
      Recorder.fail("clGetKernelWorkGroupInfo", cl::INVALID_VALUE, 0, 1)
      expect(Array.new(2) { kernel.binary_program_intel }).to eq(%w[gen gen])
    end
  end

  it "asks which devices share a GL context" do
    answering(:CONTEXT_PROPERTIES, [cl::GL_CONTEXT_KHR, 5, cl::CONTEXT_PLATFORM, platform.to_ptr.address, 0].pack("J*")) do
      expect(context.properties).to eq([cl::GL_CONTEXT_KHR, 5, cl::CONTEXT_PLATFORM, platform, 0])
      expect(Recorder.calls { expect(context.get_gl_info_khr(cl::DEVICES_FOR_GL_CONTEXT_KHR)).to eq([device]) })
        .to include("clGetGLContextInfoKHR([8200 5 4228 platform], 8199)")
    end
  end

  it "makes, describes and passes a motion estimation accelerator" do
    descriptor = cl::MotionEstimationDescINTEL.new.tap { _1[:subpixel_mode] = cl::ME_SUBPIXEL_MODE_QPEL_INTEL }
    expect(Recorder.calls { context.create_accelerator_intel(0, descriptor) }.last)
      .to eq("clCreateAcceleratorINTEL(context, 0, 16, #{[0, 2, 0, 0].pack("L*").unpack1("H*")})")
    answering(:ACCELERATOR_DESCRIPTOR_INTEL, "abcd") { expect(accelerator.descriptor_intel.read_bytes(4)).to eq("abcd") }
    adopted = cl::AcceleratorINTEL.new(FFI::Pointer.new(accelerator.to_ptr.address), context)
    expect([adopted, adopted.reference_count_intel, adopted.platform]).to eq([accelerator, 2, platform])
    expect(Recorder.calls { kernel.set_arg(0, accelerator) }.last).to eq("clSetKernelArg(kernel, 0, 8, ptr)")
  end

  it "describes a pipe" do
    [cl::PIPE_PACKET_SIZE, cl::PIPE_MAX_PACKETS].zip([4, 2]) { |param, value| Recorder.script(param, [value].pack("L")) }
    expect(pipe.inspect).to eq("#<OpenCL::Pipe: 4x2>")
  end

  it "keeps a value that only the driver knows" do
    answering(:EVENT_COMMAND_TYPE, [0x4003].pack("L")) { expect(event.inspect).to eq("#<OpenCL::Event: 16387 (COMPLETE)>") }
  end

  it "gives nil for an absent queue, buffer or device" do
    %i[QUEUE_DEVICE_DEFAULT IMAGE_BUFFER MEM_ALLOC_DEVICE_INTEL].each { Recorder.script(cl.const_get(_1), [0].pack("J")) }
    expect([queue.device_default, image.buffer, usm.alloc_device_intel]).to all(be_nil)
  end
end
