# frozen_string_literal: true

require "json"

module OpenCL
  # Turns the commands of a trace into Chrome's trace format.
  class Trace
    Command = ::Struct.new(:event, :bytes, :kernel)

    def self.record(path)
      Native.start_trace
      begin
        # Opened first, so that a bad path does not cost a whole run.
        file = File.open(File.path(path), "w")
        finished = [yield]
        finished.first
      ensure
        rows = Native.stop_trace
        file&.write(JSON.generate(new(rows, finished).to_h))
        file&.close
      end
    end

    # Unfinished commands are waited for, unless that could take for ever.
    def initialize(rows, wait)
      commands = rows.map { Command.new(*_1) }
      Native.wait_quietly(commands.map(&:event)) if wait && !Native.needs_caller?
      @lanes = commands.group_by { _1.event.command_queue }.transform_values { |lane| lane.select { timed?(_1.event) } }
    end

    # A process for each device, since each has a clock of its own, and a thread for each queue.
    def to_h
      events = @lanes.group_by { |queue, _| queue.device }.each.with_index(1).flat_map do |(device, lanes), pid|
        origin = lanes.flat_map(&:last).map { _1.event.profiling_command_start }.min
        events = lanes.flat_map { |queue, lane| lane_events(queue, lane, pid, origin) }
        [label("process_name", device.name, pid:), *events]
      end
      { traceEvents: events, displayTimeUnit: "ns" }
    end

    private

    def timed?(event)
      event.command_execution_status == COMPLETE && event.profiling_command_end
    rescue Error::PROFILING_INFO_NOT_AVAILABLE
      false
    end

    def lane_events(queue, lane, pid, origin)
      tid = @lanes.keys.index(queue) + 1
      [label("thread_name", "queue #{tid}", pid:, tid:), *lane.map { slice(_1, origin).merge(pid:, tid:) }]
    end

    def label(kind, name, **place)
      { ph: "M", name: kind, args: { name: name.dup.force_encoding("UTF-8").scrub }, **place }
    end

    def slice(command, origin)
      start = command.event.profiling_command_start
      name, size = command.kernel
      { ph: "X", name: name || command.event.command_type.name.downcase, cat: name ? "kernel" : "command",
        ts: (start - origin) / 1000.0, dur: [command.event.profiling_command_end - start, 0].max / 1000.0,
        args: { bytes: command.bytes, global_work_size: size }.compact }
    end
  end
  private_constant :Trace
end
