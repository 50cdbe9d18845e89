# frozen_string_literal: true

# Finds the edges of a test card with a Sobel filter, and writes them as a picture: ruby edge_filter.rb [edges.pgm]
require "opencl_ruby_ffi/arrays"

WIDTH = 640
HEIGHT = 400
path = ARGV.first || "edges.pgm"

xm = OpenCL::Arrays
x = xm::SFloat.new(WIDTH).seq(-WIDTH / 2)
y = xm::SFloat.new(HEIGHT, 1).seq(-HEIGHT / 2)
card = (((x**2) + (y**2)) / 4096).floor % 2 * 60

# Each slice is a view, so that the whole filter is one kernel.
at = ->(row, column) { card[row..(row - 3), column..(column - 3)] }
across = at[0, 2] + (2 * at[1, 2]) + at[2, 2] - at[0, 0] - (2 * at[1, 0]) - at[2, 0]
down = at[2, 0] + (2 * at[2, 1]) + at[2, 2] - at[0, 0] - (2 * at[0, 1]) - at[0, 2]
edges = xm::UInt8.cast(xm::NMath.sqrt((across**2) + (down**2)).round.clip(0, 255))

pixels = card.to_a
expected = Array.new(HEIGHT - 2) do |row|
  Array.new(WIDTH - 2) do |column|
    block = pixels[row, 3].map { _1[column, 3] }
    slopes = [block, block.transpose].map { |lines| lines.map { _1[2] - _1[0] }.then { _1.sum + _1[1] } }
    Math.hypot(*slopes).round.clamp(0, 255)
  end
end
abort "wrong pixels" unless edges.to_a == expected
File.binwrite(path, "P5 #{WIDTH - 2} #{HEIGHT - 2} 255\n".b + edges.to_binary)
puts "wrote #{path}: ok"
