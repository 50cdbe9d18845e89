# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Scans" do
  let(:random) { Random.new(1) }

  def running(values)
    total = nil
    values.map { |value| total = total ? yield(total, value) : value }
  end

  def sums(values) = running(values) { |a, b| a + b }
  def numbers(*shape) = shape.empty? ? random.rand(-9..9) : Array.new(shape[0]) { numbers(*shape.drop(1)) }

  # Along contiguous rows and along an outer axis, which take different kernels.
  def expect_running(type, method, values, expected)
    expect(type.cast(values).public_send(method)).to hold(type, expected)
    expect(type.cast(values.zip(values)).public_send(method, 0)).to hold(type, expected.zip(expected))
  end

  (ArraySpecs::INTEGERS + ArraySpecs::FLOATS).each do |type|
    it "adds up #{type}, wrapping as the type does", oclgrind: [Int8, Int64].include?(type) do
      values = Array.new(4100) { random.rand(100) }
      expect(type.cast(values).cumsum).to hold(type, sums(values).map { stored(type, _1) })
    end
  end

  [Int8, UInt16, Int64].each do |type|
    it "multiplies #{type}, wrapping as the type does" do
      values = Array.new(4100) { (2 * random.rand(60)) + 1 }
      expect(type.cast(values).cumprod).to hold(type, running(values) { |a, b| stored(type, a * b) })
    end
  end

  it "takes lengths around the tiles", :oclgrind do
    [1, 2, 15, 16, 3839, 3840, 3841, 4095, 4096, 4097, 8193].each do |length|
      values = numbers(length)
      expect(Int32.cast(values).cumsum).to hold(Int32, sums(values))
    end
  end

  it "starts again in each row", :oclgrind do
    [[5000, 1], [1500, 3], [300, 15], [300, 16], [5, 1921], [2, 3840], [3, 4097]].each do |shape|
      rows = numbers(*shape)
      expect(Int32.cast(rows).cumsum(1)).to hold(Int32, rows.map { sums(_1) })
    end
  end

  it "runs along an outer axis", :oclgrind do
    [[2, 1, 5], [1, 4100, 2], [2, 33, 257], [3, 32, 3], [1, 1025, 3]].each do |shape|
      planes = numbers(*shape)
      expected = planes.map { |rows| rows.transpose.map { sums(_1) }.transpose }
      expect(Int32.cast(planes).cumsum(1)).to hold(Int32, expected)
    end
  end

  it "reads views and pending expressions" do
    rows = numbers(7, 9)
    expected = sums(rows.transpose.flatten.map { _1 * 2 }).each_slice(7).to_a
    expect((Int32.cast(rows) * 2).transpose.cumsum).to hold(Int32, expected)
  end

  it "keeps the order of the operands of the user's function", :oclgrind do
    values = Array.new(9000) { random.rand(3000).zero? ? random.rand(1..99) : 0 }
    carried = running(values) { |a, b| b.zero? ? a : b }
    expect(Int32.cast(values).scan_with("b ? b : a")).to hold(Int32, carried)
    columns = Int32.cast([values, values].transpose)
    expect(columns.scan_with("b ? b : a", 0)).to hold(Int32, [carried, carried].transpose)
  end

  it "does not lose small elements beside a large total, over many chunks" do
    totals = SFloat.ones(2**25).cumsum
    [0, 4096, 2**24, (2**24) + 12_345, (2**25) - 1].each { expect(totals[_1]).to be_within(4).of(_1 + 1) }
  end

  ArraySpecs::FLOATS.each do |type|
    context "when a stretch of #{type} overflows, though no running value does", oclgrind: type == SFloat do
      let(:largest) { 2.0**(Math.frexp(type::MAX).last - 1) }

      it "multiplies" do
        large = largest / 4 # Its inverse is not denormal.
        swings = [1 / large, *([large, large, 1, 1 / large, 1 / large, -1, 1] * 1300)]
        [swings, [0] + ([2] * 9000)].each do |values|
          expect_running(type, :cumprod, values, running(values) { |a, b| a * b })
        end
      end

      it "adds up" do
        values = [-largest, *([largest, largest, 0, -largest, -largest, 0, 0] * 1300)]
        expect_running(type, :cumsum, values, sums(values))
      end
    end

    it "takes running products of #{type} out of range" do
      twos = type.new(9000).fill(2)
      expect(twos.cumprod[[9, 2000, -1]]).to hold(type, [1024, Float::INFINITY, Float::INFINITY])
      expect((1 / twos).cumprod[[1, 2000, -1]]).to hold(type, [0.25, 0, 0])
    end

    it "passes on infinities and NaN in #{type}" do
      infinity = Float::INFINITY
      expect(type[1, infinity, 2, -infinity, 3].cumsum).to hold(type, [1, infinity, infinity, Float::NAN, Float::NAN])
      expect(type[2, -infinity, -3, 0, 3].cumprod).to hold(type, [2, -infinity, infinity, Float::NAN, Float::NAN])
    end
  end

  it "skips NaN in a long row when asked, but for those at its start" do
    values = [Float::NAN, 0, *([2, Float::NAN] * 4500)]
    expect(SFloat.cast(values).cumprod(nan: true)).to hold(SFloat, [Float::NAN] + ([0] * 9001))
    expect(SFloat.cast(values).cumsum(nan: true)).to hold(SFloat, [Float::NAN, 0] + (1..4500).flat_map { [2 * _1] * 2 })
  end

  it "takes more than 2**31 elements", needs: :room do
    totals = UInt8.ones((2**31) + 77).cumsum
    [0, (2**31) - 1, (2**31) + 76].each { expect(totals[_1]).to eq((_1 + 1) % 256) }
  end
end
