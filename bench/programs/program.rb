# frozen_string_literal: true

require_relative "../support/worker"

# Whole programs, in this gem or in Numo. Each file of them has a twin in Python, statement for statement.
module ProgramBench
  %i[SFloat Int32 UInt8 UInt32 NMath].each { const_set(_1, Bench::Worker::LIBRARY.const_get(_1)) }

  class << self
    def programs = @programs ||= {}

    # The block makes the inputs, and gives a lambda that does the work and gives a checksum. Only that is timed.
    def program(name, &setup) = programs[name.to_s] = setup

    def uniform(seed, shape, low = 0.0, high = 1.0)
      (SFloat.cast(random_bits(seed, shape.inject(:*))) * ((high - low) / 2.0**24) + low).reshape(*shape)
    end

    def integers(seed, shape, limit) = Int32.cast(random_bits(seed, shape.inject(:*)) % limit).reshape(*shape)

    # A layer's weights, scaled to keep the variance of its input.
    def weights(seed, inputs, outputs) = uniform(seed, [inputs, outputs], -1.0, 1.0) * Math.sqrt(3.0 / inputs)

    def mean_square(x) = Float((x * x).mean)

    private

    # 24 bits for each position, which are the same in every library.
    def random_bits(seed, count) = mix(mix(mix(UInt32.new(count).seq) + seed * 7919)) >> 7

    def mix(h) = ((h ^ (h >> 15)) * 0x2C1B3C6D) & 0x7FFFFFFF
  end
end
