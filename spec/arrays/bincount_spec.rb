# frozen_string_literal: true

require_relative "helper"

RSpec.describe "bincount" do
  let(:random) { Random.new(4) }

  def totals(values, bins, weights = [1] * values.size)
    values.zip(weights).each_with_object([0] * bins) { |(value, weight), sums| sums[value] += weight }
  end

  ArraySpecs::INTEGERS.each do |type|
    it "counts #{type}", oclgrind: type == Int16 do
      values = Array.new(4500) { random.rand(128) }
      expect(type.cast(values).bincount).to hold(UInt32, totals(values, values.max + 1))
    end
  end

  it "takes bins around the digits of the sort" do
    [1, 2, 256, 257, 65_536, 65_537].product([9, 5000]) do |bins, size|
      values = Array.new(size) { random.rand(bins) } << (bins - 1)
      expect(Int32.cast(values).bincount).to hold(UInt32, totals(values, bins))
    end
  end

  it "has more bins than the type has values when asked" do
    expect(UInt8[255, 0, 255].bincount(minlength: 600)).to hold(UInt32, totals([255, 0, 255], 600))
  end

  ArraySpecs::FLOATS.each do |type|
    it "adds up #{type} weights in each row, in sparse and in full bins", oclgrind: type == SFloat do
      [5, 511, 1024, 4500].each do |length|
        rows = Array.new(2) { [6, *Array.new(length - 1) { [random.rand(30), 6].min % 6 }] }
        weights = Array.new(length) { random.rand(-8..8) / 4.0 }
        expect(UInt8.cast(rows).bincount(type.cast(weights))).to hold(type, rows.map { totals(_1, 7, weights) })
      end
    end
  end

  it "takes more than 2**31 elements", needs: :room do
    each = (2**23) + 1
    expect(UInt8.new(256 * each).seq.bincount).to hold(UInt32, [each] * 256)
  end
end
