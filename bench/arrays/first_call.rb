# frozen_string_literal: true

# Times the first call of new expressions, and the build and first launch of hand-written kernels for them. Prints JSON.
# The caller turns the drivers' disk caches off.
require "json"
require "opencl_ruby_ffi/arrays"
require_relative "variants"

SIDE = 256
BY_HAND = {
  warm_up: "out[i] = x[i] - y[i];",
  axpy: "out[i] = 2.5f * x[i] + y[i];",
  option_price: <<~C,
    float spot = x[i] + 0.5f, years = y[i] + 0.5f, spread = 0.3f * sqrt(years);
    float d1 = (log(spot) + 0.065f * years) / spread, d2 = d1 - spread;
    out[i] = spot * 0.5f * (1 + erf(d1 * 0.70710678f)) - exp(-0.02f * years) * 0.5f * (1 + erf(d2 * 0.70710678f));
  C
  distance: <<~C,
    local float sums[64];
    uint t = get_local_id(0);
    sums[t] = (x[i] - y[i]) * (x[i] - y[i]);
    for (uint step = 32; step; step /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (t < step) sums[t] += sums[t + step];
    }
    if (t == 0) out[get_group_id(0)] = sums[0];
  C
  stencil: <<~C
    uint row = i / side, column = i % side;
    if (row && column && row < side - 1 && column < side - 1)
      out[(row - 1) * (side - 2) + column - 1] = (x[i - side] + x[i + side] + x[i - 1] + x[i + 1]) * 0.25f;
  C
}.freeze

arrays = OpenCL::Arrays
shapes = ArrayBench::Variants.shapes(SIDE**2, SIDE)
work = ArrayBench::Workloads.new(arrays, arrays::SFloat, shapes) { arrays::SFloat.new(*shapes[_1]).rand.evaluate }
work.define_singleton_method(:warm_up) { (x - y).evaluate.sum }
work.grid
buffers = Array.new(3) { arrays.context.create_buffer(([0.5] * (SIDE**2)).pack("f*")) }
time = lambda do |&block|
  start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
  block.call
  arrays.finish
  Process.clock_gettime(Process::CLOCK_MONOTONIC) - start
end

times = BY_HAND.to_h do |row, body|
  source = "kernel void by_hand(global const float *x, global const float *y, global float *out, uint side) {
              uint i = get_global_id(0); #{body} }"
  by_hand = time.call do
    program = arrays.context.create_program_with_source(source).build
    program.by_hand(arrays.queue, [SIDE**2], *buffers, OpenCL::UInt1.new(SIDE), local_work_size: [64])
  end
  [row, [by_hand, time.call { work.public_send(row).then { _1.evaluate if _1.is_a?(arrays::NArray) } }]]
end
puts JSON.generate(times.except(:warm_up))
