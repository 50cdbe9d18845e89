# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Random arrays" do
  before { Arrays::NArray.srand(6) }

  # Philox4x32-10, from the paper by Salmon, Moraes, Dror and Shaw.
  def philox(counter, key)
    10.times.inject(counter) do |(a, b, c, d), round|
      first, second = [a * 0xD2511F53, c * 0xCD9E8D57].map { _1.divmod(2**32) }
      keys = key.zip([0x9E3779B9, 0xBB67AE85]).map { |word, step| (word + (round * step)) % (2**32) }
      [second[0] ^ b ^ keys[0], second[1], first[0] ^ d ^ keys[1], first[1]]
    end
  end

  # The words of the element at `place` of the first array of seed 6, where a counter makes `results` elements.
  def words(place, results)
    block, within = place.divmod(16 * results)
    philox([(16 * block) + (within % 16), 0, 1, 0], [6, 0]).each_slice(4 / results).to_a[within / 16]
  end

  def fraction(words) = words.inject { |high, low| (high << 32) | low }.quo(2**(32 * words.size))
  def truncated(words, bits) = (fraction(words) * (2**bits)).floor.fdiv(2**bits)

  # The largest distance between the sample's distribution and the block's, scaled as in Kolmogorov's test.
  def distance(values)
    gaps = values.sort.each_with_index.map { |value, i| (yield(value) - (i + 0.5).fdiv(values.size)).abs }
    gaps.max * Math.sqrt(values.size)
  end

  it "has a reference here that gives the published answer" do
    expect(philox([0] * 4, [0] * 2)).to eq [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]
  end

  it "gives the same floats on every device, for sizes around the blocks", :oclgrind do
    [1, 15, 17, 63, 64, 65, 1031].each do |size|
      Arrays::NArray.srand(6)
      expect(SFloat.new(size).rand).to hold(SFloat, Array.new(size) { truncated(words(_1, 4), 24) })
    end
  end

  it "gives doubles 53 random bits", :oclgrind do
    expect(DFloat.new(99).rand).to hold(DFloat, Array.new(99) { truncated(words(_1, 2), 53) })
  end

  ArraySpecs::INTEGERS.each do |type|
    it "scales to any range of #{type}", oclgrind: [Int8, UInt32].include?(type) do
      results = type::ELEMENT_BYTE_SIZE == 8 ? 1 : 2
      [[3, 10], [type::MIN, type::MAX]].each do |low, high|
        Arrays::NArray.srand(6)
        expected = Array.new(99) { low + (fraction(words(_1, results)) * (high - low)).floor }
        expect(type.new(99).rand(low, high)).to hold(type, expected)
      end
    end
  end

  ArraySpecs::FLOATS.each do |type|
    it "makes normal #{type} by Box and Muller's method", :oclgrind do
      results = 16 / type::ELEMENT_BYTE_SIZE
      expected = Array.new(500) do |place|
        radius, turn = [place & ~16, place | 16].map { fraction(words(_1, results)) }
        3 + (2 * Math.sqrt(-2 * Math.log(radius)) * Math.send(place.anybits?(16) ? :sin : :cos, 2 * Math::PI * turn))
      end
      expect(type.new(500).rand_norm(3, 2)).to hold(type, expected, within: type == SFloat ? 2e-5 : 1e-13)
    end

    it "has the uniform and the normal distribution in #{type}" do
      expect(distance(type.new(50_000).rand(-2, 6).to_a) { (_1 + 2) / 8 }).to be < 2
      expect(distance(type.new(50_000).rand_norm.to_a) { Math.erfc(-_1 / Math.sqrt(2)) / 2 }).to be < 2
    end
  end

  it "never rounds up to the excluded bound" do
    expect(SFloat.new(1000).rand(2**23, (2**23) + 2).to_a.uniq).to contain_exactly(2**23, (2**23) + 1)
  end

  it "gives new numbers for each call and each seed" do
    draws = [1, 2, 2**32].flat_map do |seed|
      Arrays::NArray.srand(seed)
      Array.new(2) { Int64.new(50).rand(2**62).to_a }
    end
    expect(draws.flatten.uniq.size).to eq 300
  end

  it "takes more than 2**31 elements", needs: :room do
    bytes = UInt8.new((2**32) + 5).rand(200)
    [0, 2**31, (2**32) + 4].each { expect(bytes[_1]).to eq (fraction(words(_1, 2)) * 200).floor }
  end
end
