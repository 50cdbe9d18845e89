# frozen_string_literal: true

module Model
  # The steps that compare host objects with the model, and change them as a program may.
  module Checks
    # Idle memory holds the model's words, and is not locked.
    def check_host(host = pick(@hosts.select(&:idle?)))
      return unless host

      note "check and change #{host}"
      same host.name, host.kind.get.call(host.object).unpack("L*"), host.words
      keep_copy(host)
      overwrite(host)
    end

    # A change to a String under USE_HOST_PTR reaches the next command.
    def change_string
      return unless (buffer = pick(@buffers.select { _1.idle? && _1.backing&.object.is_a?(String) }))

      note "change #{buffer.backing} under #{buffer}"
      keep_copy(buffer.backing)
      overwrite(buffer.backing)
      buffer.words = buffer.backing.words.dup
    end

    # One refusal is the gem's and the other the driver's.
    def refusal
      return unless (host = pick(@hosts.select(&:idle?)))

      note "refuse a read into #{host}"
      too_long = chance(2)
      buffer = @context.create_buffer(4096, flags: too_long ? 0 : OpenCL::Mem::HOST_NO_ACCESS)
      raises(too_long ? OpenCL::Error::INVALID_VALUE : OpenCL::Error::INVALID_OPERATION) do
        pick(@queues).object.enqueue_read_buffer(buffer, host.object, size: host.bytes.size + (too_long ? 1 : 0))
      end
      check_host(host)
    end

    private

    # Only a map makes every driver bring the host's memory up to date.
    def check_backing(buffer)
      host = buffer.backing
      same "#{host} under #{buffer}", host.kind.get.call(host.object).unpack("L*"), buffer.words
      keep_copy(host)
    end

    def overwrite(host)
      host.words = Array.new(host.words.size) { word }
      host.kind.set.call(host.object, host.bytes)
    end

    # Ruby lets these share the String's bytes, yet they must never change.
    def keep_copy(host)
      return unless (text = host.object).is_a?(String) && chance(2)

      copy = pick([:dup.to_proc, :b.to_proc, -> { _1.byteslice(4..) }, -> { { _1 => true }.keys.first }]).call(text)
      @copies << [host.name, copy, copy.bytes]
    end

    def same(what, got, wanted)
      @checks += 1
      raise "#{what}: got #{got.inspect[0, 300]}, wanted #{wanted.inspect[0, 300]}" unless got == wanted
    end

    def raises(error)
      yield
    rescue error
      @checks += 1
    else
      raise "no #{error} was raised"
    end
  end
end
