# frozen_string_literal: true

require_relative "callback"

module OpenCL
  # Keeps the blocks that drivers may call, and runs them on Ruby threads.
  #
  # Blocks run one after another, in the order of the driver's calls. When one takes long, it may be waiting for
  # another, so the rest go on in a new thread. Nothing here takes a Mutex, which a signal handler or finalizer cannot.
  module Dispatcher
    # Seconds that a block may hold up the others.
    PATIENCE = 0.02

    # Some drivers never call back for a command that failed, so the events are looked at, this many seconds apart or
    # seldom enough to take a twentieth of the time.
    FAILURE_CHECK = 0.05

    @entries = {}
    # An event's address => the numbers of its callbacks.
    @on_event = {}
    @failed = []
    @last_id = @delivered = @next_check = 0

    class << self
      # Keeps `block` under a new number, which it yields for the driver. The block is dropped if that fails.
      def register(kind, block, options, subject = nil)
        OpenCL.send(:refuse, INVALID_VALUE, nil, "a block is needed") unless block
        id = enter(Callback.new(kind, block, options, subject))
        begin
          result = yield(id)
        rescue StandardError
          remove(id)
          raise
        end
        deliver_own
        result
      end

      # Runs `block` when the driver destroys the object.
      def on_destruction(handle, options, block)
        register(:plain, block, options, [Callback.remains(handle)]) { Native.on_destruction(handle, _1) }
        handle
      end

      # Runs the callbacks that the driver made during this thread's own call, so that they are done when it returns.
      def deliver_own
        while (message = Native.take_message(true))
          deliver(*message)
        end
      end

      def count_on(event) = @on_event.fetch(Native.address(event), {}).size

      # Runs the callbacks of `event`, if it has failed.
      def deliver_failure(event)
        @on_event[Native.address(event)]&.keys&.each { deliver(_1, 0) } if Native.status(event).negative?
      end

      # Reports what the block raises. An interrupt is the caller's, so one that would be taken for the block's own
      # error is held back until the block ends. A timeout is known by its class, and ends the block at once.
      def call(block, *arguments)
        timeout = HostObjects.loaded("Timeout::Error")
        held = { StandardError => :never, ScriptError => :never, **(timeout ? { timeout => :immediate } : {}) }
        Thread.handle_interrupt(held) do
          block.call(*arguments)
        rescue StandardError, ScriptError => e
          timeout && e.is_a?(timeout) ? raise : report(e)
        end
      end

      private

      def enter(entry)
        id = @last_id += 1
        @entries[id] = entry
        (@on_event[entry.event_address] ||= {})[id] = true if entry.event_address
        start_watcher unless @watcher&.alive?
        id
      end

      def remove(id)
        @entries.delete(id)&.tap do |entry|
          ids = @on_event[entry.event_address]&.tap { _1.delete(id) }
          @on_event.delete(entry.event_address) if ids&.empty?
        end
      end

      # In a method of its own, so that the thread's block sees no entry and keeps none alive.
      def start_watcher = @watcher = start("opencl-watcher") { watch }

      def deliver(id, message)
        @delivered += 1
        entry = message && @entries[id]&.repeats? ? @entries[id] : remove(id)
        call(entry.block, *entry.arguments(message)) if entry && message
      ensure
        Native.reply(id) if message
      end

      def report(error) = $stderr.write("opencl_ruby_ffi: a callback raised #{error.full_message(highlight: false)}")

      # Lives for as long as any block is kept, so that it keeps no program from joining all its threads.
      def watch
        run_due until @entries.empty?
        @watcher = nil
        # One may have come since the last look.
        start_watcher unless @entries.empty? || @watcher
      end

      def run_due
        posted = Native.await_message
        find_failures
        return unless posted || @failed.any?

        turn = @turn = Object.new
        runner = start("opencl-callbacks") { run(turn) }
        seen = nil
        seen = @delivered until runner.join(PATIENCE) || seen == @delivered
      end

      def find_failures
        return if (start = now) < @next_check

        @failed = @entries.keys.select { @entries[_1]&.failure }.map { [_1, 0] }
        @next_check = now + [FAILURE_CHECK, 20 * (now - start)].max
      end

      def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

      def run(turn)
        while @turn.equal?(turn) && (message = Native.take_message(false) || @failed.shift)
          deliver(*message)
        end
      rescue Exception => e # rubocop:disable Lint/RescueException -- nothing may stop the other callbacks
        report(e)
      end

      # The thread that asks may be masking interrupts, which a new one would inherit, and then outlast the process.
      def start(name, &body)
        Thread.new { Thread.handle_interrupt(Object => :immediate, &body) }.tap { _1.name = name }
      end
    end
  end
  private_constant :Dispatcher
end
