# frozen_string_literal: true

require_relative "support/helper"

# In a long run of commands, the driver's events are released early, and the program must not be able to tell.
# Each test has a process of its own, since a failed user event ends early release for good.
class IgnoredEventsTest < ProcessTest
  RUN = <<~RUBY
    context, queue = open_device
    program = context.create_program_with_source("kernel void bump(global int *v) { v[0]++; }").build
    host = NArray.int(1)
    counter = context.create_buffer(4, flags: OpenCL::Mem::COPY_HOST_PTR, host_ptr: host)
    events = Array.new(1200) { program.bump(queue, 1, counter) }
  RUBY

  def test_they_answer_like_the_first_however_late_they_are_looked_at
    assert_script(RUN + <<~RUBY)
      queue.finish
      facts = ->(it) { [it.command_execution_status.to_i, it.command_type.to_i, it.command_queue, it.context, it.inspect] }
      same "the answers", events.map(&facts).uniq, [facts[events.first]]
      same "distinct events", [events.uniq.size, events.last.dup], [1200, events.last]
      same "an adopted copy", facts[OpenCL::Event.new(FFI::Pointer.new(events.last.to_ptr.address))], facts[events.first]
      must_refuse("a status") { events.last.set_status(0) }
      same "the error", *events.values_at(0, -1).map { |event| (event.profiling_command_end rescue $!.class) }
    RUBY
  end

  def test_they_serve_in_waits_wait_lists_callbacks_and_hashes_and_can_be_released
    assert_script(RUN + <<~RUBY)
      events << queue.enqueue_write_buffer(context.create_buffer(4), host) << queue.enqueue_read_buffer(counter, host, blocking: true)
      queue.finish
      places = { events[-3] => :launch }
      fired = Queue.new
      events[-4].set_callback(OpenCL::COMPLETE) { |_, status| fired << status }
      OpenCL.wait_for_events([events[-5], program.bump(queue, 1, counter, event_wait_list: events.last(8))])
      same "what came of them", [host[0], places[events[-3]], fired.pop, *events.last(2).map(&:command_type)],
           [1200, :launch, 0, OpenCL::COMMAND_WRITE_BUFFER, OpenCL::COMMAND_READ_BUFFER]
      same "a release", [events[-20].released?, events[-20].release, events[-20].released?], [false, nil, true]
    RUBY
  end

  def test_a_wait_for_one_is_a_wait_for_its_command
    assert_script(RUN + <<~RUBY)
      OpenCL.wait_for_events(events.last)
      context.create_command_queue(queue.device).enqueue_read_buffer(counter, host, blocking: true)
      same "the count", host[0], 1200
    RUBY
  end

  # PoCL counts each live event as a reference to its queue.
  def test_on_a_cpu_they_go_while_the_last_command_is_awaited
    skip "needs a CPU device" unless script("print open_device.last.device.type.names.join") == "CPU"
    assert_script(RUN + <<~RUBY)
      gate = context.create_user_event
      last = program.bump(queue, 1, counter, event_wait_list: gate)
      before = queue.reference_count
      waiter = Thread.new { OpenCL.wait_for_events(last) }
      eventually("their release") { queue.reference_count < before - 100 }
      check "the wait goes on", !waiter.join(0.05)
      gate.set_status(OpenCL::COMPLETE) && waiter.join
      queue.enqueue_read_buffer(counter, host, blocking: true)
      same "the count", host[0], 1201
    RUBY
  end

  def test_a_profiling_queue_keeps_its_times
    assert_script(RUN + <<~RUBY)
      timed = context.create_command_queue(queue.finish.device, properties: OpenCL::CommandQueue::PROFILING_ENABLE)
      events = Array.new(1200) { program.bump(timed, 1, counter) }
      timed.finish
      check "the last ends later", events.last.profiling_command_end > events.first.profiling_command_end
    RUBY
  end
end
