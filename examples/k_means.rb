# frozen_string_literal: true

# Scatters points around four centres, and finds the centres again with k-means.
require "opencl_ruby_ffi/arrays"

xm = OpenCL::Arrays
truth = xm::SFloat[[0, 0], [8, 1], [2, 9], [10, 10]]
count, dimensions = truth.shape
points = truth.tile(50_000, 1) + xm::SFloat.new(50_000 * count, dimensions).rand_norm

labels = xm::Int32.new(count, 1).seq
centres = xm::SFloat[[3, 3], [6, 3], [3, 6], [6, 6]]
steps = (1..50).find do
  nearest = ((points[true, :new, true] - centres)**2).sum(2).argmin(axis: 1)
  members = xm::SFloat.cast(labels.eq(nearest))
  previous = centres
  centres = members.dot(points) / members.sum(1, keepdims: true)
  (centres - previous).abs.max < 1e-4
end

abort "wrong centres: #{centres.inspect}" unless steps && (centres - truth).abs.max < 0.05
puts "#{count} centres of #{points.shape.first} points found in #{steps} steps: ok"
