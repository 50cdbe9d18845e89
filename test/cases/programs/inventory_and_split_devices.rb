# frozen_string_literal: true

# Lists platforms and devices, ranks them, then runs a kernel on a one-unit sub-device.
require_relative "../../support/case"

check "at least one platform", !OpenCL.platforms.empty?
OpenCL.platforms.each do |platform|
  %i[name vendor version profile].each { |key| check "platform #{key}", platform.send(key).is_a?(String) }
  same "platform to_s", platform.to_s, platform.name
  same "platform version number", platform.version_number, platform.version[/\d+\.\d+/].to_f
  check "platform extensions are words", platform.extensions.grep(/\s/).empty?

  platform.devices.each do |dev|
    puts "#{platform}: #{dev} (#{dev.type}, #{dev.global_mem_size >> 20} MiB)"
    check "name has no terminator", !dev.name.include?("\0")
    same "device knows its platform", dev.platform.name, platform.name
    same "booleans are 0 or 1", dev.available, 1
    same "predicates are true or false", dev.available?, true
    same "one limit per dimension", dev.max_work_item_sizes.length, dev.max_work_item_dimensions
    check "type is a bitfield", dev.type.is_a?(OpenCL::Device::Type)
    check "profiling is offered", dev.queue_properties.names.include?("PROFILING_ENABLE")
    check "single precision has infinities", dev.single_fp_config.include?(OpenCL::Device::FPConfig::INF_NAN)
    check "local memory kind", %w[LOCAL GLOBAL].include?(dev.local_mem_type.name)
    next if platform.version_number < 3.0

    same "numeric version", dev.numeric_version.major, dev.version_number.floor
    same "versioned extensions", dev.extensions_with_version.map(&:name) - dev.extensions, []
  end
end

usable = OpenCL.platforms.flat_map(&:devices).select { |dev| dev.available.positive? && dev.type.to_s.include?("CPU") }
whole = usable.max_by { |dev| dev.max_compute_units * dev.max_clock_frequency }
check "equal partitions are offered", whole.partition_properties.map(&:name).include?("EQUALLY")

parts = whole.partition_equally(1)
same "one part per unit", parts.map(&:max_compute_units), [1] * whole.max_compute_units
same "parent", parts.first.parent_device.to_ptr.address, whole.to_ptr.address
same "how it was split", parts.first.partition_type.map(&:to_i), [OpenCL::Device::PARTITION_EQUALLY, 1, 0]
same "split by counts", whole.partition_by_counts(1).map(&:max_compute_units), [1]

context = OpenCL.create_context(parts.first)
queue = context.create_command_queue(parts.first)
program = context.create_program_with_source("kernel void cubes(global int *v) { int i = get_global_id(0); v[i] = i * i * i; }").build
result = NArray.int(6)
buffer = context.create_buffer(result.size * result.element_size)
program.cubes(queue, [6], buffer)
queue.enqueue_read_buffer(buffer, result, blocking: true)
same "cubes", result.to_a, [0, 1, 8, 27, 64, 125]

puts "ok"
