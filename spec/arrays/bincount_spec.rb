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

  it "takes few and many bins", :oclgrind do
    [1, 2, 6144, 6145].product([9, 7000]) do |bins, size|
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

    it "adds up #{type} weights in many bins, in order or not", oclgrind: type == DFloat do
      values = Array.new(9000) { random.rand(4000) } << 3999
      weights = values.map { random.rand(-999..999) / 8.0 }
      [values, values.sort].each { expect(Int32.cast(_1).bincount(type.cast(weights))).to hold(type, totals(_1, 4000, weights)) }
    end

    it "keeps every digit of #{type} weights, whatever the other bins hold" do
      weights = [type::MAX, type::MIN, -1e-20 / 3, 1e20 / 7, 0.1].map { stored(type, _1) }
      expect(Int32[0..4].bincount(type.cast(weights))).to hold(type, weights)
    end

    it "keeps infinite and NaN #{type} weights to their own bins" do
      infinity = Float::INFINITY
      weights = type[infinity, 1, -infinity, -infinity, infinity, -infinity, Float::NAN, 1, 2, 3]
      expected = [infinity, -infinity, Float::NAN, Float::NAN, 5]
      expect(Int32[0, 0, 1, 1, 2, 2, 3, 3, 4, 4].bincount(weights)).to hold(type, expected)
    end
  end

  it "adds up very many weights accurately, and to the same bits on every run" do
    values = Int32.new(3_000_000).seq % 3
    weights = SFloat.new(values.size).rand
    sums = values.bincount(weights)
    expected = weights.to_a.each_slice(3).to_a.transpose.map(&:sum)
    expect(sums).to hold(SFloat, expected, within: 1e-7)
    expect(values.bincount(weights).to_binary).to eq sums.to_binary
  end

  it "takes more than 2**31 elements", needs: :room do
    each = (2**23) + 1
    expect(UInt8.new(256 * each).seq.bincount).to hold(UInt32, [each] * 256)
  end
end
