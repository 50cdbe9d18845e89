# frozen_string_literal: true

require_relative "helper"

RSpec.describe "buffers" do
  let(:buffer) { buffer_of(1, 2, 3, 4) }

  it "are written, copied, filled and read, by offset and size" do
    other = buffer_of(0, 0, 0, 0, 0, 0)
    queue.enqueue_write_buffer(buffer, ints(9, 8), offset: 4, size: 4)
    queue.enqueue_fill_buffer(other, OpenCL::Int2.new(5, 6), offset: 8)
    queue.enqueue_copy_buffer(buffer, other, src_offset: 4, size: 8)
    queue.enqueue_migrate_mem_objects(other)
    expect(ints_in(other)).to eq([9, 3, 5, 6, 5, 6])
  end

  it "take options leniently" do
    host = ints(0, 0)
    expect { queue.enqueue_read_buffer(buffer, host, { offset: 8.0, size: nil, blocking: OpenCL::FALSE, unknown: 1 }) }
      .to output(/unknown option/).to_stderr
    expect(host.read_array_of_int(2)).to eq([3, 4])
    expect(context.create_buffer(4, flags: OpenCL::Mem::Flags.new(4) | 16).flags.names).to eq(%w[READ_ONLY ALLOC_HOST_PTR])
  end

  it "move rectangles" do
    grid = buffer_of(*0...16)
    queue.enqueue_write_buffer_rect(grid, ints(-1, -2), [4, 2], buffer_origin: [12, 2], buffer_row_pitch: 16)
    queue.enqueue_copy_buffer_rect(grid, buffer, [8, 2], src_origin: [8, 2], src_row_pitch: 16)
    column = ints(0, 0).tap { queue.enqueue_read_buffer_rect(buffer, _1, [4, 2], src_origin: [4], src_row_pitch: 8, blocking: true) }
    expect([ints_in(buffer), column.read_array_of_int(2)]).to eq([[10, -1, 14, -2], [-1, -2]])
  end

  it "refuse sizes, offsets, origins and pitches that do not fit, and go on working" do
    host = ints(0, 0)
    [[:read_buffer, host, { size: 9 }], [:write_buffer, host, { offset: 12, size: 8 }], [:read_buffer, host, { offset: -1 }],
     [:read_buffer, host, { offset: (2**64) - 1, size: 2 }], [:read_buffer_rect, host, [4, 3], {}],
     [:read_buffer_rect, host, [4, 2], { host_row_pitch: 5 }], [:write_buffer_rect, host, [4, 1], { host_origin: [0, 2] }],
     [:read_buffer_rect, host, [4, 2], { buffer_row_pitch: 2**63, buffer_origin: [0, 1] }],
     [:fill_buffer, "ab", { pattern_size: 4 }], [:fill_buffer, "abc"], [:fill_buffer, "a", { size: 17 }],
     [:copy_buffer, buffer_of(1), { size: 8 }], [:map_buffer, 1, { size: 17 }]].each do |command, *args|
      expect { queue.send("enqueue_#{command}", buffer, *args) }.to raise_cl(:INVALID_VALUE), "#{command} #{args}"
    end
    expect { context.create_buffer(9, flags: OpenCL::Mem::COPY_HOST_PTR, host_ptr: host) }.to raise_cl(:INVALID_VALUE, /host memory/)
    expect { context.create_buffer(-1) }.to raise_cl(:INVALID_BUFFER_SIZE, /create_buffer.*negative/)
    expect { context.create_buffer(2**64) }.to raise_error(RangeError)
    expect(ints_in(buffer)).to eq([1, 2, 3, 4])
  end

  it "have sub-buffers that keep their parent" do
    step = device.mem_base_addr_align / 8
    part = apart { buffer_of(*0...step).create_sub_buffer(OpenCL::BUFFER_CREATE_TYPE_REGION, OpenCL::BufferRegion.new(step, 8)) }
    collect
    expect([part.offset, ints_in(part)]).to eq([step, [step / 4, (step / 4) + 1]])
    expect(part.associated_memobject).to be_an_instance_of(OpenCL::Buffer).and have_attributes(size: 4 * step)
  end

  describe "mappings" do
    def map = queue.enqueue_map_buffer(buffer, [OpenCL::MAP_READ, OpenCL::MAP_WRITE], blocking: true).last

    it "keep their bytes when seen in another byte order" do
      pointer = map.tap { _1.write_bytes("\0\0\0\1") }
      expect(pointer.order(:big).read_uint32).to eq(1)
    end

    it "are sized pointers that write through" do
      pointer = map
      expect(pointer).to be_an_instance_of(FFI::Pointer).and have_attributes(size: 16)
      NArray.to_na(pointer, NArray::INT).mul!(10)
      queue.enqueue_unmap_mem_object(buffer, pointer)
      expect(ints_in(buffer)).to eq([10, 20, 30, 40])
      expect { queue.enqueue_unmap_mem_object(buffer, pointer) }.to raise_cl(:INVALID_VALUE, /not a current mapping/)
    end

    it "are revoked, with their slices and casts, when the buffer is released after the unmap" do
      pointers = map.then { [_1, _1 + 4, _1.slice(4, 4), FFI::Pointer.new(:int, _1)[1]] }
      queue.enqueue_unmap_mem_object(buffer, pointers.first)
      buffer.release
      pointers.each { |pointer| expect { pointer.read_int }.to raise_error(/invalid memory read/) }
    end

    it "are not overtaken by their unmap", needs: %i[gates early_unmaps] do
      _, pointer = queue.enqueue_map_buffer(buffer, OpenCL::MAP_READ, event_wait_list: gate)
      unmapped = context.create_command_queue(device).enqueue_unmap_mem_object(buffer, pointer)
      expect(unmapped.command_execution_status.to_i).to be > OpenCL::RUNNING
      open_gate
      expect(OpenCL.wait_for_events(unmapped)).to be_nil
    end
  end

  describe "destructor callbacks" do
    let(:gone) { [] }
    let(:note) { gone.method(:push).then { |push| ->(_address, data) { push.call(data) } } }

    it "run at a release" do
      OpenCL.set_mem_object_destructor_callback(buffer, { user_data: :mine }, &note)
      buffer.release
      eventually { gone == [:mine] }
      expect(gone).to eq([:mine])
    end

    it "run after a collection, for buffers that were mapped or passed by name too" do
      apart do
        Array.new(20) { buffer_of(1).set_destructor_callback(&note) }.each_slice(2) do |mapped, passed|
          queue.enqueue_map_buffer(mapped, OpenCL::MAP_READ, blocking: true)
          program.bump(queue, 1, passed, 1)
        end
        nil
      end
      eventually { collect && queue.finish && gone.size == 20 }
      expect(gone).to all(be_null)
    end
  end

  describe "pinned memory" do
    it "is a sized pointer for transfers and NArray, and outlives its context" do
      own = OpenCL.create_context(device)
      pinned = own.create_pinned_memory(16)
      own.release
      queue.enqueue_read_buffer(buffer, pinned, blocking: true)
      view = NArray.to_na(pinned, NArray::INT)
      pinned.free
      collect
      expect([pinned.size, view.to_a]).to eq([16, [1, 2, 3, 4]])
      expect { queue.enqueue_write_buffer(buffer, pinned) }.to raise_cl(:INVALID_VALUE, /freed/)
    end
  end

  describe OpenCL::BufferPool do
    let(:pool) { described_class.new(context) }

    it "reuses what was released or dropped" do
      pool.allocate(64).release
      apart { pool.dup.allocate(32) && nil }
      collect
      expect(pool.idle_bytes).to eq(96)
      expect do
        expect(pool.allocate(64)).to be_an_instance_of(OpenCL::Buffer).and have_attributes(size: 64)
      end.to change(pool, :idle_bytes).to(32)
      expect(pool.clear.idle_bytes).to eq(0)
    end

    it "keeps no more than its limit, nor what another library has seen" do
      small = described_class.new(context, limit: 100)
      [40, 41, 42, 200].map { small.allocate(_1) }.each(&:release)
      small.allocate(8).tap(&:to_ptr).release
      expect(small.idle_bytes).to eq(83)
    end

    it "waits for the commands, kernels and sub-buffers that use a buffer", needs: :gates do
      kernel = program.create_kernel(:bump)
      launched, copied, argument, parent = pooled = Array.new(4) { pool.allocate(8) }
      program.bump(queue, 1, launched, 1, event_wait_list: gate)
      queue.enqueue_copy_buffer(buffer, copied)
      kernel.set_arg(0, argument)
      part = parent.create_sub_buffer(OpenCL::BUFFER_CREATE_TYPE_REGION, OpenCL::BufferRegion.new(0, 4))
      pooled.each(&:release)
      expect { open_gate }.to change(pool, :idle_bytes).from(0).to(16)
      expect { [kernel, part].each(&:release) }.to change(pool, :idle_bytes).to(32)
    end
  end
end
