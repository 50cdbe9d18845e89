# frozen_string_literal: true

module Model
  # The steps that enqueue. Each changes the model at once, and waits for the earlier users of its memory.
  module Commands
    def write(buffer = pick(@buffers), host = pick(@hosts))
      at, count = span(buffer, host)
      sent_as_it_is = host.object.is_a?(String) && host.idle?
      buffer.words[at, count] = host.words.first(count)
      enqueue("write #{count} words at #{at}", buffer, host, may_block: true) do |queue, options|
        queue.enqueue_write_buffer(buffer.object, host.object, offset: 4 * at, size: 4 * count, **options)
      end
      overwrite(host) if sent_as_it_is && chance(3)
    end

    def read(buffer = pick(@buffers), host = pick(@hosts))
      at, count = span(buffer, host)
      host.words[0, count] = buffer.words[at, count]
      enqueue("read #{count} words at #{at}", buffer, host, may_block: true) do |queue, options|
        queue.enqueue_read_buffer(buffer.object, host.object, offset: 4 * at, size: 4 * count, **options)
      end
    end

    def copy
      to, from = @buffers.sample(2, random: @random)
      at, count = span(to, from)
      to.words[at, count] = from.words.first(count)
      enqueue("copy #{count} words to #{at}", to, from) do |queue, options|
        queue.enqueue_copy_buffer(from.object, to.object, dst_offset: 4 * at, size: 4 * count, **options)
      end
    end

    def fill(buffer = pick(@buffers))
      pattern = [word].tap { buffer.words.fill(_1.first) }.pack("L")
      enqueue("fill", buffer) { |queue, options| queue.enqueue_fill_buffer(buffer.object, pattern, **options) }
      pattern.replace("gone")
    end

    def launch
      to, from = @buffers.sample(2, random: @random)
      salt = word
      count = [to, from].map { _1.words.size }.min
      count.times { to.words[_1] = ((to.words[_1] * 3) + from.words[_1] + salt) & 0xFFFF_FFFF }
      by_name = chance(2)
      enqueue(by_name ? "call by name" : "launch", to, from) do |queue, options|
        next @kernels.blend(queue, count, to.object, from.object, salt, **options) if by_name

        kernel = @kernels.create_kernel("blend").tap { _1.set_args(to.object, from.object, OpenCL::UInt1.new(salt)) }
        queue.enqueue_ndrange_kernel(kernel, [count], **options).tap { kernel.release if salt.odd? }
      end
    end

    def map(buffer = pick(@buffers))
      pointer = nil
      flags = OpenCL::MapFlags::READ | OpenCL::MapFlags::WRITE
      mapping = enqueue("map", buffer) do |queue, options|
        event, pointer = queue.enqueue_map_buffer(buffer.object, flags, **options)
        event
      end
      wait(mapping)
      same "the mapping of #{buffer}", pointer.read_array_of_uint32(buffer.words.size), buffer.words
      check_backing(buffer) if buffer.backing
      pointer.put_uint32(0, buffer.words[0] = word)
      enqueue("unmap", buffer) { |queue, options| queue.enqueue_unmap_mem_object(buffer.object, pointer, **options) }
    end

    def callback
      return unless (command = pick(pick(@queues).commands))

      note "set a callback on #{command.queue}"
      @callbacks_due += 1
      called = @called
      command.event.set_callback(OpenCL::COMPLETE) { |_, status| called << status.to_i }
    end

    private

    # An offset in the first and a length that fit both, in words.
    def span(first, second)
      at = chance(2) ? 0 : @random.rand(first.words.size)
      most = [first.words.size - at, second.words.size].min
      [at, chance(2) ? most : @random.rand(1..most)]
    end

    def enqueue(what, *memories, may_block: false)
      queue = pick(@queues)
      gate = pick(@gates) if chance(4)
      earlier = [*memories.filter_map(&:last), *gate]
      blocking = may_block && chance(4) && queue.gates_after(earlier).empty?
      note "#{"blocking " if blocking}#{what}: #{memories.join(", ")} on #{queue}#{" behind a gate" if gate}"
      command = queue.enqueue(earlier) { yield queue.object, { event_wait_list: _1, blocking: (true if blocking) }.compact }
      memories.each { _1.last = command }
      blocking ? command.tap(&:done!) : sometimes_release_event(command)
    end

    # A marker takes the place of the event. PoCL's waits for all earlier commands, whatever its wait list.
    def sometimes_release_event(command)
      return command unless chance(8) && command.queue.commands.flat_map(&:gates).all? { command.gates.include?(_1) }

      note "release its event"
      event = command.event
      command.event = command.queue.object.enqueue_marker([event])
      event.release
      command
    end
  end
end
