# frozen_string_literal: true

require_relative "support/helper"
require_relative "../spec/support/recorder_library"

# When the driver sees the events of a long run released. ignored_events_test.rb has what the program sees.
class EarlyReleaseTest < ProcessTest
  RECORDED = <<~RUBY.freeze
    require "#{ROOT}/spec/support/recorder"
    Recorder.reset
    context, queue = open_device
    kernel = context.create_program_with_source("source").create_kernel("k")
    report = ->(status) { Recorder.script(OpenCL::EVENT_COMMAND_EXECUTION_STATUS, [status].pack("l")) }
    launch = ->(count) { Array.new(count) { queue.enqueue_ndrange_kernel(kernel, 1) } }
    first = launch[1024]
    before = Recorder.live
  RUBY

  def recorded(code) = assert_script(RECORDED + code, env: { "LIBOPENCL_SO" => RecorderLibrary.build })

  def test_the_driver_s_events_go_when_they_are_complete_and_not_before
    recorded(<<~RUBY)
      report[OpenCL::RUNNING]
      held = launch[600]
      same "while they run", [Recorder.live - before, held[7].command_execution_status], [600, OpenCL::RUNNING]
      report[OpenCL::COMPLETE]
      queue.finish
      same "afterwards, only the one that was looked at", Recorder.live - before, 1
      held += launch[10_000]
      check "with no wait, few are left", Recorder.live - before < 300
      same "misuses", Recorder.misuses, 0
    RUBY
  end

  def test_a_wait_behind_them_on_a_cpu_can_be_interrupted_and_loses_none
    recorded(<<~RUBY)
      require "timeout"
      Recorder.script(OpenCL::DEVICE_TYPE, [OpenCL::DEVICE_TYPE_CPU].pack("Q"))
      queue = context.create_command_queue(queue.device.partition_equally.first)
      first = launch[1024]
      GC.disable
      before = Recorder.live
      report[OpenCL::RUNNING]
      launch[100]
      same "the wait", (Timeout.timeout(0.05) { queue.finish } rescue $!.class), Timeout::Error
      same "while they run", Recorder.live - before, 100
      report[OpenCL::COMPLETE]
      queue.finish
      same "afterwards", [Recorder.live - before, Recorder.misuses], [0, 0]
    RUBY
  end

  def test_a_failure_is_remembered
    recorded(<<~RUBY)
      report[OpenCL::OUT_OF_RESOURCES]
      failed = launch[256]
      same "live events", Recorder.live, before
      same "the stand-in", Recorder.calls { failed[9].hash }, ["clCreateUserEvent(context)", "clSetUserEventStatus(event, -5)"]
    RUBY
  end
end
