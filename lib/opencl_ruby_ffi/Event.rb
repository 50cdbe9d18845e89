# frozen_string_literal: true

require_relative "internal/handle"

module OpenCL
  # Waits until the events are complete. Other threads run meanwhile, and an interrupt ends the wait.
  # @param event_list [Event, Array<Event>]
  # @return [nil]
  # @raise [Error::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST] if a command failed
  def self.wait_for_events(event_list) = Native.wait(event_list)

  # The progress of one command, or a user event, which the program sets.
  class Event
    Queries.define(self, :object, "EVENT_",
                   nil => { CommandQueue => "command_queue", CommandType => "command_type",
                            integer: "reference_count" })
    Queries.define(
      self, :profiling, "",
      nil => { integer: %w[queued submit start end].map { "profiling_command_#{_1}" }.join(" ") },
      2.0 => { integer: "profiling_command_complete" }
    )

    # @return [Context]
    def context
      memo!(:context) do
        Features.met?(self, 1.1) ? Queries.once(self, :object, CONTEXT, Context) : command_queue.context
      end
    end

    # @return [Platform]
    def platform = memo!(:platform) { context.platform }

    # @return [CommandExecutionStatus] negative if the command failed
    def command_execution_status = CommandExecutionStatus.send(:reported, Native.status(self))

    # Waits until the command is complete, as {OpenCL.wait_for_events} does.
    # @return [self]
    def wait = tap { Native.wait(self) }

    # Waits for the command, which must be of a queue with `PROFILING_ENABLE`.
    # @return [::Float] the seconds that it ran on the device
    def duration = (wait.profiling_command_end - profiling_command_start) / 1e9

    # Sets a user event.
    # @param execution_status [Integer] `COMPLETE`, or a negative number to fail the commands that wait for it
    # @return [self]
    def set_user_event_status(execution_status)
      Native.set_status(self, execution_status)
      Dispatcher.deliver_own
      Dispatcher.deliver_failure(self) if execution_status.to_i.negative?
      self
    end
    alias set_status set_user_event_status

    # @param status [Integer] `SUBMITTED`, `RUNNING` or `COMPLETE`
    # @option options [Object] :user_data for the block
    # @yield [event, status, user_data] once, when the command gets that far or fails
    # @return [self]
    def set_event_callback(status, options = {}, &block)
      Dispatcher.register(:event, block, options, dup) { Native.on_status(self, status, _1) }
      Dispatcher.deliver_failure(self)
      self
    end
    alias set_callback set_event_callback

    # Releasing the last handle to a user event that is unset fails it, since its commands could never run.
    # @return [nil]
    def release
      set_status(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) if !released? && Native.live? && last_handle!
      super
    end

    private

    # Each callback holds a handle too, which its block gets only once the event is set.
    def last_handle! = Native.owners_while_unset(self) == 1 + Dispatcher.count_on(self)

    def summary! = "#{command_type} (#{command_execution_status})"
  end
end
