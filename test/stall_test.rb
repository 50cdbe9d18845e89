# frozen_string_literal: true

require_relative "support/stalling"

# The calls in which NVIDIA's driver waits for running kernels.
class StallTest < ProcessTest
  include Stalling

  CALLS = {
    releasing_a_buffer: "spare.release",
    collecting_a_buffer: "apart { program.count(other, 1, context.create_buffer(64)); nil }; GC.start",
    collecting_a_mapped_buffer: "apart { other.enqueue_map_buffer(context.create_buffer(64), 1, blocking: true); nil }; GC.start",
    releasing_a_program: "program.release",
    freeing_svm: "context.svm_free(svm)",
    many_launches: "5000.times { program.count(queue, 1, known) }",
    many_fills: "5000.times { queue.enqueue_fill_buffer(known, OpenCL::Int1.new(1)) }",
    many_reads: "5000.times { queue.enqueue_read_buffer(known, host) }",
    many_markers: "5000.times { queue.enqueue_marker }",
    opening_a_gate: "gate = held_back(queue) { program.count(queue, 1, known) }; gate.set_status(0); program.count(queue, 1, known)",
    opening_a_gate_by_its_address: "OpenCL.clSetUserEventStatus(held_back(queue) { program.count(queue, 1, known) }, 0)",
    launches_beside_a_gate: "held_back(other) { program.count(other, 1, known) }; 5000.times { program.count(queue, 1, known) }",
    a_first_launch: "program.first(other, 1, known)",
    a_launch_with_used_host_memory: "program.count(other, 1, #{format(FRESH, "USE")})",
    a_launch_with_copied_host_memory: "program.count(queue, 1, #{format(FRESH, "COPY")})",
    a_blocking_read_on_an_idle_queue: "other.enqueue_read_buffer(known, host, blocking: true)",
    a_migration: "other.enqueue_migrate_mem_objects(known, flags: OpenCL::MIGRATE_MEM_OBJECT_HOST)"
  }.freeze
  # What needs the lock that a stalled call holds.
  AFTERWARDS = <<~RUBY
    [-> { other.finish }, -> { other.flush }, -> { other.enqueue_marker.release }, -> { GC.start }, -> { context.svm_alloc(64) },
     -> { context.create_command_queue(queue.device) }, -> { spinner.create_kernel("spin") }, -> { other.release }].each { bounded(&_1) }
  RUBY
  CALLS.each do |name, call|
    define_method("test_#{name}_does_not_hang_behind_an_endless_kernel") do
      assert_equal "ok", bench("spinner.spin(queue, 1, spun, 2**62); queue.flush; bounded { #{call} }; #{AFTERWARDS}print :ok")
    end
  end

  def test_an_endless_kernel_that_prints_can_be_interrupted
    assert_equal "ok", bench(<<~RUBY)
      printer = context.create_program_with_source('kernel void spin_and_print(global uint *v, ulong rounds) {
        uint x = v[0]; for (ulong i = 0; i < rounds; i++) x = x * x + i; if (v[1]) printf("%u", x); v[0] = x; }').build
      [1, 2**62].each { |rounds| queue.finish; bounded { printer.spin_and_print(queue, 1, spun, rounds) } }
      print :ok
    RUBY
  end
end

# What comes of the calls that wait, and of the releases that are put off.
class AfterStallTest < ProcessTest
  include Stalling

  def test_dropped_buffers_do_not_pile_up_on_a_device_that_is_never_idle
    assert_equal "ok", bench(<<~RUBY)
      freed = []
      note = proc { freed << 1 }
      open_device.then { |elsewhere, held| held.enqueue_marker(elsewhere.create_user_event) }
      40.times do |made|
        apart { context.create_buffer(16 << 20).set_destructor_callback(&note) && nil }
        GC.start
        eventually("no more than 256 MiB wait") { made - freed.size < 16 }
      end
      mapped = -> { File.read("/proc/self/status")[/VmSize:\\s*(\\d+)/, 1].to_i << 10 }
      before = mapped.call
      200.times { context.svm_free(context.svm_alloc(16 << 20)) }
      # NVIDIA's own driver keeps the address space of what it has freed.
      check "freed SVM goes back", mapped.call - before < 1 << 30 if ENV["LIBOPENCL_SO"]
      print :ok
    RUBY
  end

  def test_launches_behind_a_user_event_all_run_once_it_is_set
    assert_equal "1001", script(<<~RUBY, env: Stalling.driver)
      #{HELPERS}
      context, queue = open_device
      program = context.create_program_with_source("kernel void count(global int *v) { v[0]++; }").build
      counter = context.create_buffer(4, flags: OpenCL::Mem::COPY_HOST_PTR, host_ptr: host = NArray.int(1))
      first = program.count(queue, 1, counter)
      eventually("the first launch ends") { first.command_execution_status == OpenCL::COMPLETE }
      gate = held_back(queue) { program.count(queue, 1, counter) }
      gate.set_status(0)
      queue.enqueue_read_buffer(counter, host, blocking: true)
      print host[0]
    RUBY
  end

  def test_finish_and_svm_free_cover_a_command_whose_call_was_interrupted
    assert_equal "[1, 1]", bench(<<~RUBY)
      done = [-> { other.finish }, -> { context.svm_free(svm) }].map do |wait|
        event = spinner.spin(queue, 1, spun, 2**27)
        fresh = #{format(FRESH, "COPY")}
        bounded { program.count(other, 1, fresh) }
        wait.call
        same "the kernel in the way", event.command_execution_status, OpenCL::COMPLETE
        other.enqueue_read_buffer(fresh, host, blocking: true) && host[0]
      end
      print done
    RUBY
  end

  def test_stalled_launches_from_several_threads_each_run_once_with_their_own_arguments
    assert_equal "[400, 400, 400]", bench(<<~RUBY)
      buffers = Array.new(3) { #{format(FRESH, "COPY")} }
      spinner.spin(queue, 1, spun, 2**26)
      buffers.map { |buffer| Thread.new { 400.times { program.count(queue, 1, buffer) } } }.each(&:join)
      print(buffers.map { queue.enqueue_read_buffer(_1, host, blocking: true) && host[0] })
    RUBY
  end

  def test_what_was_collected_behind_a_kernel_is_freed_when_it_ends
    assert_equal "ok", bench(<<~RUBY)
      freed = []
      note = proc { freed << 1 }
      held = apart { Array.new(5) { context.create_buffer(64).set_destructor_callback(&note) } }
      spinner.spin(queue, 1, spun, 2**26)
      held.clear
      GC.start
      eventually("the buffers are freed with no further call") { freed.size == 5 }
      spinner.spin(queue, 1, spun, 2**26)
      spare.set_destructor_callback(&note).release
      eventually("the released one is too") { freed.size == 6 }
      print :ok
    RUBY
  end

  def test_short_blocking_reads_from_two_threads_stay_right
    assert_equal "ok", bench(<<~RUBY)
      Array.new(2) do |thread|
        Thread.new do
          buffer = context.create_buffer(64)
          300.times do |round|
            sent, back = [thread, round, -round].pack("l*"), ".".b * 10
            queue.enqueue_write_buffer(buffer, sent)
            event = queue.enqueue_read_buffer(buffer, back, offset: 4, size: 8, blocking: true)
            same "round \#{round}", [back << "!", event.command_type], [sent[4..] + "..!", OpenCL::COMMAND_READ_BUFFER]
          end
        end
      end.each(&:join)
      must_refuse("a short target") { queue.enqueue_read_buffer(known, +"ab", size: 4, blocking: true) }
      print :ok
    RUBY
  end
end
