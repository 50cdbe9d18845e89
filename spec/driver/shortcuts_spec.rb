# frozen_string_literal: true

require "open3"
require "rbconfig"
require_relative "helper"

RSpec.describe "shortcuts" do
  let(:buffer) { buffer_of(1, 2, 3, 4) }

  describe "leaving the device out" do
    it "makes a context of the default one, with or without options" do
      properties = [OpenCL::Context::PLATFORM, OpenCL.default_device.platform]
      expect(OpenCL.create_context.devices).to eq [OpenCL.default_device]
      expect(OpenCL.create_context(properties:).properties.first(2)).to eq properties
    end

    it "makes a queue on the only one, with or without options" do
      profiling = OpenCL::CommandQueue::PROFILING_ENABLE
      expect(context.create_command_queue.device).to eq device
      expect(context.create_command_queue(properties: profiling).properties).to eq profiling
      expect(OpenCL.create_command_queue(context).device).to eq device
    end

    it "is not the same as nil" do
      expect { OpenCL.create_context(nil) }.to raise_cl(:INVALID_DEVICE)
      expect { context.create_command_queue(nil) }.to raise_cl(:INVALID_DEVICE)
    end
  end

  describe "a buffer from host memory" do
    it "has its size and content, and is a copy" do
      source = [7, 8, 9].pack("l*")
      made = context.create_buffer(source)
      source.setbyte(0, 0)
      expect(ints_in(made)).to eq [7, 8, 9]
    end

    it "comes from FFI memory and vectors, and takes flags" do
      made = context.create_buffer(ints(5, 6), flags: OpenCL::Mem::READ_ONLY)
      expect([ints_in(made), made.flags.include?(OpenCL::Mem::READ_ONLY)]).to eq [[5, 6], true]
      expect(ints_in(context.create_buffer(OpenCL::Int2.new(3, 4)))).to eq [3, 4]
    end
  end

  describe "events" do
    it "are waited for" do
      target = ints(0, 0, 0, 0)
      read = queue.enqueue_read_buffer(buffer, target)
      expect(read.wait).to be read
      expect(target.read_array_of_int32(4)).to eq [1, 2, 3, 4]
    end

    it "give their duration in seconds" do
      timed = context.create_command_queue(properties: OpenCL::CommandQueue::PROFILING_ENABLE)
      launch = program.bump(timed, 4, buffer, 1).wait
      expect(launch.duration).to be_within(1e-12).of((launch.profiling_command_end - launch.profiling_command_start) / 1e9)
    end
  end

  describe "round_up" do
    let(:sizes) { build("kernel void note(global int *v) { for (int d = 0; d < 2; d++) v[d] = get_global_size(d); }") }

    { [[5, 3], [4, 2]] => [8, 4], [[8, 2], [4, 2]] => [8, 2], [1, 4] => [4, 1], [[5, 3], nil] => [5, 3] }.each do |(global, local), rounded|
      it "makes #{global} in groups of #{local.inspect} into #{rounded}" do
        sizes.note(queue, global, buffer, local_work_size: local, round_up: true)
        expect(ints_in(buffer).first(2)).to eq rounded
      end
    end
  end

  describe "a plain number through a typedef" do
    def putting(type) = build("typedef T a1; typedef a1 a2; kernel void put(global T *v, const a2 a) { *v = a; }", "-DT=#{type}")

    { "char" => [-5, "c"], "ushort" => [65_535, "S"], "int" => [-7, "l"],
      "ulong" => [2**63, "Q"], "float" => [2.5, "f"] }.each do |type, (number, letter)|
      it "becomes a #{type}" do
        putting(type).put(queue, 1, buffer, number)
        expect(bytes_in(buffer).unpack1(letter)).to eq number
      end
    end

    it "becomes a double", needs: "cl_khr_fp64" do
      putting("double").put(queue, 1, buffer, 0.1)
      expect(bytes_in(buffer).unpack1("d")).to eql 0.1
    end

    it "must fit" do
      expect { putting("uchar").put(queue, 1, buffer, 256) }.to raise_error(RangeError)
      expect { putting("int").put(queue, 1, buffer, 1.5) }.to raise_error(TypeError)
      expect { putting("float2").put(queue, 1, buffer, 1.5) }.to raise_error(TypeError)
    end

    it "follows a rebuild with other options" do
      rebuilt = putting("int").tap { _1.put(queue, 1, buffer, 2).wait.release }
      queue.finish
      rebuilt.build(options: "-DT=float").put(queue, 1, buffer, 2)
      expect(bytes_in(buffer).unpack1("f")).to eq 2
    end

    it "asks the compiler once, and only for a plain number" do
      probe = OpenCL.const_get(:TypeProbe)
      allow(probe).to receive(:measure).and_call_original
      named = putting("int").tap { _1.put(queue, 1, buffer, OpenCL::Int1.new(1)) }
      expect(probe).not_to have_received(:measure)
      3.times { named.put(queue, 1, buffer, _1) }
      expect(probe).to have_received(:measure).at_most(:once)
    end
  end

  describe "launch" do
    let(:names) { %w[hash display compile launch build] }
    let(:clashing) { build(names.map.with_index { |name, at| "kernel void #{name}(global int *v) { v[get_global_id(0)] = #{at}; }" }.join) }

    it "runs kernels that have the names of methods, with options" do
      %i[display compile launch].each_with_index { |name, at| clashing.launch(name, queue, 1, buffer, global_work_offset: at + 1) }
      clashing.launch("hash", queue, 1, buffer)
      expect(ints_in(buffer)).to eq [0, 1, 2, 3]
    end

    it "still runs a kernel named launch as a method" do
      clashing.launch(queue, 4, buffer)
      expect(ints_in(buffer)).to eq [3, 3, 3, 3]
    end
  end

  describe "a marshalled vector" do
    it "comes back equal, in memory of its own, for every type" do
      %w[Char UChar Short UShort Int UInt Long ULong Half Float Double].product([1, 2, 3, 4, 8, 16]) do |element, width|
        vector = OpenCL.const_get("#{element}#{width}").new(*1..width)
        copy = Marshal.load(Marshal.dump(vector))
        vector.s0 = 0
        expect([copy.class, copy.to_a]).to eq [vector.class, [*1..width]]
      end
    end

    it "loads from format 1, and from no later one" do
      stored = "\x04\bU:\x13OpenCL::Float2[\ai\x06[\af\b1.5f\a-2".b
      expect(Marshal.load(stored)).to eq OpenCL::Float2.new(1.5, -2) # rubocop:disable Security/MarshalLoad
      expect { Marshal.load(stored.sub("i\x06", "i\a")) }.to raise_error(TypeError, /format 2/) # rubocop:disable Security/MarshalLoad
    end
  end

  describe "with several devices" do
    # PoCL makes its devices when it starts, so this needs a process of its own.
    def with_three_devices(code)
      skip "only PoCL can be told to have three devices" unless Driver::NAME.include?("PoCL")
      kind = device.name[/\A[a-z]+/]
      output, = Open3.capture2e({ "POCL_DEVICES" => [kind] * 3 * " ", "OPENCL_DEVICE" => "0:1" }, RbConfig.ruby, "-Ilib",
                                "-ropencl_ruby_ffi", "-e", "all = OpenCL.platforms.first.devices; #{code}")
      output.lines(chomp: true)
    end

    it "makes a queue on the default one, or asks for one" do
      expect(with_three_devices(<<~RUBY)).to match ["1", /2 devices/]
        p all.index(OpenCL.create_context(all).create_command_queue.device)
        OpenCL.create_context(all.values_at(0, 2)).create_command_queue rescue puts $!.message
      RUBY
    end

    it "pairs each binary with its own device" do
      expect(with_three_devices(<<~RUBY)).to eq ["[1]", "[0, 2]"]
        [[1], [2, 0]].each do |indexes|
          program = OpenCL.create_context(all).build_program("kernel void k() {}", device_list: all.values_at(*indexes))
          p program.binaries.reject { _1.last.empty? }.map { all.index(_1.first) }
        end
      RUBY
    end
  end
end
