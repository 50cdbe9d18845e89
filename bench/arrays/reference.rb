# frozen_string_literal: true

require_relative "workloads"

module ArrayBench
  # What each row should give, in plain Ruby. Its inputs have the timed shapes but repeat a short run of random numbers,
  # so that any element of any result is quick to compute.
  class Reference
    # A prime, so that the repeats line up with no axis and no tile.
    PERIOD = 1031
    SAMPLES = 12
    TOLERANCE = 1e-4

    def initialize(shapes)
      @shapes = shapes
      random = Random.new(1)
      @periods = Workloads::INPUTS.to_h { [_1, Array.new(PERIOD) { random.rand(1 << 24).fdiv(1 << 24) }] }
      @periods.merge!(program_periods(random))
    end

    def period(name) = @periods.fetch(name).flatten

    # Raises unless the first, the last and some other elements of the result are right.
    def check(row, result)
      pairs(row, result).each do |place, actual, expected|
        next if (actual - expected).abs <= TOLERANCE * [expected.abs, 1].max

        raise "#{row} gave #{actual} for #{place}, not #{expected}"
      end
    end

    private

    # The programs' inputs repeat whole rows.
    def program_periods(random)
      samples = Array.new(PERIOD) { |i| Array.new(8) { |j| (i % Workloads::CLUSTERS)[j % 4] + random.rand } }
      features = Array.new(PERIOD) { Array.new(32) { random.rand - 0.5 } }
      { samples:, features:, labels: features.map { _1.first(4).sum.positive? ? 1.0 : 0.0 } }
    end

    def pairs(row, result)
      return [["the sum", result, distance]] if row == :distance
      return normal_pairs(result) if row == :rand_norm
      return result.flatten.zip(send(row).flatten).map { ["a parameter", *_1] } if result.is_a?(Array)

      size, element = send(row)
      places = [0, size - 1, *Random.new(2).then { |random| Array.new(SAMPLES) { random.rand(size) } }]
      [["the size", result.size - size, 0], *places.map { ["element #{_1}", result[_1], element.call(_1)] }]
    end

    # How far the mean and the variance at each end lie beyond five standard errors.
    def normal_pairs(result)
      count = [result.size, 20_000].min
      [result[0...count], result[-count..]].map(&:to_a).flat_map do |values|
        errors = [values.sum, (values.sum { _1**2 } - count) / Math.sqrt(2)].map { _1.abs / Math.sqrt(count) }
        errors.map { ["an excess of standard errors", [_1 - 5, 0].max, 0] }
      end
    end

    def size(name) = @shapes[name].inject(:*)
    def at(name, place) = @periods[name][place % PERIOD]
    def line(name, row) = @shapes[name].last.then { |length| Array.new(length) { at(name, (row * length) + _1) } }
    def total(count, &) = ((count / PERIOD) * PERIOD.times.sum(&)) + (count % PERIOD).times.sum(&)
    def closest(point, centres) = centres.each_index.min_by { |i| point.zip(centres[i]).sum { |a, b| (a - b)**2 } }
    def inner(left, right) = left.zip(right).sum { |a, b| a * b }

    def distance = total(size(:x)) { (at(:x, _1) - at(:y, _1))**2 }

    # Each of the next gives the result's size, and a lambda for its elements.
    def axpy = [size(:x), -> { (2.5 * at(:x, _1)) + at(:y, _1) }]
    def small_axpy = [size(:few), -> { 3.5 * at(:few, _1) }]
    def option_price = [size(:x), -> { Workloads.call_price(Math, at(:x, _1) + 0.5, at(:y, _1) + 0.5) }]
    def cumsum = [size(:x), ->(last) { total(last + 1) { at(:x, _1) } }]
    def nearest = [@shapes[:points][0], ->(i) { closest(line(:points, i), Array.new(16) { line(:centres, _1) }) }]

    def standardize
      count, width = @shapes[:table]
      [count * width, lambda do |place|
        mean = total(count) { at(:table, (_1 * width) + (place % width)) } / count
        squares = total(count) { (at(:table, (_1 * width) + (place % width)) - mean)**2 }
        (at(:table, place) - mean) / Math.sqrt(squares / (count - 1))
      end]
    end

    def softmax
      [size(:rows), ->(i) { Math.exp(at(:rows, i)) / line(:rows, i / @shapes[:rows][1]).sum { Math.exp(_1) } }]
    end

    def stencil
      side = @shapes[:grid][0]
      [(side - 2)**2, lambda do |place|
        row, column = place.divmod(side - 2)
        [-side, side, -1, 1].sum { at(:grid, ((row + 1) * side) + column + 1 + _1) } / 4
      end]
    end

    def sort
      values = @periods[:x].sort
      [size(:x), ->(place) { values.bsearch { |value| total(size(:x)) { at(:x, _1) <= value ? 1 : 0 } > place } }]
    end

    def select
      kept = @periods[:x].select { _1 > 0.5 }
      [total(size(:x)) { at(:x, _1) > 0.5 ? 1 : 0 }, -> { kept[_1 % kept.size] }]
    end

    def dot
      order = @shapes[:square][0]
      column = ->(j) { Array.new(order) { at(:square, (_1 * order) + j) } }
      [order**2, -> { inner(line(:square, _1 / order), column[_1 % order]) }]
    end

    # The programs' inputs hold a whole number of periods, so one period gives the same result.
    def k_means
      points = @periods[:samples]
      Workloads::STEPS[:k_means].times.inject(points.first(Workloads::CLUSTERS)) do |centres, _|
        clusters = points.group_by { closest(_1, centres) }.sort.map(&:last)
        clusters.map { |members| members.transpose.map { _1.sum / members.size } }
      end
    end

    def logistic
      features, labels = @periods.values_at(:features, :labels)
      Workloads::STEPS[:logistic].times.inject([0.0] * features[0].size) do |weights, _|
        errors = features.zip(labels).map { |row, label| (1 / (1 + Math.exp(-inner(row, weights)))) - label }
        weights.zip(features.transpose).map { |weight, column| weight - (inner(column, errors) / PERIOD) }
      end
    end
  end
end
