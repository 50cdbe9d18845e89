# frozen_string_literal: true

# For `rake rbs:test`: asks every query that the device offers, and uses the values that no other program does.
require "opencl_ruby_ffi"

device = OpenCL.default_device
context = OpenCL.create_context(device)
queue = context.create_command_queue(device, properties: OpenCL::CommandQueue::PROFILING_ENABLE)
program = context.create_program_with_source("kernel void touch(global int *v) {}").build
kernel = program.create_kernel("touch")
buffer = context.create_buffer(256)
subjects = [device.platform, device, context, queue, program, kernel, kernel.args.first, buffer,
            buffer.create_sub_buffer(OpenCL::BUFFER_CREATE_TYPE_REGION, OpenCL::BufferRegion.new(0, 8)),
            program.touch(queue, 1, buffer).tap { queue.finish }, context.create_user_event]
if device.image_support?
  subjects << context.create_image_2d(OpenCL::ImageFormat.new(OpenCL::RGBA, OpenCL::FLOAT), 4, 4)
  subjects << context.create_sampler
end

OpenCL.const_get(:Queries)::ROWS.each do |row|
  # These need a GL texture or a USM pointer. The recorded specs ask them.
  next if %i[gl_texture allocation].include?(row.function)

  subjects.grep(row.owner).each do |subject|
    subject.public_send(row.name)
    subject.public_send(:"#{row.name}?") if row.boolean?
  rescue OpenCL::Error
    next
  end
end

OpenCL.constants.map { OpenCL.const_get(_1) }.grep(Class).select { _1 < OpenCL.const_get(:Vector) }.each do |type|
  vector = type.new(1)
  type.members.each { vector.public_send(:"#{_1}=", vector.public_send(_1)) }
  type.from_floats(vector.to_floats) if type.respond_to?(:from_floats)
end
