# frozen_string_literal: true

require_relative "helper"
require "timeout"

RSpec.describe "a wait for a command that goes on running" do
  # How many callbacks the wait asks for after the `granted` ones, up to one. It is refused that one.
  def callbacks_asked(type, granted: 0)
    Recorder.script(OpenCL::DEVICE_TYPE, [type].pack("Q"))
    # A new device, since a device's type is asked only once.
    part = device.partition_equally.first
    running = OpenCL.create_context(part).create_command_queue(part).enqueue_marker
    Recorder.script(OpenCL::EVENT_COMMAND_EXECUTION_STATUS, [OpenCL::RUNNING].pack("l"))
    Recorder.fail("clSetEventCallback", OpenCL::OUT_OF_HOST_MEMORY, granted, 1)
    2.times { expect { Timeout.timeout(0.1) { OpenCL.wait_for_events(running) } }.to raise_error(Timeout::Error) }
    Recorder.script(OpenCL::EVENT_COMMAND_EXECUTION_STATUS, [OpenCL::COMPLETE].pack("l"))
    OpenCL.wait_for_events(running)
    1 - Recorder.failures_left
  end

  it "asks a CPU driver to wake it, and outlives a refusal" do
    expect(callbacks_asked(OpenCL::DEVICE_TYPE_CPU | OpenCL::DEVICE_TYPE_DEFAULT)).to eq(1)
  end

  it "asks only once for each command" do
    expect(callbacks_asked(OpenCL::DEVICE_TYPE_CPU, granted: 1)).to eq(0)
  end

  { "a GPU" => OpenCL::DEVICE_TYPE_GPU, "a simulator" => OpenCL::DEVICE_TYPE_CPU | OpenCL::DEVICE_TYPE_GPU }.each do |name, type|
    it "does not ask #{name}" do
      expect(callbacks_asked(type)).to eq(0)
    end
  end
end
