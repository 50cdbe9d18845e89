# frozen_string_literal: true

# Blurs a test card through a sampler, and writes it as a picture: ruby image_filter.rb [blurred.ppm]
require "opencl_ruby_ffi"
require "narray_ffi"

WIDTH = 320
HEIGHT = 200
path = ARGV.first || "blurred.ppm"

device = OpenCL.default_device
context = OpenCL.create_context(device)
queue = context.create_command_queue(device)
program = context.create_program_with_source(<<~CL).build
  kernel void blur(read_only image2d_t from, write_only image2d_t to, sampler_t edges) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    uint4 sum = 0;
    for (int y = -2; y <= 2; y++)
      for (int x = -2; x <= 2; x++) sum += read_imageui(from, edges, at + (int2)(x, y));
    write_imageui(to, at, sum / 25);
  }
CL

card = NArray.to_na(Array.new(HEIGHT) do |y|
  Array.new(WIDTH) { |x| [x * 255 / WIDTH, y * 255 / HEIGHT, ((x / 20) + (y / 20)).odd? ? 255 : 0, 255] }
end)
format = OpenCL::ImageFormat.new(OpenCL::ChannelOrder::RGBA, OpenCL::ChannelType::UNSIGNED_INT8)
from, to = Array.new(2) { context.create_image_2d(format, WIDTH, HEIGHT) }
edges = context.create_sampler(normalized_coords: false, addressing_mode: OpenCL::AddressingMode::CLAMP_TO_EDGE)

blurred = NArray.byte(4, WIDTH, HEIGHT)
queue.enqueue_write_image(from, card.to_type(NArray::BYTE))
program.blur(queue, [WIDTH, HEIGHT], from, to, edges)
queue.enqueue_read_image(to, blurred, blocking: true)

shifts = [*0..4].product([*0..4]).map { |x, y| card[true, x..(x - 5), y..(y - 5)] }
abort "wrong pixels" unless blurred[true, 2..-3, 2..-3].to_type(NArray::INT) == shifts.inject(:+) / 25
File.binwrite(path, "P6 #{WIDTH} #{HEIGHT} 255\n".b + blurred[0..2, true, true].to_s)
puts "wrote #{path}: ok"
