# frozen_string_literal: true

require_relative "reference"

module ArrayBench
  # The shapes of the inputs, and the variants of the rows. A job is a row's name and one of these Hashes.
  module Variants
    module_function

    # Name => what a worker needs, for inputs of about `size` elements.
    def all(size)
      order = order(size)
      shapes = shapes(size, order)
      # The product's work, not its input, grows with the scale.
      scaled = ->(scale) { shapes((size * scale).round, (order * Math.cbrt(scale)).round, few: (1000 * scale).round) }
      flat = [size / 1024, 1024]
      { "standard" => { shapes:, memory: true },
        "dfloat" => { shapes:, type: "DFloat" },
        "odd" => { shapes: shapes(size - 12_345, order - 5, table: 61, rows: 1021, point: 7, few: 997) },
        "transposed" => { shapes: shapes.merge(x: flat, y: flat, few: [40, 25]), transposed: true },
        "tenth" => { shapes: scaled[0.1], memory: true },
        "tenfold" => { shapes: scaled[10], memory: true },
        "objects" => { shapes:, live_objects: 1_000_000 } }
    end

    # The side of the matrices that are multiplied.
    def order(size) = [Integer.sqrt(size), size >= 1 << 26 ? 4096 : 1024].min

    def shapes(size, order, **widths)
      table, rows, point, few = { table: 64, rows: 1024, point: 8, few: 1000 }.merge(widths).values
      samples = [size / 128 / Reference::PERIOD, 1].max * Reference::PERIOD
      { x: [size], y: [size], table: [size / table, table], rows: [size / rows, rows], grid: [Integer.sqrt(size)] * 2,
        points: [size / 64, point], centres: [16, point], square: [order, order], few: [few],
        samples: [samples, 8], features: [samples, 32], labels: [samples] }
    end
  end
end
