# frozen_string_literal: true

require_relative "helper"

RSpec.describe "kernels" do
  let(:buffer) { buffer_of(1, 2, 3, 4) }
  let(:kernel) { program.create_kernel("bump") }

  it "describe themselves and their arguments" do
    expect(kernel).to have_attributes(name: "bump", num_args: 2, program:, compile_work_group_size: [0, 0, 0])
    expect([kernel.work_group_size, kernel.preferred_work_group_size_multiple(device)]).to all(be_positive)
    expect(kernel.args.map { [_1.index, _1.to_s, _1.type_name, _1.address_qualifier.name, _1.type_qualifier.to_s] })
      .to eq([[0, "v", "int*", "GLOBAL", "NONE"], [1, "by", "int", "PRIVATE", "NONE"]])
    expect(kernel.args.first).to have_attributes(kernel:, platform: device.platform)
  end

  it "take arguments one by one, together, or with the launch" do
    kernel.args.first.set(buffer)
    2.times { kernel.set_arg(0, buffer) }
    kernel.set_arg(1, ints(10), 4)
    queue.enqueue_ndrange_kernel(kernel, [2], global_work_offset: [2], local_work_size: [1, 9, 9])
    expect(kernel.set_args(buffer, OpenCL::Int1.new(100), :ignored)).to eq(2)
    queue.enqueue_task(kernel)
    kernel.enqueue_with_args(queue, 1..1, buffer, [ints(1000)], nil)
    expect(ints_in(buffer)).to eq([1101, 2, 13, 14])
  end

  it "take a memory object as the bytes of its handle" do
    kernel.set_args([FFI::MemoryPointer.new(:pointer).write_pointer(buffer), 8], 1)
    queue.enqueue_task(kernel)
    expect(ints_in(buffer).first).to eq(2)
  end

  it "take local memory as a pair, up to what the device has" do
    program.reverse(queue, 4, buffer, [nil, 16], local_work_size: 4)
    expect(ints_in(buffer)).to eq([4, 3, 2, 1])
    expect { program.reverse(queue, 4, buffer, [nil, 1 << 40]) }.to raise_cl(:OUT_OF_RESOURCES, /local memory/)
  end

  it "are cloned with their arguments", needs: 2.1 do
    copy = apart { kernel.tap { _1.set_args(buffer, 5) }.clone }
    kernel.set_arg(1, 1)
    queue.enqueue_task(copy)
    expect(ints_in(buffer).first).to eq(6)
  end

  it "refuse what their parameters cannot take, naming the argument" do
    { [buffer, nil] => TypeError, [5, 1] => TypeError, [NArray.int(4), 1] => TypeError, [ints(0, 0, 0), 1] => TypeError,
      [buffer, 1.0] => TypeError, [buffer, 2**31] => RangeError, [buffer, 2**80] => RangeError, [buffer, :one] => TypeError,
      [OpenCL::Long1.new(64), 1] => OpenCL::Error, [buffer, buffer] => OpenCL::Error, [queue, 1] => OpenCL::Error,
      [buffer, OpenCL::Long1.new(1)] => OpenCL::Error }.each do |args, error|
      expect { program.bump(queue, 1, *args) }.to raise_error(error, /argument \d \((v|by)\) of kernel bump/)
    end
    expect { program.bump(queue, 1, buffer) }.to raise_cl(:INVALID_KERNEL_ARGS, /takes 2 arguments, not 1/)
    expect { kernel.set_arg(2, 1) }.to raise_cl(:INVALID_ARG_INDEX)
  end

  it "refuse work sizes that cannot be meant" do
    { [[]] => :INVALID_WORK_DIMENSION, [[1] * 4] => :INVALID_WORK_DIMENSION, [-1] => :INVALID_GLOBAL_WORK_SIZE,
      [[2**40, 2**40]] => :INVALID_GLOBAL_WORK_SIZE, [[2, 2], { local_work_size: [2] }] => :INVALID_WORK_GROUP_SIZE,
      [2, { global_work_offset: (2**64) - 1 }] => :INVALID_GLOBAL_OFFSET }.each do |(size, options), error|
      expect { program.bump(queue, size, buffer, 1, options) }.to raise_cl(error)
    end
  end

  it "type plain numbers from the signature", needs: "cl_khr_fp64" do
    widen = build(<<~CL)
      kernel void widen(global long *o, char a, uchar b, short c, ushort d, int e, unsigned int f, long g, ulong h, float i) {
        o[0] = a; o[1] = b; o[2] = c; o[3] = d; o[4] = e; o[5] = f; o[6] = g; o[7] = h; o[8] = i * 4;
      }
      kernel void real(global double *o, double x, float y) { o[0] = x; o[1] = y; }
    CL
    values = [-128, 255, -32_768, 65_535, -2**31, (2**32) - 1, -2**63, (2**64) - 1]
    widen.widen(queue, 1, out = context.create_buffer(72), *values, 3)
    expect(bytes_in(out).unpack("q7Qq")).to eq([*values, 12])
    widen.real(queue, 1, out, 0.1, 1 / 4r)
    expect(bytes_in(out).unpack("d2")).to eq([0.1, 0.25])
    expect { widen.real(queue, 1, out, 0, 1e39) }.to raise_error(RangeError, /\(y\) of kernel real: 1.0e\+39 does not fit float/)
  end

  it "take vectors of three, halves and structs" do
    mixed = build(<<~CL)
      typedef struct { char tag; float3 at; } place;
      kernel void total(global float *o, float3 v, place p, global const half *h) { o[0] = v.z + p.at.y + p.tag + vload_half(1, h); }
    CL
    place = Class.new(FFI::Struct) { layout :tag, OpenCL::Char, :at, OpenCL::Float3 }.new
    place[:tag] = 100
    place[:at].s1 = 20
    halves = context.create_buffer(4, flags: OpenCL::Mem::COPY_HOST_PTR, host_ptr: OpenCL::Half.pack([9, 0.25]))
    mixed.total(queue, 1, buffer, OpenCL::Float3.new(1, 2, 3), place, halves)
    expect(bytes_in(buffer).unpack1("f")).to eq(123.25)
    expect { mixed.total(queue, 1, buffer, 1.0, place, halves) }.to raise_error(TypeError, /float3 is not a built-in scalar/)
  end

  it "launch atomically when threads share one, even if a conversion switches threads", needs: :gates do
    slow = Struct.new(:value) { def to_int = Thread.pass || value }
    buffers = Array.new(4) { buffer_of(0) }
    buffers.each_with_index.map do |own, index|
      Thread.new { 100.times { kernel.enqueue_with_args(queue, [slow.new(1)], own, slow.new(index)) } }
    end.each(&:join)
    expect(buffers.flat_map { ints_in(_1) }).to eq([0, 100, 200, 300])
  end

  it "answer about sub-groups", needs: "cl_khr_subgroups" do
    expect(kernel.max_sub_group_size_for_ndrange([8]) * kernel.sub_groups_count_for_ndrange([8])).to be >= 8
    expect(kernel.local_size_for_sub_group_count(1)).to match([be_positive, 1, 1])
    expect([kernel.max_num_sub_groups, kernel.sub_groups_count_for_ndrange_khr(8)]).to all(be_positive)
  end

  describe "in a command buffer", needs: "cl_khr_command_buffer" do
    it "replay in order, with the arguments they were recorded with" do
      copy = buffer_of(0, 0, 0, 0)
      commands = queue.record do |recording|
        program.bump(recording, 4, buffer, 1)
        program.bump(recording, 2, buffer, 10)
        recording.enqueue_copy_buffer(buffer, copy).enqueue_fill_buffer(copy, OpenCL::Int1.new(-1), offset: 12)
        recording.enqueue_ndrange_kernel(kernel.tap { _1.set_args(copy, 1000) }, [1])
      end
      kernel.release
      collect
      Array.new(3) { commands.replay }.then { OpenCL.wait_for_events(_1) }
      expect(ints_in(copy)).to eq([1034, 35, 6, -1])
    end

    it "wait for events only as a whole, and record only in the block" do
      commands = queue.record do |recording|
        expect { program.bump(recording, 1, buffer, 1, event_wait_list: gate) }.to raise_cl(:INVALID_VALUE, /replay/)
        program.bump(recording, 1, buffer, 1)
      end
      expect { program.bump(commands, 1, buffer, 1) }.to raise_cl(:INVALID_OPERATION, /no longer recording/)
      expect(commands.replay(event_wait_list: gate).command_execution_status.to_i).to be_positive
      commands.release
      open_gate
      expect(ints_in(buffer).first).to eq(2)
    end
  end
end
