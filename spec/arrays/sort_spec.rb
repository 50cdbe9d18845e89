# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Sorting" do
  let(:random) { Random.new(3) }

  # Random bits, so that floats have every exponent and NaNs of both signs, and many repeats.
  def elements(type, *shape)
    size = type::ELEMENT_BYTE_SIZE
    pool = Array.new(1 + (shape.inject(:*) / 2)) { random.bytes(size) }
    type.from_binary(Array.new(shape.inject(:*)) { pool.sample(random:) }.join, shape)
  end

  def order(values) = values.each_index.sort_by { values[_1].to_f.nan? ? [1, 0, _1] : [0, values[_1], _1] }

  def expect_sorted(array)
    rows = array.to_a
    expect(array.sort(1)).to hold(array.class, rows.map { _1.values_at(*order(_1)) })
    expect(array.argsort(axis: 1)).to hold(Int32, rows.map { order(_1) })
  end

  (ArraySpecs::INTEGERS + ArraySpecs::FLOATS).each do |type|
    it "sorts short and long rows of #{type}, stably", oclgrind: [Int8, SFloat, UInt64].include?(type) do
      [[17, 21], [1, 4500]].each { expect_sorted(elements(type, *_1)) }
    end
  end

  it "takes rows around the sizes of the tiles" do
    [1, 2, 3, 127, 128, 129, 255, 256, 257, 1023, 1024, 1025, 2047, 2048, 2049, 4095, 4096, 4097, 7680, 16_385]
      .product([1, 5]) { |length, rows| expect_sorted(elements(SFloat, rows, length)) }
  end

  it "takes very many short rows", :oclgrind do
    [[4100, 1], [1100, 3], [33, 65]].each { expect_sorted(elements(Int8, *_1)) }
  end

  it("keeps long rows apart", :oclgrind) { expect_sorted(elements(Int8, 2, 7700)) }

  ArraySpecs::FLOATS.product([1, 600]) do |type, repeats|
    it "puts NaN last and keeps the order of the two zeros, in #{9 * repeats} of #{type}" do
      values = [0.0, Float::NAN, -0.0, Float::INFINITY, -Float::NAN, 1.0, -Float::INFINITY, -0.0, -1.0] * repeats
      expect_sorted(type.cast([values]))
      expect(type.cast(values).sort.to_a.count { (1 / _1) == -Float::INFINITY }).to eq 2 * repeats
    end
  end

  it "sorts along an outer axis" do
    rows = elements(Int32, 40, 9).to_a
    expect(Int32.cast(rows).sort(0)).to hold(Int32, rows.transpose.map(&:sort).transpose)
  end

  it "undoes a permutation that takes several tiles for each work-group" do
    size = 2**25
    numbers = Int32.new(size).seq
    shuffled = (numbers * 12_347) & (size - 1)
    expect(shuffled.sort.ne(numbers).count_true).to eq 0
    expect(shuffled[shuffled.argsort].ne(numbers).count_true).to eq 0
  end

  it "takes more than 2**31 elements", needs: :room do
    each = (2**24) + 1
    sorted = UInt8.new(256 * each).seq.sort
    [0, each - 1, each, 128 * each, (255 * each) - 1, (256 * each) - 1].each { expect(sorted[_1]).to eq _1 / each }
  end

  describe "median" do
    def middle(values) = values.sort.values_at((values.size - 1) / 2, values.size / 2).sum

    [Int8, UInt8, Int64, UInt64].each do |type|
      it "truncates the mean of the middle two of #{type}, which does not overflow", oclgrind: type == Int8 do
        [1, 2, 7, 10].each do |length|
          array = elements(type, 30, length)
          expect(array.median(1)).to hold(type, array.to_a.map { middle(_1).quo(2).truncate })
        end
      end
    end

    ArraySpecs::FLOATS.each do |type|
      it "leaves NaN out of #{type} unless asked", oclgrind: type == SFloat do
        nan = Float::NAN
        array = type[[4, 1, 2, 9], [nan, 5, 1, 2], [nan, 3, nan, 4], [nan, nan, 7, nan], [nan] * 4, [type::MAX] * 4]
        expect(array.median(1)).to hold(type, [3, 2, 3.5, 7, nan, type::MAX])
        expect(array.median(1, nan: true)).to hold(type, [3, nan, nan, nan, nan, type::MAX])
      end
    end

    it "takes a long row" do
      values = Array.new(10_000) { random.rand(1000) }
      expect(SFloat.cast(values).median).to eq middle(values) / 2.0
    end
  end
end
