# frozen_string_literal: true

module Model
  # The steps that make objects and give them up, whether or not commands still use them.
  module Lifetimes
    # The least that LibC.release overwrites, and sizes on both sides of what Ruby keeps inside a String's own slot.
    SIZES = [4, 5, 64, 300].freeze

    def new_queue = @queues << Queue.new(name("queue"), @context, chance(2))
    def new_host = @hosts << make_host

    def new_buffer
      host = make_host
      using = chance(2)
      flags = using ? OpenCL::Mem::USE_HOST_PTR : OpenCL::Mem::COPY_HOST_PTR
      buffer = Memory.new(name("buffer"), @context.create_buffer(host.bytes.size, flags:, host_ptr: host.object), host.words.dup)
      note "#{buffer} #{using ? "uses" : "copies"} #{host}"
      using ? buffer.backing = host : overwrite(host)
      @buffers << buffer
    end

    def drop_queue
      queue = @queues.delete(pick(@queues))
      note "release #{queue}"
      queue.release
      @released << queue
      new_queue
    end

    def drop_buffer
      buffer = @buffers.delete(pick(@buffers))
      releasing = chance(2)
      note "#{releasing ? "release" : "drop"} #{buffer}"
      buffer.object.release if releasing
      new_buffer
    end

    def drop_host
      give_up(@hosts.delete(pick(@hosts)))
      new_host
    end

    def drop_backing
      return unless (buffer = pick(@buffers.select(&:backing)))

      # Emptying a String is a change to it, not a free.
      give_up(buffer.backing) unless buffer.backing.object.is_a?(String)
      buffer.backing = nil
    end

    def collect
      compacting = chance(4)
      note compacting ? "compact" : "collect"
      compacting ? GC.compact : GC.start(full_mark: chance(2))
      SIZES.each { |size| 20.times { ["\xDD" * 4 * size, FFI::MemoryPointer.new(4 * size)] } }
    end

    private

    def make_host
      label = pick(KINDS.keys + %i[string string])
      size = pick(SIZES)
      Memory.new(name(label), KINDS[label].make.call(4 * size), Array.new(size), nil, KINDS[label]).tap { overwrite(_1) }
    end

    # A free may be refused while the memory is in use, and is otherwise put off.
    def give_up(host)
      freeing = host.kind.free && chance(2)
      note "#{freeing ? "free" : "drop"} #{host}"
      host.kind.free.call(host.object) if freeing
    rescue RuntimeError => e
      raise unless e.message.match?(/locked|using it/) && (!host.idle? || @buffers.any? { _1.backing.equal?(host) })
    end
  end
end
