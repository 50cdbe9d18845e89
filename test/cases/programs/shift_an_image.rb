# frozen_string_literal: true

# Shifts an image through a sampler, then fills, copies and maps parts of it.
require_relative "../../support/case"

SOURCE = <<~CL
  kernel void shift_left(read_only image2d_t from, write_only image2d_t to, sampler_t how) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at, read_imagef(from, how, at + (int2)(1, 0)));
  }
CL

device = OpenCL.platforms.first.devices.first
check "images are supported", device.image_support?
context = OpenCL.create_context(device)
queue = context.create_command_queue(device)

rgba = OpenCL::ImageFormat.new(OpenCL::ChannelOrder::RGBA, OpenCL::ChannelType::FLOAT)
offered = context.supported_image_formats(OpenCL::Mem::IMAGE2D).map { |f| [f.channel_order.name, f.channel_data_type.name] }
check "RGBA float is offered", offered.include?(%w[RGBA FLOAT])

width = 4
height = 3
pixels = NArray.sfloat(4, width, height).indgen!
from = context.create_image_2d(rgba, width, height, flags: OpenCL::Mem::READ_ONLY)
to = context.create_image(rgba, OpenCL::ImageDesc.new(OpenCL::Mem::IMAGE2D, width, height))
check "an image is a memory object", from.is_a?(OpenCL::Image) && from.is_a?(OpenCL::Mem)
same "geometry", [to.width, to.height, to.element_size, to.type.name], [width, height, 16, "IMAGE2D"]
same "format", to.format.channel_order.to_i, OpenCL::ChannelOrder::RGBA
queue.enqueue_write_image(from, pixels, blocking: true)

sampler = context.create_sampler(normalized_coords: OpenCL::FALSE, addressing_mode: OpenCL::AddressingMode::CLAMP_TO_EDGE,
                                 filter_mode: OpenCL::FilterMode::NEAREST)
same "sampler", [sampler.normalized_coords, sampler.addressing_mode.name, sampler.filter_mode.name], [0, "CLAMP_TO_EDGE", "NEAREST"]

context.create_program_with_source(SOURCE).build.shift_left(queue, [width, height], from, to, sampler)
result = NArray.sfloat(4, width, height)
queue.enqueue_read_image(to, result, blocking: true)
expected = pixels.to_a.map { |row| row.drop(1) + [row.last] }
same "shifted", result.to_a, expected

queue.enqueue_fill_image(to, OpenCL::Float4.new(0.5, 0.25, 0.0, 1.0), origin: [2, 2, 0])
expected[2][2] = expected[2][3] = [0.5, 0.25, 0.0, 1.0]
queue.enqueue_copy_image(from, to, src_origin: [3, 2, 0], region: [1, 1, 1])
expected[0][0] = pixels.to_a[2][3]
flat = context.create_buffer(width * height * 16)
queue.enqueue_copy_image_to_buffer(to, flat)
queue.enqueue_read_buffer(flat, result, blocking: true)
same "filled and patched", result.to_a, expected

again = context.create_image_2d(rgba, width, height)
queue.enqueue_copy_buffer_to_image(flat, again)
_, memory, row_pitch, = queue.enqueue_map_image(again, OpenCL::MapFlags::READ, blocking: true)
same "mapped last row", memory.get_array_of_float32(2 * row_pitch, 4 * width), expected[2].flatten
queue.enqueue_unmap_mem_object(again, memory)
queue.finish

puts "ok"
