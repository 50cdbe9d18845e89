# frozen_string_literal: true

# Hides a plane in noisy points of 20 dimensions, and finds it again by principal component analysis.
require "opencl_ruby_ffi/arrays"

xm = OpenCL::Arrays
count = 50_000
plane, = xm::Linalg.qr(xm::SFloat.new(20, 2).rand_norm, mode: "economic")
spreads = xm::SFloat[5, 2]
noise = xm::SFloat.new(count, 20).rand_norm(0, 0.1)
points = (xm::SFloat.new(count, 2).rand_norm * spreads).dot(plane.transpose) + noise + 3

values, _, directions = xm::Linalg.svd(points - points.mean(0), job: "S")
deviations = values / Math.sqrt(count - 1)
explained = (values[0...2]**2).sum / (values**2).sum

# A direction is found only up to its sign.
alignment = directions[0...2, true].dot(plane).diagonal.abs
abort "wrong directions: #{alignment.inspect}" unless alignment.min > 0.999
abort "wrong deviations: #{deviations.inspect}" unless (deviations[0...2] - spreads).abs.max < 0.1
puts "2 of 20 components explain #{(100 * explained).round(1)}% of the variance of #{count} points: ok"
