# frozen_string_literal: true

require_relative "helper"
require "json"
require "tmpdir"

RSpec.describe "events" do
  let(:buffer) { buffer_of(1) }
  let(:calls) { Queue.new }

  def gated = program.bump(queue, 1, buffer, 1, event_wait_list: gate)

  it "describe their command, and time it" do
    timed = context.create_command_queue(device, properties: OpenCL::CommandQueue::PROFILING_ENABLE)
    event = program.bump(timed, 1, buffer, 1)
    expect(OpenCL.wait_for_events([[event]])).to be_nil
    expect([event.inspect, event.command_queue]).to eq(["#<OpenCL::Event: NDRANGE_KERNEL (COMPLETE)>", timed])
    expect(event.profiling_command_end).to be >= event.profiling_command_start
    expect { OpenCL.wait_for_events([]) }.to raise_cl(:INVALID_VALUE)
    expect { queue.enqueue_marker([nil]) }.to raise_cl(:INVALID_EVENT_WAIT_LIST)
  end

  it "can be waited for, and give their duration" do
    timed = context.create_command_queue(device, properties: OpenCL::CommandQueue::PROFILING_ENABLE)
    event = program.bump(timed, 1, buffer, 1)
    expect(event.duration).to eq((event.profiling_command_end - event.profiling_command_start) / 1e9)
    expect([event.wait, event.command_execution_status]).to match([be(event), OpenCL::COMPLETE])
  end

  it "carry queue hints", needs: "cl_khr_priority_hints" do
    hints = [OpenCL::QUEUE_PRIORITY_KHR, OpenCL::QUEUE_PRIORITY_LOW_KHR]
    expect(context.create_command_queue(device, properties: hints).properties_array).to eq([*hints, 0])
  end

  describe "waits", needs: :gates do
    { "finish" => -> { gated && queue.finish }, "wait_for_events" => -> { OpenCL.wait_for_events(gated) },
      "a blocking read" => -> { gated && ints_in(buffer) },
      "a blocking map" => -> { gated && queue.enqueue_map_buffer(buffer, 1, blocking_map: true) } }.each do |name, wait|
      it "#{name} ends at a timeout or a kill, and the work stays valid" do
        expect { Timeout.timeout(0.05) { instance_exec(&wait) } }.to raise_error(Timeout::Error)
        waiter = Thread.new { instance_exec(&wait) }
        Thread.pass until waiter.stop?
        waiter.kill.join
        open_gate
        expect(ints_in(buffer)).to eq([3])
      end
    end

    it "end each for its own commands, in whatever order those complete" do
      gates = Array.new(4) { context.create_user_event }
      events = gates.map { program.bump(context.create_command_queue(device), 1, buffer_of(0), 1, event_wait_list: _1) }
      waiters = [*events, events].map { |list| Thread.new { OpenCL.wait_for_events(list) } }
      Thread.pass until waiters.all?(&:stop?)
      [2, 3, 0, 1].each_with_index do |at, ended|
        expect(waiters.count(&:alive?)).to eq(5 - ended)
        gates[at].set_status(OpenCL::COMPLETE) && waiters[at].join
      end
      expect(waiters.last.join(10)).to be_truthy
    end

    it "cover every command of an out-of-order queue" do
      loose = context.create_command_queue(device, properties: OpenCL::QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
      first = program.bump(loose, 1, buffer, 1, event_wait_list: gate)
      loose.enqueue_fill_buffer(buffer_of(0), "a")
      Thread.new { sleep(0.05) && gate.set_status(OpenCL::COMPLETE) }
      expect(loose.finish && first.command_execution_status).to eq(OpenCL::COMPLETE)
    end
  end

  describe "a failed user event", needs: :gates do
    let(:failure) { :EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST }

    it "fails the commands behind it, tells their callbacks, and leaves the queue working", needs: :failed_statuses do
      apart { 50.times { gated } }
      event = gated.set_callback(OpenCL::COMPLETE) { |_, status| calls << status }
      collect
      expect(gate.set_status(-5)).to be(gate)
      expect { OpenCL.wait_for_events(event) }.to raise_cl(failure)
      expect([calls.pop, event.command_execution_status.to_i]).to all(be_negative)
      expect { gated }.to raise_cl(failure)
      expect(queue.finish && ints_in(buffer)).to eq([1])
    end

    it "ends a wait that is already asleep" do
      event = gated
      Thread.new { sleep(0.05) && gate.set_status(-5) }
      expect { OpenCL.wait_for_events(event) }.to raise_cl(failure)
    end

    it "does not end a finish while other commands are pending" do
      loose = context.create_command_queue(device, properties: OpenCL::QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
      doomed = context.create_user_event
      survivor = program.bump(loose, 1, buffer, 1, event_wait_list: gate)
      loose.enqueue_fill_buffer(buffer_of(0), "a", event_wait_list: doomed)
      Thread.new { [[doomed, -1], [gate, 0]].each { |event, status| sleep(0.05) && event.set_status(status) } }
      expect(loose.finish && survivor.command_execution_status.to_i).to be <= OpenCL::COMPLETE
    end

    it "leaves an out-of-order queue working, or refusing commands on a driver that would crash", needs: :out_of_order do
      loose = context.create_command_queue(device, properties: OpenCL::QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
      loose.enqueue_fill_buffer(buffer, "a", event_wait_list: gate)
      gate.set_status(-1)
      launch = -> { program.bump(loose.finish, 1, buffer, 1).wait }
      Driver.lack(:queues_after_failure) ? expect(&launch).to(raise_cl(:INVALID_OPERATION, /failed user event/)) : launch.call
      [loose.dup, loose].each(&:release)
      expect(ints_in(buffer)).to eq([Driver.lack(:queues_after_failure) ? 1 : 2])
    end

    it "is what releasing an unset one makes" do
      event = gated
      gate.release
      expect { OpenCL.wait_for_events(event) }.to raise_cl(failure)
    end

    it "is what releasing one with a callback and a waiter makes, but only by its last handle" do
      gate.set_callback(OpenCL::COMPLETE) { |_, status| calls << status }
      waiter = Thread.new { expect { gate.wait }.to raise_cl(failure) }
      Thread.pass until waiter.stop?
      expect { gate.dup.release }.not_to(change { gate.command_execution_status.to_i })
      gate.release
      expect([waiter.value, calls.pop]).to match([true, be_negative])
    end
  end

  describe "a callback on the caller's own thread" do
    def in_callback(&) = context.create_program_with_source("kernel void none() {}").build(&)

    it "lets a timeout, a throw and an exit through" do
      expect { Timeout.timeout(5) { in_callback { Thread.current.raise(Timeout::Error) } } }.to raise_error(Timeout::Error)
      expect(catch(:out) { in_callback { throw :out, 7 } }).to eq(7)
      expect { in_callback { exit } }.to raise_error(SystemExit)
    end

    it "passes on what another thread raises, and reports what it raises itself" do
      own = Thread.current
      expect { in_callback { Thread.new { own.raise(IOError, "stop") }.join } }.to raise_error(IOError, "stop")
      expect { in_callback { raise IOError, "mine" } }.to output(/callback raised.*mine/).to_stderr
    end
  end

  describe "callbacks", needs: :gates do
    it "get the event, the status and the user data" do
      event = gated
      expect(OpenCL.set_event_callback(event, OpenCL::COMPLETE, user_data: ints(7)) { |*args| calls << args }).to be(event)
      collect
      open_gate
      expect(calls.pop).to match([event, OpenCL::COMPLETE, have_attributes(read_int: 7)])
      expect { event.set_callback(OpenCL::COMPLETE) }.to raise_cl(:INVALID_VALUE, /block/)
    end

    it "may enqueue, wait, and wait for each other" do
      second = context.create_user_event
      gated.set_callback(OpenCL::COMPLETE) { calls << (program.bump(queue, 1, buffer, 10, event_wait_list: second) && ints_in(buffer)) }
      gated.set_callback(OpenCL::COMPLETE) { second.set_status(OpenCL::COMPLETE) }
      gate.set_status(OpenCL::COMPLETE)
      expect(calls.pop).to eq([13])
    end

    it "are reported when they raise, and stop nothing" do
      [proc { raise "first trouble" }, proc { exit }, proc { Thread.exit }, proc { calls << :last }].each { gated.set_callback(0, &_1) }
      expect { open_gate && calls.pop && sleep(0.1) }.to output(/callback raised.*first trouble/).to_stderr
    end

    it "leave no thread behind" do
      gated.set_callback(OpenCL::COMPLETE) { calls << :ran }
      expect(open_gate && calls.pop).to eq(:ran)
      eventually { collect && Thread.list.map(&:name).grep(/opencl/).empty? }
    end
  end

  it "run native kernels in Ruby, with their arguments and buffers", needs: :native_kernels do
    queue.enqueue_native_kernel(args: [OpenCL::Long1.new(41), buffer], mem_list: { buffer => 1 }) do |args|
      args.get_pointer(8).then { _1.write_int(_1.read_int + args.read_int64) }
    end
    OpenCL.enqueue_native_kernel(queue) { calls << _1 }
    collect
    expect([ints_in(buffer), calls.pop]).to match([[42], be_null])
  end

  describe "OpenCL.trace" do
    around { |example| Dir.mktmpdir { (@path = File.join(_1, "run.json")) && example.run } }

    def slices = JSON.parse(File.read(@path))["traceEvents"].select { _1["ph"] == "X" }

    it "gives each queue of the block a lane, and each command its name, size and time" do
      outside = queue
      value = OpenCL.trace(@path) do
        context.create_command_queue(device).enqueue_write_buffer(buffer, ints(5), blocking: true)
        program.bump(context.create_command_queue(device), [1, 1], buffer, 1).wait
        expect { program.bump(outside, 1, buffer, 1).wait }.to output(/does not show this queue/).to_stderr
        :value
      end
      expect([value, ints_in(buffer), outside.properties.to_i]).to eq([:value, [7], 0])
      expect(slices.map { _1.values_at("tid", "name", "args") })
        .to eq([[1, "write_buffer", { "bytes" => 4 }], [2, "bump", { "global_work_size" => [1, 1] }]])
      expect(slices.flat_map { _1.values_at("ts", "dur") }).to all(be >= 0)
    end

    it "writes what finished when the block raises, and cannot be nested" do
      expect do
        OpenCL.trace(@path) { ints_in(buffer) && OpenCL.trace(@path) { nil } }
      end.to raise_cl(:INVALID_OPERATION, /already/)
      expect(slices.map { _1["name"] }).to eq(["read_buffer"])
    end
  end
end
