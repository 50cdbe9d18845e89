# frozen_string_literal: true

module Model
  # The steps that set user events, wait, and interrupt waits.
  module Waits
    # What ends a wait from outside.
    class Interruption < StandardError; end

    def new_gate
      note "make a gate"
      @gates << Command.new(@context.create_user_event)
    end

    def open_gate(gate = pick(@gates))
      return unless @gates.delete(gate)

      note "open a gate"
      gate.event.set_status(OpenCL::COMPLETE)
      gate.done!
    end

    def finish(queue = pick(@queues))
      past_gates(queue.commands.flat_map(&:gates).uniq, "finish #{queue}") { queue.object.finish }
      queue.commands.each(&:done!)
    end

    def wait(command = pick(pick(@queues).commands))
      return unless command

      command.queue.flush
      polling = chance(4)
      past_gates(command.gates, "#{polling ? "poll" : "wait for"} a command of #{command.queue}") do
        polling ? (sleep 0.0002 until command.event.command_execution_status.to_i <= 0) : OpenCL.wait_for_events(command.event)
      end
      same "its status", command.event.command_execution_status.to_i, OpenCL::COMPLETE
      command.done!
    end

    def interrupt_wait
      queue = pick(@queues)
      return unless (command = pick(queue.commands.select { _1.gates.any? }))

      finishing = chance(2)
      note "interrupt #{finishing ? "a finish" : "a wait"} on #{queue}"
      interrupted { finishing ? queue.object.finish : OpenCL.wait_for_events(command.event) }
    end

    # It may or may not move its data, so it reads what the host object has already.
    def interrupt_read
      return unless (gate = pick(@gates)) && (host = pick(@hosts.select(&:idle?)))

      queue = pick(@queues)
      note "interrupt a blocking read into #{host} on #{queue}"
      buffer = @context.create_buffer(host.bytes.size, flags: OpenCL::Mem::COPY_HOST_PTR, host_ptr: host.bytes)
      interrupted { queue.object.enqueue_read_buffer(buffer, host.object, blocking: true, event_wait_list: gate.event) }
      queue.enqueue([gate, *queue.commands]) { queue.object.enqueue_marker(_1) }
      host.last = queue.marker
    end

    # On a queue of its own, since what a failure does to later commands is up to the driver.
    def fail_gate
      return unless (host = pick(@hosts.select(&:idle?))) && (buffer = pick(@buffers.select(&:idle?)))

      queue = Queue.new("a new queue", @context, chance(2))
      gate = @context.create_user_event
      note "read #{buffer} into #{host} on #{queue}, behind a gate that fails"
      event = queue.object.enqueue_read_buffer(buffer.object, host.object, event_wait_list: gate)
      fail_under(gate, event)
      queue.object.finish if chance(2)
      check_host(host)
    end

    private

    # Opens the gates before the wait, or from another thread during it.
    def past_gates(gates, what, &wait)
      during = gates.any? && chance(2)
      gates.each { open_gate(_1) } unless during
      note what
      return yield unless during

      waiter = asleep(&wait)
      gates.each { open_gate(_1) }
      waiter.join
    end

    def asleep(&block)
      Thread.new { (Thread.current.report_on_exception = false) || block.call }.tap { Thread.pass until _1.stop? }
    end

    def interrupted(&wait)
      waiter = asleep(&wait)
      same "whether the wait goes on", waiter.alive?, true
      return waiter.kill.join if chance(2)

      waiter.raise(Interruption)
      raises(Interruption) { waiter.join }
    end

    def fail_under(gate, event)
      statuses = Thread::Queue.new
      watched = [gate, event].select { chance(2) }
      watched.each { |one| one.set_callback(OpenCL::COMPLETE) { |_, status| statuses << status.to_i } }
      waiter = asleep { OpenCL.wait_for_events(event) } if chance(2)
      chance(2) ? gate.release : gate.set_status(-1)
      raises(OpenCL::Error::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) { waiter ? waiter.join : OpenCL.wait_for_events(event) }
      watched.each { same "whether a callback was told of the failure", statuses.pop.negative?, true }
    end
  end
end
