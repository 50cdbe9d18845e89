# frozen_string_literal: true

module Model
  # A command or a user event, and those that must end before it can.
  class Command
    attr_accessor :event
    attr_reader :queue

    def initialize(event, queue = nil, earlier = [])
      @event = event
      @queue = queue
      @earlier = earlier.reject(&:done?)
      @gates = queue ? @earlier.flat_map(&:gates).uniq : [self]
    end

    # The unset user events that hold it back.
    def gates = @gates.reject(&:done?)

    # Whether the program has waited for it, or for one that follows it.
    def done? = @earlier.nil?

    def done!
      earlier = @earlier
      @earlier = nil
      earlier&.each(&:done!)
    end
  end

  # A command queue, and the commands that it was given.
  class Queue
    attr_reader :object, :commands

    def initialize(name, context, ordered)
      @name = "#{name}(#{ordered ? "in order" : "out of order"})"
      @ordered = ordered
      @object = context.create_command_queue(context.devices.first, properties: ordered ? 0 : OpenCL::QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
      @commands = []
    end

    def to_s = @name

    # The gates that a command after `earlier` would wait for.
    def gates_after(earlier) = (earlier + implied).flat_map(&:gates).uniq

    # The block enqueues the command, given its wait list. That names only what the queue's order does not imply.
    def enqueue(earlier)
      listed = earlier.reject { _1.done? || (@ordered && _1.queue == self) }.uniq
      listed.each { _1.queue&.flush unless _1.queue == self }
      Command.new(yield(listed.map(&:event)), self, earlier + implied).tap { @commands << _1 }
    end

    # A command that follows all the others.
    def marker = Command.new(@object.enqueue_marker, self, @commands).tap { @commands << _1 }

    def flush = @object&.flush

    def release
      @object.release
      @object = nil
    end

    private

    def implied = @ordered ? @commands.last(1) : []
  end
end
