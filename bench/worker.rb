# frozen_string_literal: true

# The workloads in Ruby, for this gem and for 1.3.13; see worker.c for the protocol.
require "opencl_ruby_ffi"

# Each workload gives the nanoseconds that one of `count` operations takes.
class Worker
  SMALL = 4096
  LARGE = 64 << 20

  launch = "@queue.enqueue_ndrange_kernel(@kernel, [64])"
  finish = "; @queue.finish if i % 200 == 0"
  # Each is compiled into a `while` loop, so that no block call is timed.
  LOOPS = {
    query: "@x.reference_count",
    set_buffer: "@kernel.set_arg(1, @x)",
    set_scalar: "@kernel.set_arg(0, OpenCL::Float1.new(2.0))",
    launch: launch + finish,
    call_wrapped: "@program.axpy(@queue, [64], OpenCL::Float1.new(2.0), @x, @y)#{finish}",
    call_plain: "@program.axpy(@queue, 64, 2.0, @x, @y)#{finish}",
    round_trip: "@queue.enqueue_write_buffer(@x, @small_host); #{launch}; " \
                "@queue.enqueue_read_buffer(@y, @small_host, blocking: true)",
    write_large: "@queue.enqueue_write_buffer(@large, @large_host, blocking: true)",
    write_pinned: "@queue.enqueue_write_buffer(@large, @pinned, blocking: true)"
  }.freeze
  ORIGINAL = %w[query set_buffer set_scalar launch call_wrapped round_trip write_large].freeze
  # Once more than a thousand user events are unset, that driver takes tens of milliseconds to make another.
  NOT_ON_NVIDIA = %w[busy_queues failed_events].freeze

  LOOPS.each do |name, body|
    class_eval <<~RUBY, __FILE__, __LINE__ + 1 # rubocop:disable Style/DocumentDynamicEvalDefinition
      def #{name}(count)
        i = 0
        timed(count) do
          while (i += 1) <= count
            #{body}
          end
        end
      end
    RUBY
  end

  def initialize(source)
    @device = OpenCL.platforms.first.devices.first
    @context = OpenCL.create_context(@device)
    @queue = @context.create_command_queue(@device)
    @program = @context.create_program_with_source(source).build
    allocate
    @kernel = @program.create_kernel("axpy").tap { _1.set_args(OpenCL::Float1.new(2.0), @x, @y) }
  end

  def run(name, count)
    return if NOT_ON_NVIDIA.include?(name) && @device.vendor.start_with?("NVIDIA")

    public_send(name, count) if !original? || ORIGINAL.include?(name)
  end

  # Every queue gets a command that a user event holds back. Then each is let go, and finished.
  def busy_queues(count)
    queues = Array.new(count) { @context.create_command_queue(@device) }
    time = timed(count) do
      gates = queues.map { |queue| @context.create_user_event.tap { queue.enqueue_marker(_1) } }
      queues.zip(gates) { |queue, gate| gate.set_status(OpenCL::COMPLETE) && queue.finish }
    end
    queues.each(&:release)
    time
  end

  # Every String gets a buffer. Then each buffer is filled and waited for, and at last released.
  def host_strings(count)
    timed(count) do
      buffers = Array.new(count) { @context.create_buffer(64, flags: OpenCL::Mem::USE_HOST_PTR, host_ptr: "\0" * 64) }
      buffers.each { @queue.enqueue_fill_buffer(_1, "1234") && @queue.finish }
      buffers.each(&:release)
    end
  end

  # Every user event gets a callback. Then each is failed, and its callback awaited.
  def failed_events(count)
    called = Queue.new
    timed(count) do
      gates = Array.new(count) { @context.create_user_event.set_callback(OpenCL::COMPLETE) { called << true } }
      gates.each { _1.set_status(-1) && called.pop }
    end
  end

  private

  def original? = !@context.respond_to?(:create_pinned_memory)

  def timed(count)
    start = Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond)
    yield
    (Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond) - start).fdiv(count)
  end

  # In pieces, as a String of the whole size would leave its pages to a buffer that is being timed.
  def touched(memory)
    piece = "\1" * SMALL
    0.step(LARGE - 1, SMALL) { memory.put_bytes(_1, piece) }
    memory
  end

  def allocate
    @x, @y, @large = [SMALL, SMALL, LARGE].map { @context.create_buffer(_1) }
    @small_host = FFI::MemoryPointer.new(SMALL)
    @large_host = touched(FFI::MemoryPointer.new(LARGE))
    @pinned = touched(@context.create_pinned_memory(LARGE)) unless original?
    [@x, @y].each { @queue.enqueue_write_buffer(_1, @small_host, blocking: true) }
  end
end

$stdout.sync = true
worker = Worker.new(ARGV.first)
$stdin.each_line { |line| puts line.split.then { |name, count| worker.run(name, Integer(count)) } || "-" }
