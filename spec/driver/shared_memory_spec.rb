# frozen_string_literal: true

require_relative "helper"

RSpec.describe "shared memory" do
  shared_examples "an allocation" do
    def contents(pointer) = ("\0".b * pointer.size).tap { queue.send(copy, _1, pointer, blocking: true) }.unpack("l*")

    it "is filled, copied, and passed to a kernel from any offset" do
      queue.send(fill, memory, OpenCL::Int1.new(5))
      queue.send(copy, memory, NArray.to_na([1, 2]))
      program.bump(queue, 1, memory + 12, 10)
      kernel = program.create_kernel(:bump).tap { _1.set_args(memory.slice(4, 4), 100) }
      queue.enqueue_task(kernel)
      expect(contents(memory)).to eq([1, 102, 5, 15])
      expect(memory + 4).to be_an_instance_of(memory.class).and have_attributes(size: 12)
      expect(memory.inspect).to eq("#<#{memory.class}: 0x#{memory.address.to_s(16)} (16)>")
    end

    it "refuses what does not fit" do
      [-> { queue.send(copy, memory, "a" * 32, size: 17) }, -> { queue.send(copy, ints(0), memory, size: 8) },
       -> { queue.send(fill, memory + 8, "a", size: 9) }, -> { queue.send(copy, FFI::Pointer.new(memory.address), "a" * 32, size: 17) }]
        .each { expect(&_1).to raise_cl(:INVALID_VALUE, /do not fit/) }
    end

    it "raises on any use after it is freed" do
      kernel = program.create_kernel(:bump).tap { _1.set_args(memory, 1) }
      pointers = [memory, memory + 4, FFI::Pointer.new(:int, memory)]
      pointers[1].free
      pointers.each do |pointer|
        expect { pointer.read_int }.to raise_error(/invalid memory read/)
        expect { queue.send(fill, pointer, "a") }.to raise_cl(:INVALID_VALUE, /freed/)
        expect { program.bump(queue, 1, pointer, 1) }.to raise_cl(:INVALID_VALUE, /freed/)
      end
      expect { memory.free }.to raise_cl(:INVALID_VALUE, /freed/)
      expect { queue.enqueue_task(kernel) }.to raise_cl(:INVALID_VALUE, /freed/)
    end

    it "outlives the commands that were pending at its free", needs: :gates do
      queue.send(fill, memory, OpenCL::Int1.new(1), event_wait_list: gate)
      program.bump(queue, 4, memory, 1)
      queue.send(copy, result = ints(0), memory)
      memory.free
      open_gate
      expect(result.read_int).to eq(2)
    end

    it "belongs to its context" do
      other = OpenCL.create_context(device).create_program_with_source(Driver::SOURCE).build
      expect { other.create_kernel(:bump).set_arg(0, memory) }.to raise_cl(:INVALID_CONTEXT)
    end
  end

  describe "SVM", needs: :svm do
    let(:memory) { context.svm_alloc(16) }
    let(:copy) { :enqueue_svm_memcpy }
    let(:fill) { :enqueue_svm_mem_fill }

    include_examples "an allocation"

    it "is mapped, and an NArray over it outlives the free" do
      expect(queue.enqueue_svm_map(memory, OpenCL::MAP_WRITE, blocking: true).command_type.name).to eq("SVM_MAP")
      view = NArray.to_na(memory, NArray::INT).indgen!
      queue.enqueue_svm_unmap(memory)
      queue.enqueue_svm_free(memory)
      queue.finish
      expect(view.to_a).to eq([0, 1, 2, 3])
      expect { memory.read_int }.to raise_error(/invalid memory read/)
    end

    it "is freed by a block in the queue's order" do
      seen = nil
      OpenCL.enqueue_svm_free(queue, [memory], { user_data: :mine }) do |own, count, pointers, data|
        seen = [own, count, data, context.svm_free(pointers.read_pointer)]
      end
      queue.finish
      expect(seen).to eq([queue, 1, :mine, nil])
      expect { memory.free }.to raise_cl(:INVALID_VALUE, /freed/)
    end

    it "frees nothing but the start of an allocation" do
      [memory + 4, ints(1), NArray.int(1)].each { |wrong| expect { context.svm_free(wrong) }.to raise_cl(:INVALID_VALUE) }
    end
  end

  describe "USM", needs: "cl_intel_unified_shared_memory" do
    let(:memory) { context.shared_mem_alloc_intel(device, 16) }
    let(:copy) { :enqueue_memcpy_intel }
    let(:fill) { :enqueue_mem_fill_intel }

    include_examples "an allocation"

    it "describes itself" do
      own = context.device_mem_alloc_intel(device, 32)
      expect(own + 8).to have_attributes(alloc_base_ptr_intel: own, alloc_size_intel: 32, alloc_device_intel: device,
                                         alloc_type_intel: OpenCL::Mem::TYPE_DEVICE_INTEL, alloc_flags_intel: 0)
      expect(context.host_mem_alloc_intel(8).alloc_type_intel.name).to eq("HOST_INTEL")
      expect(device.device_shared_mem_capabilities_intel.names).to include("UNIFIED_SHARED_MEMORY_ACCESS_INTEL")
    end
  end
end
