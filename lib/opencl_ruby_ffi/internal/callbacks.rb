# frozen_string_literal: true

module OpenCL
  # Keeps the blocks that drivers may call, and runs them on Ruby threads.
  #
  # Blocks run one after another, in the order of their notices. When one takes long, it may be waiting for another,
  # so the rest go on in a new thread.
  module Callbacks
    # `subject` is what the block is told about; never the object whose destruction it waits for.
    Entry = ::Struct.new(:kind, :block, :user_data, :subject)

    # Seconds that a block may hold up the others.
    PATIENCE = 0.02

    @entries = {}
    @last_id = @delivered = 0
    @lock = Mutex.new

    class << self
      # Keeps `block` under a new number, which it yields for the driver. The block is dropped if that fails.
      def register(kind, block, options, subject = nil)
        OpenCL.send(:refuse, INVALID_VALUE, nil, "a block is needed") unless block
        entry = Entry.new(kind, block, user_data(options), subject)
        id = @lock.synchronize { enter(entry) }
        yield(id).tap { deliver_own }
      rescue StandardError
        @entries.delete(id)
        raise
      end

      # Runs `block` when the driver destroys the object. It is told the address, in a form that cannot be used.
      def on_destruction(handle, options, block)
        address = FFI::Pointer.new(Native.address(handle)).slice(0, 0)
        register(:plain, block, options, [handle.is_a?(Mem) ? address : remains(handle.class, address)]) do |id|
          Native.on_destruction(handle, id)
        end
        handle
      end

      # What a block receives for `:user_data`: a pointer for memory, as FFI gave it, and anything else as it is.
      def user_data(options)
        case (data = Native.options(options)[:user_data])
        when nil then FFI::Pointer::NULL
        when String then FFI::MemoryPointer.from_string(data)
        else data.respond_to?(:to_ptr) ? pointer_holding(data) : data
        end
      end

      # Runs the callbacks that the driver made during this thread's own call, so that they are done when it returns.
      def deliver_own
        while (notice = Native.take_notice(true))
          deliver(*notice)
        end
      end

      # Some drivers never call back for a command that failed.
      def deliver_failures(ids = @entries.keys) = ids.each { deliver(_1, 0) if failure(@entries[_1]) }

      def call(block, *arguments)
        block.call(*arguments)
      rescue StandardError, ScriptError => e
        report(e)
      end

      private

      def enter(entry)
        @entries[@last_id += 1] = entry
        start_watcher unless @watcher&.alive?
        @last_id
      end

      # In a method of its own, so that the thread's block sees no entry and keeps none alive.
      def start_watcher = @watcher = start("opencl-watcher") { watch }

      def pointer_holding(data)
        pointer = data.to_ptr
        pointer.frozen? || pointer.equal?(data) ? pointer : pointer.tap { _1.instance_variable_set(:@user_data, data) }
      end

      def remains(type, address)
        type.allocate.tap { |dead| %i[to_ptr pointer].each { dead.define_singleton_method(_1) { address } } }
      end

      def deliver(id, message)
        @delivered += 1
        entry = message && @entries[id]&.kind == :report ? @entries[id] : @entries.delete(id)
        call(entry.block, *arguments(entry, message)) if entry && message
      ensure
        Native.reply(id) if message
      end

      def arguments(entry, message)
        case entry.kind
        when :event then [entry.subject, failure(entry) || message, entry.user_data]
        when :report then [message.first, pointer_to(message.last), message.last.bytesize, entry.user_data]
        when :native then [pointer_to(message)]
        else [*entry.subject, entry.user_data]
        end
      end

      def pointer_to(bytes) = bytes.empty? ? FFI::Pointer::NULL : Native.memory(bytes)

      def failure(entry) = entry&.kind == :event && Native.status(entry.subject).then { _1.negative? && _1 }

      def report(error) = $stderr.write("opencl_ruby_ffi: a callback raised #{error.full_message(highlight: false)}")

      # Lives for as long as any block is kept, so that it keeps no program from joining all its threads.
      def watch
        until @lock.synchronize { @entries.empty? && (@watcher = nil).nil? }
          next unless Native.await_notice

          turn = @turn = Object.new
          runner = start("opencl-callbacks") { run(turn) }
          seen = nil
          seen = @delivered until runner.join(PATIENCE) || seen == @delivered
        end
      end

      def run(turn)
        while @turn.equal?(turn) && (notice = Native.take_notice(false))
          deliver(*notice)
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
  private_constant :Callbacks
end
