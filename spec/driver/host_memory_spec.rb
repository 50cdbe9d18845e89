# frozen_string_literal: true

require_relative "helper"

Warning[:experimental] = false

RSpec.describe "host memory" do
  let(:buffer) { buffer_of(1, 2, 3, 4) }
  let(:first_two) { [1, 2].pack("l*") }

  def read(target, **options) = target.tap { queue.enqueue_read_buffer(buffer, target, blocking: true, **options) }

  def auto_pointer(memory, releaser) = FFI::AutoPointer.new(FFI::Pointer.new(memory.address).slice(0, 8), releaser)

  def optional(feature)
    require feature
  rescue LoadError
    skip "#{feature} is not installed"
  end

  # Eight bytes of each kind, and how to see them.
  {
    "a String" => [-> { "\0".b * 8 }, :itself.to_proc],
    "an NArray" => [-> { NArray.int(2) }, :to_s.to_proc],
    "an NArray's pointer" => [-> { NArray.int(2).to_ptr }, -> { _1.read_bytes(8) }],
    "an ANArray" => [-> { ANArray.sint(4096, 4) }, :to_s.to_proc],
    "a slice of a MemoryPointer" => [-> { FFI::MemoryPointer.new(64).slice(8, 8) }, -> { _1.read_bytes(8) }],
    "an FFI buffer" => [-> { FFI::Buffer.new(8).clear }, -> { _1.read_bytes(8) }],
    "a vector" => [-> { OpenCL::Int2.new }, -> { _1.to_a.pack("l*") }],
    "a scalar" => [-> { OpenCL::Long1.new(0) }, -> { [_1.s0].pack("q") }],
    "an object with to_ptr" => [-> { Struct.new(:to_ptr).new(ints(0, 0)) }, -> { _1.to_ptr.read_bytes(8) }],
    "an IO::Buffer" => [-> { IO::Buffer.new(8) }, :get_string.to_proc],
    "a slice of an IO::Buffer" => [-> { IO::Buffer.new(64).slice(8, 8) }, :get_string.to_proc],
    "a Numo::NArray" => [-> { optional("numo/narray").then { Numo::Int32.zeros(2) } }, :to_binary.to_proc],
    "a row of a Numo::NArray" => [-> { optional("numo/narray").then { Numo::Int32.zeros(3, 2)[1, true] } }, :to_binary.to_proc]
  }.each do |kind, (make, bytes)|
    describe kind do
      let(:host) { instance_exec(&make) }

      it "moves what fits, both ways, and refuses more" do
        expect(bytes.call(read(host))).to eq(first_two)
        queue.enqueue_write_buffer(buffer, host, offset: 4)
        expect(ints_in(buffer)).to eq([1, 1, 2, 4])
        expect { read(host, size: 9) }.to raise_cl(:INVALID_VALUE, /9 bytes .* 8 bytes of the host memory/)
      end

      it "lasts, in place, through collection and compaction while a command is pending", needs: :gates do
        queue.enqueue_read_buffer(buffer, host, event_wait_list: gate)
        apart { queue.enqueue_write_buffer(buffer, instance_exec(&make), offset: 8) && nil }
        collect
        GC.compact
        litter = Array.new(500) { "\xFF" * 8 }
        open_gate
        expect([bytes.call(host), ints_in(buffer), litter.uniq.size]).to eq([first_two, [1, 2, 0, 0], 1])
      end
    end
  end

  describe "a String" do
    it "is unshared before it is written, and its encoding is checked afresh" do
      original = "a" * 5000
      copy = original.dup.tap(&:valid_encoding?)
      queue.enqueue_read_buffer(buffer_of(-1), copy, blocking: true)
      expect([original.squeeze, copy.valid_encoding?]).to eq(["a", false])
    end

    it "cannot change while it is a pending target, and can afterwards", needs: :gates do
      target = "a" * 16
      event = queue.enqueue_read_buffer(buffer, target, event_wait_list: gate)
      queue.enqueue_write_buffer(copy = buffer_of(0, 0), target, size: 8)
      expect { target << "more" }.to raise_error(/locked/)
      gate.set_status(OpenCL::COMPLETE)
      expect(ints_in(copy)).to eq([1, 2])
      expect([event.command_execution_status, target.clear]).to eq([OpenCL::COMPLETE, ""])
    end

    it "may change while it is a pending source", needs: :gates do
      source = [7].pack("l") * 2000
      queue.enqueue_write_buffer(buffer, source, size: 16, event_wait_list: gate)
      source.replace("gone")
      open_gate
      expect(ints_in(buffer)).to eq([7] * 4)
    end

    it "backs a USE_HOST_PTR buffer if it is unfrozen, or the buffer is read-only" do
      use = OpenCL::Mem::USE_HOST_PTR
      expect { context.create_buffer(4, flags: use, host_ptr: "abcd") }.to raise_error(FrozenError)
      expect(bytes_in(context.create_buffer(4, flags: use | OpenCL::Mem::READ_ONLY, host_ptr: "abcd"))).to eq("abcd")
    end
  end

  describe "a String under a USE_HOST_PTR buffer" do
    let(:text) { [1].pack("l") * 256 }
    let(:over) { context.create_buffer(1024, flags: OpenCL::Mem::USE_HOST_PTR, host_ptr: text) }

    # Only a map makes every driver bring the host's memory up to date.
    def seen
      _, mapped = queue.enqueue_map_buffer(over, OpenCL::MapFlags::READ, blocking: true)
      text.unpack("l*").uniq.tap { queue.enqueue_unmap_mem_object(over, mapped) }
    end

    it "follows the device, while its copies and slices stay as they were" do
      over
      copies = (1..3).map do |round|
        [text.dup, text[4..], text.b, String.new(text), text.dup.freeze, text.match(/./m).string].tap do
          program.bump(queue, 256, over, 1)
          expect(seen).to eq([round + 1])
        end
      end
      expect(copies.map { |round| round.flat_map { _1.unpack("l*") }.uniq }).to eq([[1], [2], [3]])
    end

    it "follows a sub-buffer, a mapping and a transfer, and forgets what it knew of its characters" do
      part = over.create_sub_buffer(OpenCL::BUFFER_CREATE_TYPE_REGION, OpenCL::BufferRegion.new(0, 1024))
      expect(text).to be_ascii_only
      program.bump(queue, 256, part, 200)
      expect([seen, text.ascii_only?]).to eq([[201], false])
      _, mapped = queue.enqueue_map_buffer(over, OpenCL::MapFlags::WRITE, blocking: true)
      mapped.write_array_of_int32([7] * 256)
      queue.enqueue_unmap_mem_object(over, mapped)
      expect(seen).to eq([7])
      queue.enqueue_read_buffer(buffer_of(9), text, blocking: true)
      expect(text.unpack("l2")).to eq([9, 7])
    end

    it "follows a raw launch, and a write through host_ptr", :ffi do
      kernel = program.create_kernel("bump").tap { _1.set_args(over, 1) }
      OpenCL.clEnqueueNDRangeKernel(queue, kernel, 1, nil, FFI::MemoryPointer.new(:size_t).write_ulong(256), nil, 0, nil, nil)
      queue.finish
      expect(text.unpack1("l")).to eq(over.host_ptr.read_int32)
      other = "\0".b * 4
      context.create_buffer(4, flags: OpenCL::Mem::USE_HOST_PTR, host_ptr: other).host_ptr.write_int32(42)
      expect([seen, other.unpack1("l")]).to eq([[2], 42])
    end

    it "is up to date after a raw wait", :ffi do
      program.bump(queue, 256, over, 1)
      queue.enqueue_map_buffer(over, OpenCL::MapFlags::READ)
      OpenCL.clFinish(queue)
      expect(text.unpack1("l")).to eq(2)
    end

    it "is not locked, and may be resized or frozen" do
      over
      expect([{ text => 1 }.size, [text].group_by(&:itself).size]).to eq([1, 1])
      text << "more"
      program.bump(queue, 256, over, 1)
      expect([seen.first, text.bytesize]).to eq([2, 1028])
      text.clear << [5].pack("l")
      program.bump(queue, 256, over, 0)
      expect(seen.size).to eq(1)
      expect { text.freeze && program.bump(queue, 256, over, 1) && seen }.not_to(change { text.unpack("l*") })
    end

    it "passes its changes to the next command", needs: :host_memory do
      results = [10, 20].map do |value|
        over && text.setbyte(0, value)
        program.bump(queue, 1, over, 1)
        queue.finish && text.getbyte(0)
      end
      expect(results).to eq([11, 21])
    end

    it "keeps what both it and a pending command change", needs: %i[gates host_memory] do
      program.bump(queue, 1, over, 1, event_wait_list: gate)
      text.setbyte(4, 9)
      open_gate
      expect(text.unpack("l3")).to eq([2, 9, 1])
    end

    it "can be read by unpack while waits change it" do
      text.replace([7].pack("l") * (1 << 20))
      apart { over && text.dup && nil }
      values = []
      text.unpack("l8") { |value| (values << value) && program.bump(queue, 8, over, 1) && seen && GC.start }
      expect(values).to all(be_between(7, 14))
    end
  end

  it "refuses targets that are frozen, hold Ruby objects, or are handles" do
    ["abcd", NArray.int(2).freeze].each { |target| expect { read(target) }.to raise_error(FrozenError) }
    [NArray.object(2), NArray.object(2).to_ptr, [0, 0], 4096, buffer, buffer.to_ptr, queue].each do |target|
      expect { read(target) }.to raise_error(TypeError)
    end
    [nil, FFI::Pointer::NULL, NArray.int(0)].each { |target| expect { read(target) }.to raise_cl(:INVALID_VALUE) }
  end

  it "refuses a MemoryPointer that was freed" do
    freed = ints(0, 0)
    part = freed + 4
    freed.free
    [freed, part, OpenCL::Int2.new(freed)].each { |target| expect { read(target) }.to raise_cl(:INVALID_VALUE, /freed/) }
  end

  it "puts off the free of a MemoryPointer that a command needs", needs: :gates do
    FFI::MemoryPointer.new(:int32, 1 << 20) do |block_local|
      queue.enqueue_write_buffer(buffer, block_local.write_array_of_int([5, 6, 7, 8]), size: 16, event_wait_list: gate)
    end
    open_gate
    expect(ints_in(buffer)).to eq([5, 6, 7, 8])
  end

  it "locks an IO::Buffer, and the one under a slice, until the command is done", needs: :gates do
    whole = IO::Buffer.new(64)
    queue.enqueue_read_buffer(buffer, whole.slice(0, 8), event_wait_list: gate)
    expect { whole.resize(1 << 20) }.to raise_error(IO::Buffer::LockedError)
    open_gate
    expect(whole.resize(8).get_string).to eq(first_two)
  end

  it "unlocks what a refused call was given" do
    text, io = "\0".b * 8192, IO::Buffer.new(8) # rubocop:disable Style/ParallelAssignment
    [text, io].each { |target| expect { read(target, size: 9000) }.to raise_cl(:INVALID_VALUE) }
    expect { context.create_buffer(0, flags: OpenCL::Mem::COPY_HOST_PTR, host_ptr: text) }.to raise_error(OpenCL::Error)
    expect([text.clear, io.resize(16).size]).to eq(["", 16])
  end

  it "unlocks the target of an interrupted read when its command ends, with no further call", needs: :gates do
    target = "\0".b * 16
    expect { Timeout.timeout(0.05) { read(target, event_wait_list: gate) } }.to raise_error(Timeout::Error)
    gate.set_status(OpenCL::COMPLETE)
    eventually { target << "!" rescue false } # rubocop:disable Style/RescueModifier
    expect(target.unpack("l4a")).to eq([1, 2, 3, 4, "!"])
  end

  it "unlocks a target that the awaited command only waited for, among many busy queues", needs: :gates do
    busy = Array.new(80) { context.create_command_queue(device).enqueue_marker(gate) }
    target = "\0".b * 16
    context.create_command_queue(device).enqueue_marker(queue.enqueue_read_buffer(buffer, target)).wait
    expect((target << "!").bytesize).to eq(17)
    OpenCL.wait_for_events(gate.set_status(OpenCL::COMPLETE) && busy)
  end

  it "unlocks a target behind many pending commands of an out-of-order queue", needs: %i[gates out_of_order overtaking] do
    loose = context.create_command_queue(device, properties: OpenCL::QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
    other = buffer_of(0)
    300.times { loose.enqueue_fill_buffer(other, "a", event_wait_list: gate) }
    target = "\0".b * 16
    loose.enqueue_read_buffer(buffer, target).wait
    expect((target << "!").bytesize).to eq(17)
    gate.set_status(OpenCL::COMPLETE) && loose.finish
  end

  it "postpones the free of an AutoPointer that a command needs, and then refuses it", needs: :gates do
    memory = ints(0, 0)
    freed = []
    auto = auto_pointer(memory, ->(pointer) { freed << pointer.read_int })
    queue.enqueue_read_buffer(buffer, auto.slice(0, 8), event_wait_list: gate)
    expect { auto.free }.not_to change(freed, :size)
    open_gate
    expect(freed).to eq([1])
    expect { read(auto) }.to raise_cl(:INVALID_VALUE, /freed/)
  end

  it "is unlocked after a wait, while another thread is still in an AutoPointer's releaser", needs: :gates do
    memory = ints(0, 0)
    entered, resume = Array.new(2) { Queue.new }
    auto = auto_pointer(memory, ->(_) { (entered << true) && resume.pop })
    text = +"12345678"
    [auto, text].each { queue.enqueue_read_buffer(buffer, _1, event_wait_list: gate) }
    auto.free
    other = Thread.new { open_gate }
    entered.pop
    queue.finish
    expect((text << "!").unpack("l2a")).to eq([1, 2, "!"])
  ensure
    resume << true
    other&.join
  end

  { "a kill" => -> { Thread.current.kill }, "an interrupt" => -> { Thread.current.raise(Interrupt) } }.each do |name, act|
    it "ends a wait on #{name} that lands in an AutoPointer's releaser", needs: %i[gates out_of_order overtaking] do
      memory = ints(0, 0)
      loose = context.create_command_queue(device, properties: OpenCL::QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
      auto = auto_pointer(memory, ->(_) { act.call })
      start = context.create_user_event
      loose.enqueue_read_buffer(buffer, ints(0, 0), event_wait_list: gate)
      loose.enqueue_read_buffer(buffer, auto, event_wait_list: start)
      auto.free
      waiter = Thread.new do
        start.set_status(OpenCL::COMPLETE) && loose.finish
      rescue Interrupt
        nil
      end
      expect(waiter.join(10)).to be waiter
    ensure
      open_gate
      loose&.finish
    end
  end

  it "refuses to write through a slice of a read-only IO::Buffer" do
    File.open(__FILE__) do |file|
      expect { read(IO::Buffer.map(file, 64, 0, IO::Buffer::READONLY).slice(0, 8)) }.to raise_error(FrozenError)
    end
  end

  describe "Numo" do
    before { optional("numo/narray") }

    it "is contiguous whatever its axes of length 1" do
      grid = Numo::Int32.new(3, 4).seq
      { grid.expand_dims(0) => [*0..11], grid[1..1, true].transpose => [4, 5, 6, 7], grid[[2], 1..2] => [9, 10],
        grid[[1], [2]] => [6] }.each { |view, values| expect(ints_in(context.create_buffer(view))).to eq(values) }
    end

    it "keeps the bytes that it had borrowed, and its own when it is refilled", needs: :gates do
      borrowing = Marshal.load(Marshal.dump(Numo::Int32.new(1 << 20).fill(7)))
      refilled = Numo::Int32.zeros(1 << 20)
      queue.enqueue_write_buffer(buffer, borrowing, size: 16, event_wait_list: gate)
      queue.enqueue_read_buffer(buffer, refilled)
      borrowing[0] = 7
      refilled.store_binary(("\1" * refilled.byte_size).freeze)
      collect
      open_gate
      expect(refilled[3..4].to_a).to eq([7, 0x01010101])
    end

    it "is refused, with the reason, unless it is one run of numbers" do
      grid = Numo::Int32.zeros(4, 4)
      [grid[true, 1], grid.transpose, grid[0, true].reverse, grid[[0, 2], true], grid.flatten[(0..) % 2]].each do |view|
        expect { read(view) }.to raise_error(ArgumentError, /not contiguous/)
      end
      expect { read(Numo::RObject.zeros(2)) }.to raise_error(TypeError, /Ruby objects/)
      expect { read(Numo::Bit.zeros(64)) }.to raise_error(ArgumentError, /Bit/)
      expect { read(grid.freeze) }.to raise_error(/frozen/)
    end

    it "cannot be freed under a command", needs: :gates do
      array = Numo::Int32.new(2, 2)
      queue.enqueue_read_buffer(buffer, array.allocate[1, true], event_wait_list: gate)
      expect { array.free }.to raise_error(/using it/)
      open_gate
      expect([array[1, true].to_a, array.free]).to match([[1, 2], be(array)])
    end
  end

  describe "a MemoryView exporter" do
    before { require_relative "../support/exporter" }

    it "is read and written in place, and its view is given back" do
      exporter = Exporter.new(4, false)
      queue.enqueue_write_buffer(buffer, read(exporter), offset: 8, blocking: true)
      expect([ints_in(buffer), exporter.views]).to eq([[1, 2, 1, 2], 0])
    end

    it "is refused if it is strided, or is a read-only target" do
      expect { read(Exporter.new(8, false)) }.to raise_error(ArgumentError, /not contiguous/)
      expect { read(Exporter.new(4, true)) }.to raise_error(FrozenError)
    end
  end

  describe "narray_ffi" do
    it "makes arrays over a pointer with no copy, and keeps the memory" do
      memory = ints(1, 2, 3, 4, 5, 6)
      view = NArray.to_narray(memory, NArray::INT, 3, 2)
      view[0, 1] = 40
      expect([memory.get_int32(12), view.to_ptr.address, view.to_ptr.size]).to eq([40, memory.address, 24])
      memory.free
      collect
      expect(view.to_a).to eq([[1, 2, 3], [40, 5, 6]])
    end

    it "refuses a shape or type that does not match" do
      [[NArray::INT, 3], [NArray::COMPLEX], [NArray::INT, -1, -2], [NArray::OBJECT], []].each do |args|
        expect { NArray.to_na(ints(1, 2), *args) }.to raise_error(ArgumentError)
      end
    end

    it "still converts Strings and Arrays" do
      expect([NArray.to_na(first_two, NArray::INT), NArray.to_na([1, 2])].map(&:to_a)).to all(eq([1, 2]))
    end

    it "aligns arrays of each type" do
      arrays = %i[byte sint int sfloat float scomplex complex].map { ANArray.public_send(_1, 256, 3, 2) }
      expect(arrays.map { [_1.typecode, _1.shape, _1.to_ptr.address % 256] }).to eq((1..7).map { [_1, [3, 2], 0] })
      expect { ANArray.int(3, 4) }.to raise_error(/Invalid alignment/)
      expect { ANArray.object(8, 4) }.to raise_error(/Wrong type code/)
    end
  end
end
