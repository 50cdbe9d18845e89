# frozen_string_literal: true

require_relative "helper"

RSpec.describe "handles" do
  let(:buffer) { buffer_of(1, 2) }
  let(:image) { context.create_image_2d(OpenCL::ImageFormat.new(OpenCL::RGBA, OpenCL::FLOAT), 2, 2) }
  let(:handles) do
    [device.platform, device, context, queue, buffer, image, context.create_sampler, program,
     program.create_kernel(:bump), queue.enqueue_marker.tap { queue.finish }]
  end

  it "are equal, and the same Hash key, by what they own" do
    copies = handles.map { _1.class.new(FFI::Pointer.new(_1.to_ptr.address)) }
    expect(copies.map(&handles.each_with_index.to_h)).to eq([*0...handles.size])
    expect(copies).to eq(handles)
    expect(buffer).not_to eq(image)
  end

  it "dup to a second owner, under GC stress and compaction too" do
    texts = handles.map(&:inspect)
    GC.stress = 1
    copies = handles.map(&:dup)
    GC.stress = false
    expect { copies[4].release }.to change(buffer, :reference_count).by(-1)
    GC.compact
    expect(copies.each(&:release).map(&:released?)).to all(be(true))
    expect(handles.map(&:inspect)).to eq(texts)
  ensure
    GC.stress = false
  end

  it "release once, and then raise on any use" do
    table = { buffer => 1 }
    expect(Array.new(2) { buffer.release }).to eq([nil, nil])
    [-> { buffer.size }, -> { buffer.flags }, -> { buffer.to_ptr }, -> { buffer.dup }, -> { ints_in(buffer) },
     -> { program.bump(queue, 1, buffer, 1) }].each { expect(&_1).to raise_cl(:INVALID_MEM_OBJECT, /after its release/) }
    expect([buffer.inspect, table[buffer]]).to eq(["#<OpenCL::Buffer: released>", 1])
  end

  it "go on working when what made them is released" do
    own = OpenCL.create_context(device)
    made = [own.create_command_queue(device), own.create_program_with_source(Driver::SOURCE).build, own.create_buffer(4)]
    kernel = made[1].create_kernel(:release).tap { _1.set_arg(0, made[2]) }
    result = made[2].dup
    [own, made[1], made[2], kernel.context].each(&:release)
    made[0].enqueue_task(kernel)
    expect(ints(0).tap { made[0].enqueue_read_buffer(result, _1, blocking: true) }.read_int).to eq(42)
    expect(kernel.context.num_devices).to eq(1)
  end

  it "know their relatives" do
    expect(handles.drop(1).grep_v(OpenCL::Sampler).map(&:platform)).to all(eq(device.platform))
    expect(handles.drop(3).map(&:context)).to all(eq(context))
    expect(context.devices).to be(context.devices)
  end

  it "describe themselves as 1.3.13 did" do
    expect(handles.values_at(2, 3, 4, 5, 6, 8).map(&:inspect)).to eq(
      ["#<OpenCL::Context: [#{device.inspect}]>", "#<OpenCL::CommandQueue: -> #{device.inspect}>",
       "#<OpenCL::Buffer: 8 (#{buffer.flags})>", image.inspect[/#<OpenCL::Image: RGBA, FLOAT, 2x2 \(\d+\).*>/],
       "#<OpenCL::Sampler: CLAMP NEAREST normalized: 1>", "#<OpenCL::Kernel: bump>"]
    )
    expect([program.inspect, context.create_program_with_source("x").inspect])
      .to eq(["#<OpenCL::Program: #{program.kernel_names}>", "#<OpenCL::Program: >"])
  end

  it "can be subclassed, with instance variables" do
    named = Class.new(OpenCL::Buffer) do
      layout :dummy, :pointer
      attr_reader :label

      def initialize(buffer, label)
        super(buffer.to_ptr)
        @label = label
      end
    end
    expect(named.new(buffer, "x").then { [_1.label, _1.dup.label, ints_in(_1)] }).to eq(["x", "x", [1, 2]])
  end

  it "serve in a program's own FFI functions and layouts", :ffi do
    library = OpenCL.ffi_libraries.first.name
    binding = Module.new do
      extend FFI::Library
      ffi_lib library
      attach_function :clCreateBuffer, [OpenCL::Context, :uint64, :size_t, :pointer, :pointer], OpenCL::Mem
      attach_function :typed, :clCreateBuffer, [OpenCL::Context.by_ref, :uint64, :size_t, :pointer, :pointer], OpenCL::Buffer.by_ref
    end
    expect(OpenCL::Buffer.new(binding.clCreateBuffer(context, 1, 12, nil, nil), false)).to have_attributes(size: 12, reference_count: 1)
    expect(binding.typed(context, 1, 20, nil, nil).size).to eq(20)
    expect { binding.typed(queue, 1, 20, nil, nil) }.to raise_error(TypeError)
    record = Class.new(FFI::Struct) { layout :raw, OpenCL::Mem, :queue, OpenCL::CommandQueue.by_ref }.new
    record[:raw] = buffer
    record[:queue] = queue
    expect(record.values).to eq([buffer.to_ptr, queue])
  end

  it "may be stood for by a pointer or a wrapper, but not by other things" do
    wrapper = Struct.new(:to_ptr).new(buffer.to_ptr)
    expect(ints(0, 0).tap { queue.enqueue_read_buffer(wrapper, _1, blocking: true) }.read_array_of_int(2)).to eq([1, 2])
    expect(OpenCL.wait_for_events(FFI::Pointer.new(handles.last.to_ptr.address))).to be_nil
    [context, context.to_ptr, ints(1), NArray.int(2), 5, "x"].each do |wrong|
      expect { queue.enqueue_read_buffer(wrong, ints(0)) }.to raise_error(TypeError)
    end
    expect { OpenCL.create_context(nil) }.to raise_cl(:INVALID_DEVICE, /nil/)
  end

  it "are kept alive by their pointer, and released through it" do
    pointer = apart { buffer_of(7).to_ptr }
    collect
    expect(ints_in(OpenCL::Buffer.new(pointer))).to eq([7])
    expect { buffer.pointer.free }.to change(buffer, :released?).to(true)
    pointer.autorelease = false
    expect(pointer).not_to be_autorelease
  end
end
