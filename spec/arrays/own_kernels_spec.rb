# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Arrays with a program's own kernels" do
  source = <<~CL
    kernel void bump(global int *v, int by) { v[get_global_id(0)] += by; }
    kernel void copy(global const int *from, global int *to) { to[get_global_id(0)] = from[get_global_id(0)]; }
    kernel void bump_pairs(global int2 *v) { v[get_global_id(0)] += 1; }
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
  end
end
