# frozen_string_literal: true

require_relative "Mem"

module OpenCL
  class Context
    # @option options [Integer, Array<Integer>] :flags from {Mem::Flags}
    # @return [Pipe]
    def create_pipe(packet_size, max_packets, options = {})
      Native.create_pipe(self, flags!(options), packet_size, max_packets)
    end
  end

  # A queue of packets from one kernel to another.
  class Pipe
    Queries.define(self, :pipe, "PIPE_",
                   nil => { integer: "packet_size max_packets" }, 3.0 => { pointers: "properties" })

    private

    def summary! = "#{packet_size}x#{max_packets}#{flags_note!}"
  end
end
