# frozen_string_literal: true

# Blurs a test card through a sampler, and writes it as a picture: ruby image_filter.rb [blurred.ppm]
require "opencl_ruby_ffi"

WIDTH = 320
HEIGHT = 200
path = ARGV.first || "blurred.ppm"

context = OpenCL.create_context
queue = context.create_command_queue
program = context.build_program(<<~CL)
  kernel void blur(read_only image2d_t from, write_only image2d_t to, sampler_t edges) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    uint4 sum = 0;
    for (int y = -2; y <= 2; y++)
      for (int x = -2; x <= 2; x++) sum += read_imageui(from, edges, at + (int2)(x, y));
    write_imageui(to, at, sum / 25);
  }
CL

card = Array.new(HEIGHT) do |y|
  Array.new(WIDTH) { |x| [x * 255 / WIDTH, y * 255 / HEIGHT, ((x / 20) + (y / 20)).odd? ? 255 : 0, 255] }
end
format = OpenCL::ImageFormat.new(OpenCL::ChannelOrder::RGBA, OpenCL::ChannelType::UNSIGNED_INT8)
from, to = Array.new(2) { context.create_image_2d(format, WIDTH, HEIGHT) }
edges = context.create_sampler(normalized_coords: false, addressing_mode: OpenCL::AddressingMode::CLAMP_TO_EDGE)

bytes = card.flatten.pack("C*")
queue.enqueue_write_image(from, bytes, blocking: true)
program.blur(queue, [WIDTH, HEIGHT], from, to, edges)
queue.enqueue_read_image(to, bytes, blocking: true)
blurred = bytes.unpack("C*").each_slice(4).to_a

# Checks the pixels of a diagonal.
(2...(HEIGHT - 2)).each do |at|
  around = card[at - 2, 5].flat_map { _1[at - 2, 5] }
  abort "wrong pixel at #{at}" unless blurred[(at * WIDTH) + at] == around.transpose.map { _1.sum / 25 }
end
File.binwrite(path, "P6 #{WIDTH} #{HEIGHT} 255\n".b + blurred.flat_map { _1.first(3) }.pack("C*"))
puts "wrote #{path}: ok"
