# frozen_string_literal: true

# Blurs an image with a Gaussian by multiplying spectra, and checks some pixels against the direct sum.
require "opencl_ruby_ffi/arrays"

xm = OpenCL::Arrays
radius = 12
image = xm::SFloat.new(480, 640).rand
offsets = xm::SFloat.new((2 * radius) + 1).seq(-radius)
bell = xm::NMath.exp(-(offsets**2) / (2 * (4.0**2)))
weights = bell.outer(bell) / (bell.sum**2)

# The full convolution has a border of the radius on each side.
blurred = xm::Pocketfft.fftconvolve(image, weights, type: xm::SFloat)[radius...-radius, radius...-radius]

[[radius, radius], [240, 320], [400, 17]].each do |row, column|
  direct = (image[(row - radius)..(row + radius), (column - radius)..(column + radius)] * weights).sum
  abort "wrong pixel at #{row}, #{column}" unless (blurred[row, column] - direct).abs < 1e-5
end
puts "#{blurred.shape.join(" by ")} pixels blurred with #{weights.size} weights: ok"
