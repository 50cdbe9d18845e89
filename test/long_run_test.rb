# frozen_string_literal: true

require_relative "support/helper"
require_relative "support/long_run"

# The launches of a long run take a shorter way than the first ones, and the program must not be able to tell.
class LongRunTest < ProcessTest
  include LongRun

  def test_arguments_and_work_sizes_arrive
    run_on(<<~RUBY)
      sums = alike.call do |on, buffer|
        program.add(on, 4, buffer, -1, 2.5, 2**40)
        program.add(on, [2], buffer, OpenCL::Int1.new(10), OpenCL::Float1.new(20.0), OpenCL::Long1.new(-(2**40)))
        program.add(on, [1], buffer, 100, 200, 2**62, global_work_offset: [3], local_work_size: [1])
        kernel = program.create_kernel("add")
        2.times { kernel.enqueue_with_args(on, 1, buffer, 1000, 0.0, 0) }
        kernel.set_arg(1, 10_000)
        2.times { on.enqueue_ndrange_kernel(kernel, [1]) }
      end
      same "the sums", sums, [22_031, 31, 2**40 + 1, 2**40 + 2**62 + 301]
    RUBY
  end

  def test_a_buffer_that_repeats_is_right_whatever_came_between
    run_on(<<~RUBY)
      sums = alike.call do |on, buffer|
        repeated = -> { program.add(on, 1, buffer, 1, 0.0, 0) }
        [-> {}, -> { program.add(on, 1, scratch, 7, 7.0, 7) }, -> { program.add(queue, 1, scratch, 7, 7.0, 7) },
         -> { program.add(on, 1, [scratch], 7, 7.0, 7) }, -> { must_refuse("half") { program.add(on, 1, scratch, 7, 7.0, 0.5) } },
         -> { program.add(on, 1, scratch, 7, 7.0, 7, local_work_size: [1]) }].each do |between|
          [repeated, between, repeated].each(&:call)
        end
      end
      same "the sums", sums, [12, 0, 0, 0]
      run[queue]
      reborn = Array.new(50) { zeros.call.then { |it| program.add(queue, 1, it, 1, 0.0, 0) && read[queue, it][0].tap { it.release } } }
      same "buffers that may share an address", reborn.uniq, [1]
    RUBY
  end

  def test_bad_launches_are_refused_in_the_same_words
    run_on(<<~RUBY)
      gone, good = zeros.call.tap(&:release), [0, 0.0, 0]
      [[1, gone, *good], [1, 7, *good], [1, queue, *good], [1, scratch, 1.5, 0.0, 0], [1, scratch, 2**31, 0.0, 0],
       [1, scratch, 0, 1e300, 0], [1, scratch, scratch, 0.0, 0], [1, scratch, OpenCL::Long1.new(1), 0.0, 0], [1, scratch],
       [[2**40] * 2, scratch, *good], [-1, scratch, *good], [3, scratch, *good, { local_work_size: [2**30] }]].each do |arguments|
        refusal, = alike.call { |on| program.add(on, *arguments) }
        check "\#{arguments} is refused", refusal.is_a?(Class)
      end
      same "a released queue", alike.call { |on| on.release || program.add(on, 1, scratch, *good) }[0], OpenCL::Error::INVALID_COMMAND_QUEUE
    RUBY
  end

  def test_a_wait_list_holds_the_launch_back
    run_on(<<~RUBY)
      sums = alike.call do |on, buffer|
        slow = spinner.spin(queue, 1, scratch, 2**26)
        OpenCL.wait_for_events(program.add(on, 1, buffer, 1, 0.0, 0, event_wait_list: slow))
        same "what it waited for", slow.command_execution_status, OpenCL::COMPLETE
      end
      same "the sums", sums, [1, 0, 0, 0]
    RUBY
  end

  def test_buffers_that_must_be_tracked_still_are
    run_on(<<~RUBY)
      pool, text = OpenCL::BufferPool.new(context), "\\0".b * 8
      over = context.create_buffer(8, flags: OpenCL::Mem::USE_HOST_PTR, host_ptr: text)
      pooled = pool.allocate(32)
      run[queue]
      2.times { [over, pooled].each { program.add(queue, 1, _1, 1, 0.0, 0) } && queue.finish }
      queue.enqueue_unmap_mem_object(over, queue.enqueue_map_buffer(over, OpenCL::MAP_READ, blocking: true).last)
      same "the String", queue.finish && text.unpack1("q"), 2
      [1, 2**28].each { spinner.spin(queue.finish, 1, pooled, _1) }
      pooled.release
      same "idle bytes while a launch uses the buffer", pool.idle_bytes, 0
      queue.finish
    RUBY
  end

  def test_a_rebuild_and_several_threads_keep_each_launch_right
    run_on(<<~RUBY)
      run[queue]
      sums = Array.new(3) do |step|
        Thread.new(zeros.call) { |own| 3000.times { program.add(queue, 1, own, step, 0.0, 0) && Thread.pass } && read[queue, own][0] }
      end
      same "each thread's sum", sums.map(&:value), [0, 3000, 6000]
      program.build(options: "-Dadd=renamed")
      same "the names", [program.respond_to?(:add), program.respond_to?(:renamed)], [false, true]
      same "the old name", (program.add(queue, 1, scratch, 0, 0.0, 0) rescue $!.class), NoMethodError
    RUBY
  end

  def test_events_outlive_their_queue_and_survive_compaction
    run_on(<<~RUBY)
      require "objspace"
      kept = Array.new(2) { run[context.create_command_queue(queue.device)] }.flat_map do |on|
        events = Array.new(300) { [program.add(on, 1, scratch, 0, 0.0, 0), on.enqueue_write_buffer(scratch, "12345678")] }
        on.finish.release
        events.values_at(0, 150, -1)
      end
      GC.start
      GC.compact
      check "they have sizes", kept.flatten.all? { ObjectSpace.memsize_of(_1).positive? }
      same "their types", kept.map { _1.map(&:command_type).map(&:to_i) }.uniq, [[OpenCL::COMMAND_NDRANGE_KERNEL, OpenCL::COMMAND_WRITE_BUFFER]]
      same "their queues", kept.flatten.map(&:command_queue).tally.values, [6, 6]
    RUBY
  end
end
