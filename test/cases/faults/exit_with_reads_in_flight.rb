# frozen_string_literal: true

# A process that ends with non-blocking reads still running exits with status 0 and no crash report.
require_relative "../../support/case"
require "open3"
require "rbconfig"

if ARGV.first == "child"
  context, queue = open_device
  buffer = context.create_buffer(48 << 20)
  host = NArray.byte(48 << 20)
  20.times { queue.enqueue_read_buffer(buffer, host) }
  queue.flush
  exit
end

includes = $LOAD_PATH.map { |dir| "-I#{dir}" }
2.times do
  output, status = Open3.capture2e(RbConfig.ruby, *includes, __FILE__, "child")
  abort "crash at exit: #{output[/.*\[BUG\].*/]}" if output.include?("[BUG]")
  abort "unclean exit: #{status}" unless status.success?
end
puts "ok"
