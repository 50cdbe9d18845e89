# frozen_string_literal: true

# The workloads in Ruby, for this gem and for 1.3.13; see worker.c for the protocol.
require "opencl_ruby_ffi"

# Each workload is compiled into a `while` loop, so that no block call is timed.
class Worker
  SMALL = 4096
  FILL = 16 << 20
  LARGE = 64 << 20
  RECORDED = 20

  launch = "@queue.enqueue_ndrange_kernel(@kernel, [64])"
  finish = "; @queue.finish if i % 200 == 0"
  fill = "@queue.enqueue_fill_buffer(buffer, @zero); @queue.finish"
  LOOPS = {
    reference_count: "@x.reference_count",
    set_buffer: "@kernel.set_arg(1, @x)",
    set_scalar: "@kernel.set_arg(0, OpenCL::Float1.new(2.0))",
    launch: launch + finish,
    unfinished: launch,
    call_wrapped: "@program.axpy(@queue, [64], OpenCL::Float1.new(2.0), @x, @y)#{finish}",
    call_plain: "@program.axpy(@queue, 64, 2.0, @x, @y)#{finish}",
    launch_finish: "#{launch}; @queue.finish",
    wide_finish: "@queue.enqueue_ndrange_kernel(@wide, [1_048_576]); @queue.finish",
    round_trip: "@queue.enqueue_write_buffer(@x, @small_host); #{launch}; " \
                "@queue.enqueue_read_buffer(@y, @small_host, blocking: true)",
    write_large: "@queue.enqueue_write_buffer(@large, @large_host, blocking: true)",
    read_large: "@queue.enqueue_read_buffer(@large, @large_host, blocking: true)",
    write_pinned: "@queue.enqueue_write_buffer(@large, @pinned, blocking: true)",
    read_pinned: "@queue.enqueue_read_buffer(@large, @pinned, blocking: true)",
    fill_reused: "buffer = @filled; #{fill}",
    fill_fresh: "buffer = @context.create_buffer(FILL); #{fill}; buffer.release",
    fill_pooled: "buffer = @pool.allocate(FILL); #{fill}; buffer.release",
    replayed: "@commands.replay if i % RECORDED == 0#{finish}"
  }.freeze
  ORIGINAL = %w[reference_count set_buffer set_scalar launch call_wrapped launch_finish wide_finish round_trip
                write_large read_large].freeze

  LOOPS.each do |name, body|
    class_eval <<~RUBY, __FILE__, __LINE__ + 1 # rubocop:disable Style/DocumentDynamicEvalDefinition
      def #{name}(count)
        i = 0
        start = now
        while (i += 1) <= count
          #{body}
        end
        (now - start).fdiv(count)
      end
    RUBY
  end

  def initialize(source)
    device = OpenCL.platforms.first.devices.first
    @context = OpenCL.create_context(device)
    @queue = @context.create_command_queue(device)
    @program = @context.create_program_with_source(source).build
    allocate
    @kernel = axpy(@x, @y)
    @wide = axpy(@filled, @filled)
    allocate_new unless original?
  end

  def run(name, count) = (public_send(name, count) if !original? || ORIGINAL.include?(name))

  def few_pending(count) = behind(100, count)
  def many_pending(count) = behind(100_000, count)

  def replay(count)
    @commands ||= @queue.record { |commands| RECORDED.times { commands.enqueue_ndrange_kernel(@kernel, [64]) } }
    replayed(count)
  rescue OpenCL::Error::INVALID_OPERATION
    nil
  end

  def beside_busy_thread(count)
    busy = Thread.new { loop { 1 + 1 } }
    launch(count)
  ensure
    busy.kill.join
  end

  private

  def now = Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond)
  def axpy(*buffers) = @program.create_kernel("axpy").tap { _1.set_args(OpenCL::Float1.new(2.0), *buffers) }
  def original? = !@context.respond_to?(:create_pinned_memory)

  # In pieces, as a String of the whole size would leave its pages to a buffer that is being timed.
  def touched(memory)
    piece = "\1" * SMALL
    0.step(LARGE - 1, SMALL) { memory.put_bytes(_1, piece) }
    memory
  end

  def allocate
    @x, @y, @filled, @large = [SMALL, SMALL, FILL, LARGE].map { @context.create_buffer(_1) }
    @small_host = FFI::MemoryPointer.new(SMALL)
    @large_host = touched(FFI::MemoryPointer.new(LARGE))
    [@x, @y].each { @queue.enqueue_write_buffer(_1, @small_host, blocking: true) }
    @queue.enqueue_fill_buffer(@filled, @zero = OpenCL::Float1.new)
    @queue.finish
  end

  def allocate_new
    @pinned = touched(@context.create_pinned_memory(LARGE))
    @pool = OpenCL::BufferPool.new(@context)
  end

  # Times launches behind `pending` others, and starts afresh before they have doubled that number.
  def behind(pending, count)
    timed = [pending, count].min
    Array.new(count / timed) { held_back(pending) { unfinished(timed) } }.then { _1.sum / _1.size }
  end

  def held_back(pending)
    gate = @context.create_user_event
    @queue.enqueue_ndrange_kernel(@kernel, [64], event_wait_list: gate)
    unfinished(pending - 1)
    yield.tap do
      gate.set_status(OpenCL::COMPLETE)
      @queue.finish
    end
  end
end

$stdout.sync = true
worker = Worker.new(ARGV.first)
$stdin.each_line { |line| puts line.split.then { |name, count| worker.run(name, Integer(count)) } || "-" }
