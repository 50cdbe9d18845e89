# frozen_string_literal: true

require_relative "helper"

# In a long run of commands, the driver's events are released early. The program must not be able to tell.
RSpec.describe "the events of a long run" do
  let(:counter) { buffer_of(0) }
  let(:stock) { 1200 }

  def bump(options = {}) = program.bump(queue, 1, counter, 1, options)
  def facts(event) = [event.command_execution_status, event.command_type, event.command_queue, event.context, event.inspect]

  it "answer like the first, however late they are looked at" do
    events = Array.new(stock) { bump }
    queue.finish
    expect(events.map { facts(_1) }.uniq(&:inspect)).to match([[OpenCL::COMPLETE, OpenCL::COMMAND_NDRANGE_KERNEL, queue, context, String]])
    expect([events.uniq.size, events.last.dup, OpenCL::Event.new(FFI::Pointer.new(events.last.to_ptr.address)).command_type])
      .to eq([stock, events.last, OpenCL::COMMAND_NDRANGE_KERNEL])
    expect { events.last.set_status(OpenCL::COMPLETE) }.to raise_cl(:INVALID_EVENT)
    expect { events.last.profiling_command_end }.to raise_cl(:PROFILING_INFO_NOT_AVAILABLE)
  end

  it "serve in waits, wait lists, callbacks and Hashes, and can be released" do
    host = ints(0)
    events = Array.new(stock) { bump } << queue.enqueue_write_buffer(buffer_of(0), host)
    events << queue.enqueue_read_buffer(counter, host, blocking: true)
    places = { events[-3] => :launch }
    fired = Queue.new
    events[-4].set_callback(OpenCL::COMPLETE) { |_, status| fired << status }
    OpenCL.wait_for_events([events[-5], bump(event_wait_list: events.last(8))])
    expect([host.read_int, places[events[-3]], fired.pop, *events.last(2).map(&:command_type)])
      .to eq([stock, :launch, 0, OpenCL::COMMAND_WRITE_BUFFER, OpenCL::COMMAND_READ_BUFFER])
    expect { events[-20].release }.to change(events[-20], :released?).to(true)
  end

  it "are not complete before their commands are", needs: :gates do
    stock.times { bump }
    held = [bump(event_wait_list: gate), *Array.new(600) { bump }]
    expect(held.map { _1.command_execution_status.to_i }).to all(be_positive)
    open_gate
    expect([held.last.command_execution_status, ints_in(counter)]).to eq([OpenCL::COMPLETE, [stock + 601]])
  end

  it "keep their times on a profiling queue" do
    timed = context.create_command_queue(device, properties: OpenCL::CommandQueue::PROFILING_ENABLE)
    events = Array.new(stock) { program.bump(timed, 1, counter, 1) }
    timed.finish
    expect(events.last.profiling_command_end).to be > events.first.profiling_command_end
  end
end
