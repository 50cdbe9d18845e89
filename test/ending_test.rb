# frozen_string_literal: true

require_relative "support/helper"

# Interrupts, forks and exits.
class EndingTest < ProcessTest
  ENDLESS = "context, queue, program = workbench; buffer = context.create_buffer(48 << 20); host = NArray.byte(48 << 20)
             program.spin(queue, 1, buffer, 1); queue.finish; program.spin(queue, 1, buffer, 2**62); queue.flush;"

  { finish: "queue.finish", wait_for_events: "OpenCL.wait_for_events(queue.enqueue_marker)",
    blocking_read: "queue.enqueue_read_buffer(buffer, host, blocking: true)",
    short_blocking_read: "queue.enqueue_read_buffer(buffer, host, size: 4, blocking: true)",
    blocking_map: "queue.enqueue_map_buffer(buffer, 1, size: 4, blocking: true)" }.each do |name, wait|
    define_method("test_ctrl_c_ends_#{name}_on_an_endless_kernel") do
      # A background job inherits an ignored SIGINT.
      code = "trap(:INT, 'DEFAULT'); #{ENDLESS} $stdout.sync = true
              begin; puts :waiting; #{wait}; rescue Interrupt; puts :interrupted; exit 7; end"
      text, status = capture(*RUBY, *CASE, "-e", code, seconds: 30) do |output, pid|
        assert_equal "waiting\n", output.gets
        sleep 0.1
        Process.kill(:INT, pid)
      end
      assert_equal ["interrupted\n", 7], [text, status.exitstatus]
    end
  end

  {
    a_kernel_that_writes_to_an_array: <<~RUBY,
      context, queue, = workbench
      program = context.create_program_with_source("kernel void busy(volatile global int *v, volatile global int *w) {
        for (ulong i = 0; i < 1UL << 62; i++) v[i & 0xFFFFF]++, w[i & 0xFFFFF]++; }").build
      hosts = [NArray.int(1 << 20), FFI::MemoryPointer.new(4 << 20)]
      program.busy(queue, 1, *hosts.map { context.create_buffer(4 << 20, flags: 8, host_ptr: _1) })
      queue.flush
    RUBY
    commands_behind_a_gate: "context, queue, = workbench
      queue.enqueue_read_buffer(context.create_buffer(64), NArray.int(16), event_wait_list: context.create_user_event)
           .set_callback(0) { puts :never }",
    a_build: "context, = workbench; program = context.create_program_with_source(\"kernel void k\#{$$}() {}\")
      builder = Thread.new { program.build }; Thread.pass until builder.stop?",
    a_waiting_thread: "#{ENDLESS} waiter = Thread.new { queue.finish }; Thread.pass until waiter.stop?",
    a_callback_that_never_returns: "context, queue, = workbench; started = Queue.new; gate = context.create_user_event
      queue.enqueue_marker(gate).set_callback(0) { Thread.current == Thread.main or (started << 1; sleep) }
      Thread.new { gate.set_status(0) }; started.pop"
  }.each do |name, code|
    define_method("test_exit_with_#{name}") do
      Dir.mktmpdir do |folder|
        text, status = capture(*RUBY, *CASE, "-e", "#{code}\nFile.open('log', 'w').write('kept'); print 'bye'; exit 3", chdir: folder,
                                                                                                                        seconds: 30)
        assert_equal ["bye", 3, "kept"], [text, status.exitstatus, File.read("#{folder}/log")]
      end
    end
  end

  def test_at_exit_blocks_and_finalizers_can_still_compute
    code = "at_exit { require 'opencl_ruby_ffi'; must_still_work($queue); puts :at_exit }
            require '#{CASE.last}'; $queue = workbench[1]
            ObjectSpace.define_finalizer($anchor = Object.new, proc { must_still_work($queue); puts :finalizer })"
    assert_equal "at_exit\nfinalizer\n", succeed(*RUBY, "-e", code)
  end

  def test_a_child_forked_after_use_is_told_why_it_cannot_compute
    text = script(<<~RUBY)
      context, queue, = workbench
      [-> { queue.finish }, -> { context.create_buffer(4) }, -> { OpenCL.platforms.first.devices }].each do |use|
        Process.wait(fork { GC.start; begin; use.call; rescue OpenCL::Error => e; puts e.message; end; queue.release })
        check "the child's exit", $?.success?
      end
      must_still_work(queue)
    RUBY
    assert_equal 3, text.scan(/INVALID_OPERATION.*before this process was forked/).size, text
  end
end
