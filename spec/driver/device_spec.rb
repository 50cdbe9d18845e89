# frozen_string_literal: true

require_relative "helper"

RSpec.describe "platforms and devices" do
  let(:platform) { device.platform }

  def raw(param, size)
    FFI::MemoryPointer.new(size).tap { OpenCL.error_check(OpenCL.clGetDeviceInfo(device, param, size, _1, nil)) }
  end

  it "keeps one list of platforms, which a program may filter" do
    expect(OpenCL.get_platforms).to be(OpenCL.platforms).and include(platform)
    expect(OpenCL.platforms).not_to be_frozen
  end

  it "answers as the C function does", :ffi do
    expect(device.name).to eq(raw(OpenCL::DEVICE_NAME, 256).read_string).and have_attributes(encoding: Encoding::BINARY)
    expect(device.global_mem_size).to eq(raw(OpenCL::DEVICE_GLOBAL_MEM_SIZE, 8).read_uint64)
    expect(device.max_work_item_sizes).to eq(raw(OpenCL::DEVICE_MAX_WORK_ITEM_SIZES, 24).read_array_of_uint64(3))
    expect([device.available, device.available?, device.parent_device, device.partition_type]).to eq([1, true, nil, []])
  end

  it "answers every query of its version" do
    rows = OpenCL.const_get(:Queries)::ROWS.select { [OpenCL::Platform, OpenCL::Device].include?(_1.owner) }
    wanted = rows.select { _1.need.nil? || (_1.need.is_a?(Float) && _1.need <= platform.version_number) }
    answers = wanted.to_h { [_1.name, (_1.owner == OpenCL::Device ? device : platform).public_send(_1.name)] }
    expect(answers.except(:parent_device).values).to all(be_truthy)
  end

  it "describes itself" do
    expect([platform.to_s, platform.inspect]).to eq([platform.name, "#<OpenCL::Platform: #{platform.name}>"])
    expect([device.to_s, device.inspect]).to eq([device.name, "#<OpenCL::Device: #{device.name} (#{device.to_ptr.address})>"])
    expect([platform.version_number, device.version_number, device.opencl_c_version_number]).to all(be_between(1.2, 3.1))
    expect(device.partition_properties_names).to eq(device.partition_properties.map(&:name))
  end

  it "selects devices by type" do
    expect(platform.devices(device.type)).to include(device)
    expect(platform.create_context_from_type(OpenCL::Device::Type::ALL).devices).to include(device)
    expect(OpenCL.create_context_from_type(device.type, properties: [OpenCL::Context::PLATFORM, platform]).platform).to eq(platform)
  end

  it "splits, and runs a kernel on a part that only the queue still holds", needs: :sub_devices do
    expect(device.partition_by_counts(1, 1).map(&:max_compute_units)).to eq([1, 1])
    own = apart do
      part = OpenCL.create_sub_devices(device, [OpenCL::Device::PARTITION_EQUALLY, 1]).last
      expect([part.parent_device, part.partition_type]).to eq([device, [OpenCL::Device::PARTITION_EQUALLY, 1, 0]])
      OpenCL.create_context(part).create_command_queue(part)
    end
    collect
    buffer = own.context.create_buffer(4)
    own.context.create_program_with_source(Driver::SOURCE).build.release(own, 1, buffer)
    expect(ints(0).tap { own.enqueue_read_buffer(buffer, _1, blocking: true) }.read_int).to eq(42)
  end

  describe "OpenCL.default_device" do
    def chosen(wish)
      before = ENV.fetch("OPENCL_DEVICE", nil)
      ENV["OPENCL_DEVICE"] = wish
      OpenCL.default_device
    ensure
      ENV["OPENCL_DEVICE"] = before
    end

    it "follows OPENCL_DEVICE, as people type it" do
      expect([nil, "", "0:0", " 0 : 0\r\n", device.name[1, 6].upcase, platform.name].map { chosen(_1) }).to all(eq(device))
    end

    it "lists the devices when nothing matches" do
      ["9:0", "né pas"].each { |wish| expect { chosen(wish) }.to raise_cl(:DEVICE_NOT_FOUND, /0:0  #{Regexp.escape(device.name)}/) }
    end
  end
end
