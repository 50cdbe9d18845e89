# frozen_string_literal: true

require_relative "helper"

using OpenCLRefinements

RSpec.describe "the value types" do
  describe "vectors" do
    %w[Char UChar Short UShort Int UInt Long ULong Float Double Half].product([1, 2, 3, 4, 8, 16]).each do |element, width|
      it "has #{element}#{width}" do
        type = OpenCL.const_get("#{element}#{width}")
        vector = type.new(*1..width)
        expect([type.size, type.alignment]).to all(eq(OpenCL.const_get(element).size * (width == 3 ? 4 : width)))
        names = Array.new(width) { "s#{_1.to_s(16)}" }
        names.each { vector.send("#{_1}=", vector.send(_1) + 1) }
        expect([vector.to_a, type.new(vector.to_ptr), vector.dup, type.new.to_a]).to eq([[*2..width + 1], vector, vector, [0] * width])
        expect { type.new(*0..width) }.to raise_error(ArgumentError)
      end
    end

    it "read as text, and compare by type and value" do
      expect([OpenCL::Float2.new(1).to_s, OpenCL::Int1.new(3).inspect]).to eq(["Float2{ 1.0, 0.0 }", "#<OpenCL::Int1: 3>"])
      expect([OpenCL::Int2.new(1), OpenCL::UInt2.new(2), [2, 0]]).not_to include(OpenCL::Int2.new(2))
    end

    it "convert scalars as FFI does, and are whole FFI structs" do
      expect([OpenCL::Char1.new(300), OpenCL::UInt1.new(-1), OpenCL::Int1.new(2.7),
              OpenCL::Float1.new(2)].map(&:s0)).to eq([44, (2**32) - 1, 2, 2.0])
      scalar = OpenCL::Int1.new(1)
      pointer = apart { OpenCL::Double1.new(0.5).to_ptr }
      holder = Class.new(FFI::Struct) { layout :one, OpenCL::Int1 }.new.tap { _1[:one] = scalar }
      collect
      GC.compact
      expect([holder[:one], pointer.read_double, scalar.order(:big).s0, scalar.clear.s0]).to eq([OpenCL::Int1.new(1), 0.5, 1 << 24, 0])
    end

    it "have scalars that can be subclassed, copied and changed apart" do
      doubled = Class.new(OpenCL::Int1) do
        layout :s0, :int32
        def initialize(value, times: 1) = super(times * value)
      end
      %i[include prepend extend].each { doubled.public_send(_1, Module.new) }
      first, second = Array.new(2) { OpenCL::Int1.new(3) }
      copy = first.dup
      first.s0 = 4
      expect([doubled.new(3, times: 2), first, second, copy, OpenCL::Int1.new].map(&:s0)).to eq([6, 4, 3, 3, 0])
      expect { OpenCL::Int1.new(1, 2) }.to raise_error(ArgumentError)
    end

    it "are made by the scalar types, as in old releases" do
      expect([OpenCL::Float.new(1.5), OpenCL::UShort.new(2), OpenCL::Half.new(3)])
        .to eq([OpenCL::Float1.new(1.5), OpenCL::UShort1.new(2), OpenCL::Half1.new(3)])
      expect(Class.new(FFI::Struct) { layout :a, OpenCL::Half, :b, [OpenCL::Int, 2] }.size).to eq(12)
    end
  end

  describe "halves" do
    it "survive a round trip, every one" do
      bits = (0..0xFFFF).reject { (_1 & 0x7FFF) > 0x7C00 }.pack("S*")
      expect(OpenCL::Half.pack(OpenCL::Half.unpack(bits))).to eq(bits)
      expect(OpenCL::Half.unpack(OpenCL::Half.pack([Float::NAN])).first).to be_nan
      expect(OpenCL::Half2.from_floats([1, -2.5]).then { [_1.to_a, _1.to_floats] }).to eq([[0x3C00, 0xC100], [1.0, -2.5]])
      [1, 3, 4, 8, 16].each { expect(OpenCL.const_get("Half#{_1}").from_floats([0.5] * _1).to_floats).to eq([0.5] * _1) }
    end

    it "round as the device does" do
      random = Random.new(7)
      floats = Array.new(500) { (random.rand - 0.5) * (2.0**random.rand(-28..18)) } + [2049, 2051, 65_519, 65_520, 2.0**-25, -0.0]
      source = context.create_buffer(4 * floats.size, flags: OpenCL::Mem::COPY_HOST_PTR, host_ptr: floats.pack("f*"))
      build("kernel void narrow(global float *f, global half *h) { vstore_half_rte(f[get_global_id(0)], get_global_id(0), h); }")
        .narrow(queue, floats.size, source, halves = context.create_buffer(2 * floats.size))
      expect(OpenCL::Half.pack(floats.pack("f*").unpack("f*")).unpack("S*")).to eq(bytes_in(halves).unpack("S*"))
    end
  end

  describe "enums" do
    let(:mode) { OpenCL::FilterMode.new(OpenCL::FILTER_LINEAR) }

    it "act as their Integer" do
      expect([mode.name, mode.to_s, mode.inspect]).to eq(["LINEAR", "LINEAR", "#<OpenCL::FilterMode: LINEAR>"])
      expect([mode == OpenCL::FILTER_LINEAR, mode.is?(0), 1 + mode]).to eq([true, false, OpenCL::FILTER_LINEAR + 1])
      expect(case mode when OpenCL::FilterMode::NEAREST then 0 when OpenCL::FilterMode::LINEAR then 1 end).to eq(1)
      %w[sRGB sRGBx sRGBA sBGRA].product([OpenCL, OpenCL::ChannelOrder]) do |name, scope|
        expect(OpenCL::ChannelOrder.new(scope.public_send(name)).name).to eq(name)
      end
    end

    it "validate a new value" do
      expect { mode.val = OpenCL::FILTER_NEAREST }.to change(mode, :name).to("NEAREST")
      expect { mode.val = 5 }.to raise_cl(:INVALID_VALUE, /5 is not a value of OpenCL::FilterMode/)
    end

    it "have the registry's values where 1.3.13 did not" do
      expect([OpenCL::Context::MEMORY_INITIALIZE_KHR, OpenCL::ME_COST_PRECISION_HPEL_INTEL]).to eq([0x2030, 1])
      expect([OpenCL::GLContextInfo.new(0x2007), *[0x2026, 0x2027].map { OpenCL::Context::Properties.new(_1) }].map(&:name))
        .to eq(%w[DEVICES_FOR_GL_CONTEXT_KHR ADAPTER_D3D9EX_KHR ADAPTER_DXVA_KHR])
    end
  end

  describe "bitfields" do
    let(:flags) { OpenCL::Mem::Flags.new(OpenCL::MEM_READ_ONLY) | OpenCL::MEM_SVM_ATOMICS }

    it "combine, compare and name their bits" do
      expect([flags.to_s, (flags ^ 4).names, (flags & 4).inspect])
        .to eq(["READ_ONLY|SVM_ATOMICS", ["SVM_ATOMICS"], "#<OpenCL::Mem::Flags: READ_ONLY>"])
      expect([flags == 2052, flags.include?(flags & 4), flags.include?(5), 1 | flags]).to eq([true, true, false, 2053])
      expect { flags.flags = 1 }.to change(flags, :to_i).to(1)
      expect([0, 1].map { OpenCL::Kernel::Arg::TypeQualifier.new(_1).names }).to eq([["NONE"], ["CONST"]])
    end

    it "name every flag that they define" do
      OpenCL::Bitfield.subclasses.each do |type|
        named = type.constants.reject { type.const_get(_1).zero? }
        expect(type.new(named.map { type.const_get(_1) }.inject(:|)).names).to match_array(named.map(&:name))
      end
    end
  end

  describe "errors" do
    it "have a class for each code, under two names" do
      type = OpenCL::Error::InvalidGLObject
      expect([type, type.code, type.name, OpenCL::Error.name(-60)]).to eq([OpenCL::Error::CLASSES[-60], -60, *["INVALID_GL_OBJECT"] * 2])
      expect(OpenCL::Error.error_class(-60).new).to have_attributes(code: -60, name: type.name, message: "INVALID_GL_OBJECT (-60)")
      expect { raise type, "text" }.to raise_error(type, "text")
    end

    it "carry an unknown code as an Integer" do
      expect(OpenCL.error_check(0)).to be_nil
      expect do
        OpenCL.error_check(-9999)
      end.to raise_error(having_attributes(code: -9999, name: "-9999", class: having_attributes(name: "OpenCL::Error")))
    end

    it "name the call that failed" do
      expect { program.create_kernel("absent") }.to raise_error(/\AINVALID_KERNEL_NAME \(-46\) in clCreateKernel: kernel absent; /)
    end
  end

  describe "structs" do
    { OpenCL::ImageFormat => %i[channel_order channel_data_type], OpenCL::BufferRegion => %i[origin sz],
      **[OpenCL::ImageDesc, OpenCL::Device::PCIBusInfo, OpenCL::Device::IntegerDotProductAcceleration].to_h { [_1, _1.members] } }
      .each do |type, names|
      it "#{type} is made from its fields, and has accessors" do
        struct = type.new(*1..names.size)
        names.each { struct.send("#{_1}=", struct.send(_1).to_i + 10) }
        expect(type.new(struct.to_ptr).values.map(&:to_i)).to eq([*11..names.size + 10])
      end
    end

    it "read as text" do
      format = OpenCL::ImageFormat.from_pointer(ints(OpenCL::RG, OpenCL::FLOAT))
      named = OpenCL::NameVersion.new.tap { _1.to_ptr.write_bytes([0x401000, "cl_x"].pack("LZ*")) }
      expect([format.inspect, OpenCL::BufferRegion.new(1, 2).to_s, named.to_s])
        .to eq(["#<OpenCL::ImageFormat: RG FLOAT>", "{ origin: 1, size: 2 }", "{ name: cl_x, version: 1.1.0 }"])
      expect(OpenCL::ImageDesc.new(OpenCL::Mem::IMAGE2D,
                                   3).to_s).to start_with("{ image_type: IMAGE2D, image_width: 3,").and end_with("buffer: 0 }")
    end

    it "keep identifiers last byte first, as programs stored them" do
      uuid = OpenCL::UUID.from_string("00112233-4455-6677-8899-aabbccddeeff")
      expect([uuid[:id][0], uuid.to_s, OpenCL::LUID.from_string("0011223344556677").to_s])
        .to eq([0xFF, "00112233-4455-6677-8899-aabbccddeeff", "0011223344556677"])
      expect { OpenCL::UUID.from_string("x") }.to raise_error(/invalid format/)
    end
  end

  it "packs and orders versions" do
    version = OpenCL::Version.from_int(OpenCL::Version.make(3, 1, 2))
    expect([version.to_s, version.to_i, version > OpenCL::Version.new(3)]).to eq(["3.1.2", 0xC01002, true])
  end

  it "gives FFI the cl_ types", :ffi do
    memory = OpenCL::MemoryPointer.new(:cl_uint, 2).put_array_of_cl_uint(0, [1, 2])
    expect([OpenCL::Pointer.new(:cl_uint, memory)[1].read_cl_bool, memory.read_size_t]).to eq([2, (2 << 32) + 1])
    expect(OpenCL::Function.new(:cl_int, [:cl_int]) { _1 + 1 }.call(1)).to eq(2)
  end
end
