# frozen_string_literal: true

require_relative "helper"

RSpec.describe "what the driver holds" do
  def live
    collect
    queue.finish
    Recorder.live
  end

  def pending
    Recorder.script(OpenCL::EVENT_COMMAND_EXECUTION_STATUS, [OpenCL::RUNNING].pack("l"))
    yield
  ensure
    Recorder.script(OpenCL::EVENT_COMMAND_EXECUTION_STATUS, [OpenCL::COMPLETE].pack("l"))
  end

  {
    "a context" => -> { OpenCL.create_context(device) { nil } },
    "a context by type" => -> { platform.create_context_from_type(4) },
    "sub-devices" => -> { device.partition_equally },
    "a queue" => -> { context.create_command_queue(device) },
    "a buffer" => -> { context.create_buffer(8) },
    "a sub-buffer" => -> { buffer.create_sub_buffer(0x1220, OpenCL::BufferRegion.new(0, 8)) },
    "a buffer over host memory" => -> { context.create_buffer(8, flags: OpenCL::Mem::USE_HOST_PTR, host_ptr: host) },
    "an image" => -> { context.create_image_2d(format, 2, 2) },
    "a pipe" => -> { context.create_pipe(2, 2) },
    "a GL texture" => -> { context.create_from_gl_texture(1, 2) },
    "a sampler" => -> { context.create_sampler },
    "an accelerator" => -> { context.create_accelerator_intel(0, "abcd") },
    "a program" => -> { context.create_program_with_source("x").build },
    "a program from a binary" => -> { context.create_program_with_binary(device, "x") },
    "a program from IL" => -> { context.create_program_with_il("x") },
    "a linked program" => -> { context.link_program(program) },
    "kernels" => -> { program.kernels },
    "a clone" => -> { kernel.clone },
    "a user event" => -> { context.create_user_event },
    "a transfer" => -> { queue.enqueue_read_buffer(buffer, host, blocking: true) },
    "a launch by name" => -> { context.create_program_with_source("x").k(queue, 1, buffer) },
    "pinned memory" => -> { context.create_pinned_memory(8) },
    "SVM" => -> { context.svm_alloc(8).free },
    "USM" => -> { context.then { _1.mem_free_intel(_1.host_mem_alloc_intel(8)) } },
    "a pooled buffer" => -> { OpenCL::BufferPool.new(context).allocate(8).release },
    "a command buffer" => -> { queue.record { kernel.enqueue_with_args(_1, 1, buffer) }.replay },
    "a copy of a handle" => -> { OpenCL::Buffer.new(FFI::Pointer.new(buffer.to_ptr.address)).dup.context }
  }.each do |what, make|
    it "leaks nothing when any one call fails while making #{what}" do
      [queue, buffer, kernel, host] # rubocop:disable Lint/Void -- in use until here
      attempt = lambda do
        instance_exec(&make) && nil
      rescue OpenCL::Error
        nil
      end
      apart(&attempt)
      before = live
      (0..).each do |passes|
        apart { Recorder.fail("*", OpenCL::INVALID_VALUE, passes, 1).then { attempt.call } }
        unreached = Recorder.failures_left.positive?
        Recorder.reset
        # A block is dropped by another thread, a moment after its object.
        expect(100.times.any? { live <= before || !sleep(0.01) }).to be(true), "leaked when call #{passes} failed"
        break expect(passes).to be_positive if unreached
      end
    end
  end

  it "collects, empties the pools and tries once more when memory runs out" do
    pool = OpenCL::BufferPool.new(context).tap { _1.allocate(8).release }
    Recorder.fail("clCreateBufferWithProperties", OpenCL::MEM_OBJECT_ALLOCATION_FAILURE, 0, 1)
    expect { context.create_buffer(16) }.to change(pool, :idle_bytes).from(8).to(0)
    Recorder.fail("clEnqueueFillBuffer", OpenCL::OUT_OF_RESOURCES, 0, 2)
    expect { queue.enqueue_fill_buffer(buffer, "a") }.to raise_cl(:OUT_OF_RESOURCES, /clEnqueueFillBuffer/)
  end

  it "frees SVM only once the queues have moved on" do
    [svm, queue] # rubocop:disable Lint/Void -- in use until here
    pending { expect(Recorder.calls { queue.enqueue_marker && svm.free }).not_to include(/SVMFree/) }
    queue.finish
    expect(Recorder.take_log).to include("clSVMFree(context, ptr)")
  end

  it "releases a busy queue only once it is idle", :ffi do
    other = context.create_command_queue(device)
    address = other.to_ptr.address
    count = -> { host.tap { OpenCL.clGetCommandQueueInfo(FFI::Pointer.new(address), 0x1092, 4, _1, nil) }.read_uint32 }
    pending do
      [other.enqueue_marker, other].each(&:release)
      expect(count.call).to eq(1)
    end
    Recorder.take_log
    queue.finish
    expect(Recorder.take_log).to include("clReleaseCommandQueue(queue)")
  end

  it "creates one kernel for any number of calls by name, and a new one after a build" do
    launches = -> { Recorder.calls { 3.times { program.k(queue, 1, buffer) } }.grep(/clCreateKernel/).size }
    expect([launches.call, launches.call, program.build && launches.call]).to eq([1, 0, 1])
  end

  it "says to use a scalar class when the driver withholds the signature" do
    expect { program.k(queue, 1, 2.0) }.to raise_error(TypeError, /argument 0 of kernel k: .*withholds.*OpenCL::Int1/)
    expect { program.k(queue, 1, OpenCL::Long1.new(5)) }.to raise_cl(:INVALID_ARG_VALUE, /cannot be passed as a pointer/)
  end

  it "seals a discrete device's own memory against the host" do
    memory = context.device_mem_alloc_intel(device, 8)
    expect { (memory + 4).read_int32 }.to raise_error(/invalid memory read/)
    expect(Recorder.calls { queue.enqueue_memcpy_intel(memory, "a" * 8) }.last).to start_with("clEnqueueMemcpyINTEL")
  end

  it "passes a context's reports to its block for as long as it lives" do
    reports = Queue.new
    own = OpenCL.create_context(device, user_data: ints(7)) do |text, data, size, mine|
      reports << [text, data.read_bytes(size), mine.read_int]
    end
    collect
    2.times { Recorder.report("trouble", "ab", 2) }
    expect(Array.new(2) { reports.pop }).to all(eq(["trouble", "ab", 7]))
    own.release
  end

  it "tells blocks when a context or a program is destroyed" do
    gone = []
    addresses = [program, context].map { _1.to_ptr.address }
    OpenCL.set_program_release_callback(program) { |dead| gone << [dead.class, dead.to_ptr.address, dead.released?] }
    OpenCL.set_context_destructor_callback(context) { |dead| gone << [dead.class, dead.to_ptr.address, dead.released?] }
    [program, context].each(&:release)
    expect(gone).to eq([OpenCL::Program, OpenCL::Context].zip(addresses, [true, true]))
  end

  it "turns a Rust panic into an exception", :panics do
    native = OpenCL.const_get(:Native)
    expect { expect { native.create_image(context, [], []) }.to raise_error(RuntimeError, /a bug in opencl_ruby_ffi/) }
      .to output(/panicked/).to_stderr_from_any_process
  end
end
