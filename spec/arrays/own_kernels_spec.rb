# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Arrays with a program's own kernels" do
  source = <<~CL
    kernel void bump(global int *v, int by) { v[get_global_id(0)] += by; }
    kernel void copy(global const int *from, global int *to) { to[get_global_id(0)] = from[get_global_id(0)]; }
    kernel void bump_pairs(global int2 *v) { v[get_global_id(0)] += 1; }
    typedef float real;
    typedef float3 point;
    typedef float4 quad;
    typedef struct { int a, b; } pair;
    kernel void twice(global real *v) { v[get_global_id(0)] *= 2; }
    kernel void twice_triples(global float3 *v) { v[get_global_id(0)].xyz *= 2; }
    kernel void twice_points(global point *v) { v[get_global_id(0)] *= 2; }
    kernel void swap_parts(global float2 *v) { v[get_global_id(0)] = v[get_global_id(0)].yx; }
    kernel void twice_quads(global quad *v) { v[get_global_id(0)] *= 2; }
    kernel void first_of_pair(global pair *v) { v->b = v->a; }
    kernel void from_constant(constant int *from, global int *to) { *to = *from; }
    kernel void put(global int *v, int at) { v[at] = 42; }
  CL
  built = nil
  let(:program) { built ||= Arrays.context.build_program(source) }
  let(:queue) { Arrays.queue }
  let(:values) { Int32[1, 2, 3, 4] }

  describe "as arguments" do
    gives(Int32, [12, 14, 16, 18]) { after(values * 2) { program.bump(queue, 4, _1, 10) } }
    gives(Int32, [2, 3, 4, 5]) { after(Int32.new(4)) { program.copy(queue, 4, values + 1, _1) } }
    gives(Int32, [11, 12, 3, 4]) { after(values) { program.bump(queue, 2, _1[0..1], 10) } }
    gives(Int32, [2, 3, 4, 5]) { after(values) { program.bump_pairs(queue, 2, _1) } }
    gives(Int32, [2, 3, 4, 5]) { (values + 1).tap { program.bump(queue, 4, values, 10) } }
    gives(Int32, [1, 2, 3, 4]) { after(values) { program.bump(queue, 4, _1.dup, 10) } }
    raises(TypeError, /SFloat.*int|int.*SFloat/) { program.bump(queue, 1, SFloat[1], 1) }
    raises(TypeError) { program.bump(queue, 1, values, values) }
    raises(ArgumentError, /contiguous/) { program.bump(queue, 2, values[(0..) % 2], 1) }
    raises(ArgumentError, /contiguous/) { program.bump(queue, 2, values[[0, 3]], 1) }
    raises(StandardError, /context/) do
      context = OpenCL.create_context(ArraySpecs::DEVICE)
      context.build_program(source).bump(context.create_command_queue, 4, values, 1)
    end

    gives(SFloat, [2, 4]) { after(SFloat[1, 2]) { program.twice(queue, 2, _1) } }
    gives(SFloat, [2, 4, 6, 8]) { after(SFloat[1, 2, 3, 4]) { program.twice_quads(queue, 1, _1) } }
    gives(SFloat, [[2, 4, 6]]) { after(SFloat[[1, 2, 3, 0]]) { program.twice_triples(queue, 1, _1) }[true, 0..2] }
    gives(Int32, [1, 1, 3, 4]) { after(values) { program.first_of_pair(queue, 1, _1) } }
    gives([Complex(2.0, 1.0)]) { after(Arrays::SComplex[Complex(1, 2)]) { program.swap_parts(queue, 1, _1) }.to_a }
    raises(TypeError, /DComplex.*float2/) { program.swap_parts(queue, 1, Arrays::DComplex[1]) }
    raises(TypeError, /Int32.*floats of 32 bits/) { program.twice(queue, 1, values) }
    raises(TypeError, /Int32.*floats of 32 bits/) { program.twice_quads(queue, 1, values) }
    raises(TypeError, /4 elements apart/) { program.twice_triples(queue, 1, SFloat.zeros(4, 3)) }
    raises(TypeError, /4 elements apart/) { program.twice_points(queue, 1, SFloat.zeros(4, 3)) }

    it "sees through a typedef whatever the build's options" do
      flushing = Arrays.context.build_program(source, options: "-cl-denorms-are-zero")
      expect { flushing.twice(queue, 1, values) }.to raise_error(TypeError, /Int32.*floats of 32 bits/)
    end

    gives(Int32, [1, 2, 3, 4]) { after(Int32.zeros(4)) { program.copy(queue, 4, values.freeze, _1) } }
    gives(Int32, [1]) { after(Int32.zeros(1)) { program.from_constant(queue, 1, values.freeze, _1) } }
    raises(FrozenError, /const/) { program.bump(queue, 4, values.freeze, 1) }
    raises(FrozenError, /const/) { program.bump(queue, 2, values[0..1].tap { values.freeze }, 1) }

    it "is not written by a Kernel that had it before it was frozen" do
      kernel = program.create_kernel("bump")
      kernel.set_args(values, 10)
      values.freeze
      expect { queue.enqueue_ndrange_kernel(kernel, 4) }.to raise_error(FrozenError, /bump.*const/)
      expect(values).to hold(Int32, [1, 2, 3, 4])
    end

    it "is read after all the kernels of an out-of-order queue", needs: :gates do
      loose = Arrays.context.create_command_queue(ArraySpecs::DEVICE, properties: OpenCL::QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
      gate = Arrays.context.create_user_event
      program.put(loose, 1, values, 0, event_wait_list: gate)
      program.put(loose, 1, values, 1)
      opener = Thread.new { sleep(0.3) && gate.set_status(OpenCL::COMPLETE) }
      expect(values).to hold(Int32, [42, 42, 3, 4])
      opener.join
    end

    it "is written before all the kernels of an out-of-order queue", needs: %i[gates device] do
      loose = Arrays.context.create_command_queue(ArraySpecs::DEVICE, properties: OpenCL::QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
      held_back = Arrays.context.create_command_queue(ArraySpecs::DEVICE)
      gate = Arrays.context.create_user_event
      program.put(loose, 1, values, 3).wait
      held_back.enqueue_barrier(gate)
      sums = Arrays.on(held_back) { (values + 1).evaluate }
      2.times { program.put(loose, 1, sums, _1) }
      loose.flush
      sleep 0.2
      gate.set_status(OpenCL::COMPLETE)
      expect(sums).to hold(Int32, [42, 42, 4, 43])
    end

    it "takes a row that does not start its array, or says why not" do
      table = Int32.zeros(2, 1024)
      program.bump(queue, 1024, table[1, true], 1)
      expect(table.sum(1)).to hold(Int64, [0, 1024])
      expect { program.bump(queue, 1, values[1..], 1) }.to raise_error(ArgumentError, /dup/)
    end

    it "stays the memory of a Kernel that holds it" do
      kernel = program.create_kernel("bump")
      kernel.set_arg(0, values)
      kernel.set_arg(1, 10)
      values.store(values * 2)
      before = values + 0
      2.times { queue.enqueue_ndrange_kernel(kernel, 4) }
      expect([before, values].map(&:to_a)).to eq [[2, 4, 6, 8], [22, 24, 26, 28]]
    end

    it "is not reused while a Kernel holds it" do
      kernel = program.create_kernel("bump")
      apart { kernel.set_arg(0, values + 1) && nil }
      kernel.set_arg(1, 10)
      collect
      others = Array.new(20) { (values + 1).evaluate }
      queue.enqueue_ndrange_kernel(kernel, 4)
      expect(others.map(&:to_a).uniq).to eq [[2, 3, 4, 5]]
    end

    it "is ordered against a launch on another queue", needs: :gates do
      other = Arrays.context.create_command_queue(ArraySpecs::DEVICE)
      gate = Arrays.context.create_user_event
      program.bump(other, 4, values, 10, event_wait_list: gate)
      result = (values + 1).evaluate
      sleep 0.05
      gate.set_status(OpenCL::COMPLETE)
      expect(result).to hold(Int32, [12, 13, 14, 15])
    end
  end

  describe "around a Buffer" do
    let(:buffer) { Arrays.context.create_buffer([1, 2, 3, 4].pack("l*")) }

    def contents = ("\0".b * 16).tap { queue.enqueue_read_buffer(buffer, _1, blocking: true) }.unpack("l*")

    gives(Int32, [1, 2, 3, 4]) { Int32.wrap(buffer) }
    gives(Int32, [[1], [2]]) { Int32.wrap(buffer, [2, 1]) }
    gives([2, 4, 6, 8]) { (Int32.wrap(buffer).inplace * 2) && contents }
    gives([7, 7, 7, 7]) { Int32.wrap(buffer).fill(7) && contents }
    gives(Int32, [11, 12, 13, 14]) { after(Int32.wrap(buffer)) { program.bump(queue, 4, buffer, 10) } }
    gives(Int32, [2, 3, 4, 5]) { (Int32.wrap(buffer) + 1).tap { program.bump(queue, 4, buffer, 10) } }
    gives(Int32, [4, 3, 2, 1]) { Int32.wrap(buffer).store(Int32.wrap(buffer).reverse) }
    raises(ArgumentError) { Int32.wrap(buffer, [5]) }
    raises(TypeError) { Int32.wrap("text") }
    raises(StandardError, /context/) { Int32.wrap(OpenCL.create_context(ArraySpecs::DEVICE).create_buffer(16)) + values }

    describe "that another queue uses", needs: :gates do
      let(:other) { Arrays.context.create_command_queue(ArraySpecs::DEVICE) }
      let(:gate) { Arrays.context.create_user_event }

      # Gives the block's value. The gate opens once the block has had time to overtake it.
      def before_gate
        opener = Thread.new(gate) { sleep(0.3) && _1.set_status(OpenCL::COMPLETE) }
        yield
      ensure
        opener.join
      end

      it "reads after a kernel on the Buffer" do
        array = Int32.wrap(buffer)
        program.bump(other, 4, buffer, 10, event_wait_list: gate)
        expect(before_gate { array.to_a }).to eq [11, 12, 13, 14]
      end

      it "computes after a transfer to a sub-buffer, from before it was wrapped" do
        part = buffer.create_sub_buffer(OpenCL::BUFFER_CREATE_TYPE_REGION, OpenCL::BufferRegion.new(0, 8))
        other.enqueue_write_buffer(part, [7, 8].pack("l*"), event_wait_list: gate)
        expect(before_gate { (Int32.wrap(buffer) + 1).to_a }).to eq [8, 9, 4, 5]
      end

      it "is written before a later transfer reads the Buffer" do
        other.enqueue_barrier(gate)
        Arrays.on(other) { Int32.wrap(buffer).inplace + 1 }
        expect(before_gate { contents }).to eq [2, 3, 4, 5]
      end

      it "is read before a later kernel writes the Buffer" do
        other.enqueue_barrier(gate)
        result = Arrays.on(other) { Int32.wrap(buffer) + 1 }
        before_gate { program.bump(queue, 4, buffer, 10) && queue.finish }
        expect(result).to hold(Int32, [2, 3, 4, 5])
      end
    end
  end
end
