# frozen_string_literal: true

# Counts the primes below a million, with a share for each part of a device. A device that cannot split does it all.
require "opencl_ruby_ffi"

LIMIT = 1_000_000
SOURCE = <<~CL
  kernel void count_primes(uint first, uint step, global uint *count) {
    uint n = first + step * get_global_id(0), divisor = 2;
    while (divisor * divisor <= n && n % divisor) divisor++;
    if (n >= 2 && n < LIMIT && divisor * divisor > n) atomic_inc(count);
  }
CL

device = OpenCL.default_device
splits = device.partition_properties.include?(OpenCL::Device::Partition::EQUALLY) && device.max_compute_units > 1
parts = splits ? device.partition_equally(device.max_compute_units / 2) : [device]

# Start every part before waiting for any.
shares = parts.each_with_index.map do |part, index|
  context = OpenCL.create_context(part)
  queue = context.create_command_queue
  program = context.build_program(SOURCE, options: "-DLIMIT=#{LIMIT}")
  count = OpenCL::UInt1.new(0)
  counter = context.create_buffer(count)
  program.count_primes(queue, LIMIT.fdiv(parts.size).ceil, index, parts.size, counter)
  queue.enqueue_read_buffer(counter, count)
  [queue.flush, count]
end

total = shares.sum { |queue, count| queue.finish && count.s0 }
abort "counted #{total}" unless total == 78_498
puts "#{total} primes, counted on #{parts.size} part(s) of #{device.name}: ok"
