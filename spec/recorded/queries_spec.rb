# frozen_string_literal: true

require_relative "helper"
require_relative "../support/specified"

RSpec.describe "queries" do
  cl = OpenCL
  let(:pipe) { context.create_pipe(4, 2) }
  let(:sampler) { context.create_sampler }
  let(:accelerator) { context.create_accelerator_intel(0, cl::MotionEstimationDescINTEL.new) }
  let(:arg) { kernel.args.first }

  def answering(name, bytes)
    Recorder.script(OpenCL.const_get(name), bytes)
    yield
  end

  def self.constant(type, value, name, width = "L") = [[value].pack(width), -> { be_a(type).and(have_attributes(to_s: name)) }]
  def self.flag(type, value, name) = [[value].pack("Q"), -> { be_a(type).and(have_attributes(names: [name])) }]
  def self.handle(name) = [-> { [send(name).to_ptr.address].pack("J") }, -> { eq(send(name)) }]
  def self.named(*names) = -> { match(names.map { have_attributes(to_s: _1) }) }

  spirv_names = %w[SPV_A SPV_B].map { FFI::MemoryPointer.from_string(_1) }
  wide = (1 << 40) + 7
  # A type in specified_queries.txt => what the driver says, and what the query must make of it.
  samples = {
    uint: [[0x8000_0007].pack("L"), 0x8000_0007], int: [[7].pack("l"), 7], ulong: [[wide].pack("Q"), wide], size: [[wide].pack("J"), wide],
    bool: [[1].pack("L"), 1], any_bit: [[3].pack("Q"), 1], float: [[1.5].pack("f"), 1.5], uint_listed: [[7].pack("L"), [7]],
    uints: [[1, 2].pack("L*"), [1, 2]], ulongs: [[1, wide].pack("Q*"), [1, wide]], sizes: [[1, wide, 3].pack("J*"), [1, wide, 3]],
    string: ["a b;c\0", "a b;c"], words: ["a  b \0", %w[a b]], names: ["a;b\0", %w[a b]], bytes: ["a\0b", "a\0b"],
    strings: [spirv_names.map(&:address).pack("J*"), -> { eq(spirv_names.map(&:read_string)) }],
    attributes: ["a(1, (2, 3)) b\0", ["a(1, (2, 3))", "b"]], build_options: ["-DX -cl-kernel-arg-info\0", "-DX"],
    pointer: [[64].pack("J"), FFI::Pointer.new(64)], pointers: [[64].pack("J"), [FFI::Pointer.new(64)]],
    memory: ["ab\0d", -> { satisfy { _1.read_bytes(4) == "ab\0d" } }],
    version: [[0xC01002].pack("L"), -> { have_attributes(major: 3, minor: 1, patch: 2) }],
    name_versions: [[0xC01002, "a", 0, "b"].pack("La64" * 2), -> { match(%w[a b].map { |name| satisfy { _1.name.to_s == name } }) }],
    uuid: ["\1" * 16, -> { be_a(cl::UUID) }], luid: ["\1" * 8, -> { be_a(cl::LUID) }],
    dot_acceleration: ["\0" * 24, -> { be_a(cl::Device::IntegerDotProductAcceleration) }],
    topology: ["\0" * 24, -> { be_a(cl::Device::AMDTopology) }], pci_bus_info: ["\0" * 16, -> { be_a(cl::Device::PCIBusInfo) }],
    image_format: [[0x10B5, 0x10DE].pack("L*"), -> { satisfy { [_1.channel_order, _1.channel_data_type].map(&:name) == %w[RGBA FLOAT] } }],
    partitions: [[0x1086, 0x1087].pack("j*"), named("EQUALLY", "BY_COUNTS")],
    partition: [[0x1086, 2, 0].pack("j*"), named("EQUALLY", "2", "0")],
    partitions_ext: [[0x4050, 0x4051].pack("Q*"), named("EQUALLY_EXT", "BY_COUNTS_EXT")],
    partition_ext: [[0x4050, 2, 0].pack("Q*"), named("EQUALLY_EXT", "2", "0")],
    affinity_domains_ext: [[1, 0x10].pack("Q*"), named("L1_CACHE_EXT", "NUMA_EXT")],
    context_properties: [[0x1085, 1, 0].pack("j*"), named("INTEROP_USER_SYNC", "1", "0")],
    svm_capabilities_listed: [[8].pack("Q"), -> { match([have_attributes(names: ["ATOMICS"])]) }],
    **%i[platform device context queue buffer program].to_h { [_1, handle(_1)] }, devices: [handle(:device).first, -> { eq([device]) }],
    device_type: flag(cl::Device::Type, 4, "GPU"), fp_config: flag(cl::Device::FPConfig, 32, "FMA"),
    exec_capabilities: flag(cl::Device::ExecCapabilities, 2, "NATIVE_KERNEL"), affinity_domain: flag(cl::Device::AffinityDomain, 1, "NUMA"),
    queue_properties: flag(cl::CommandQueue::Properties, 2, "PROFILING_ENABLE"), mem_flags: flag(cl::Mem::Flags, 4, "READ_ONLY"),
    atomic_capabilities: flag(cl::Device::AtomicCapabilities, 32, "SCOPE_DEVICE"),
    enqueue_capabilities: flag(cl::Device::EnqueueCapabilities, 2, "REPLACEABLE_DEFAULT"),
    dot_capabilities: flag(cl::Device::IntegerDotProductCapabilities, 2, "INPUT_4x8BIT"),
    usm_capabilities: flag(cl::UnifiedSharedMemoryCapabilitiesINTEL, 2, "UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL"),
    usm_flags: flag(cl::Mem::AllocFlagsINTEL, 1, "WRITE_COMBINED_INTEL"),
    type_qualifier: flag(cl::Kernel::Arg::TypeQualifier, 2, "RESTRICT"),
    mem_cache_type: constant(cl::Device::MemCacheType, 2, "READ_WRITE_CACHE"),
    local_mem_type: constant(cl::Device::LocalMemType, 2, "GLOBAL"),
    priority: constant(cl::CommandQueue::PriorityKHR, 4, "LOW_KHR"), throttle: constant(cl::CommandQueue::ThrottleKHR, 2, "MED_KHR"),
    mem_object_type: constant(cl::Mem::Type, 0x10F0, "BUFFER"), command_type: constant(cl::CommandType, 0x11F3, "READ_BUFFER"),
    addressing_mode: constant(cl::AddressingMode, 0x1133, "REPEAT"), filter_mode: constant(cl::FilterMode, 0x1141, "LINEAR"),
    build_status: constant(cl::BuildStatus, -2, "ERROR", "l"), binary_type: constant(cl::Program::BinaryType, 2, "LIBRARY"),
    address_qualifier: constant(cl::Kernel::Arg::AddressQualifier, 0x119C, "LOCAL"),
    access_qualifier: constant(cl::Kernel::Arg::AccessQualifier, 0x11A1, "WRITE_ONLY"),
    usm_type: constant(cl::Mem::UnifiedSharedMemoryTypeINTEL, 0x4198, "DEVICE_INTEL")
  }
  queries = Specified.rows(:queries).flat_map do |object, function, first, type, *methods|
    methods.each.with_index(first.hex).flat_map { |names, param| names.split("/").map { [object, _1, function, param, type.to_sym] } }
  end

  queries.each do |object, name, function, param, type|
    it "#{object}.#{name} asks #{function} for 0x#{param.to_s(16)}, and reads a #{type}" do
      bytes, expected = samples.fetch(type).map { _1.is_a?(Proc) ? instance_exec(&_1) : _1 }
      subject = send(object)
      args = function == "clGetMemAllocInfoINTEL" ? [usm] : []
      Recorder.script(param, bytes)
      answer = nil
      asked = Recorder.calls(all: true) { answer = subject.public_send(name, *args) }
      expect(asked).to include(/\A#{function}\(.*, #{param}[,)]/)
      answer = answer.assoc(device).last if function == "clGetProgramBuildInfo"
      expect(answer).to expected.respond_to?(:matches?) ? expected : eq(expected)
      expect(subject.public_send(:"#{name}?")).to be(true) if %i[bool any_bit].include?(type)
    end
  end

  it "has no query that the table from the specification leaves out" do
    covered = queries.map { |object, name| send(object).method(name).then { [_1.owner, _1.name] } }
    expect(cl.const_get(:Queries)::ROWS.map { [_1.owner, _1.name] } - covered).to be_empty
  end

  it "describes AMD topology, PCI addresses, identifiers and dot products" do
    answering(:DEVICE_TOPOLOGY_AMD, [1, 3, 4, 5].pack("Lx17c3")) { expect(device.topology_amd[:pcie].values.last(3)).to eq([3, 4, 5]) }
    answering(:DEVICE_PCI_BUS_INFO_KHR, [0, 26, 2, 1].pack("L*")) { expect(device.pci_bus_info_khr.to_s).to eq("0000:1a:02.1") }
    answering(:DEVICE_UUID, [*1..16].pack("C*")) { expect(device.uuid.to_s).to eq("100f0e0d-0c0b-0a09-0807-060504030201") }
    answering(:DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED, [0, 1, 0, 0, 0, 0].pack("L*")) do
      expect(device.integer_dot_product_acceleration_properties_4x8bit_packed.to_s).to include("unsigned_accelerated: 1")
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
