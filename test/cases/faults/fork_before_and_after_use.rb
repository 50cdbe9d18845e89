# frozen_string_literal: true

# A child forked before first use can compute; one forked after it computes or raises, and never hangs.
require_relative "../../support/case"

def round_trip(context, queue)
  sent = NArray.int(64).indgen!
  back = NArray.int(64)
  buffer = context.create_buffer(256)
  queue.enqueue_write_buffer(buffer, sent, blocking: true)
  queue.enqueue_read_buffer(buffer, back, blocking: true)
  abort "wrong data" unless back == sent
end

def in_child(what, &)
  pid = fork(&)
  waiter = Process.detach(pid)
  unless waiter.join(6)
    Process.kill(:KILL, pid)
    abort "#{what}: the child hung"
  end
  abort "#{what}: #{waiter.value}" unless waiter.value.success?
end

in_child("before first use") { round_trip(*open_device) }

handles = open_device
round_trip(*handles)
in_child("after first use") do
  round_trip(*handles)
rescue NameError
  raise
rescue StandardError
  nil
end
round_trip(*handles)
puts "ok"
