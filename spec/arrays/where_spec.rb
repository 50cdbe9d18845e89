# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Positions in a mask" do
  let(:random) { Random.new(2) }

  def positions(bits, wanted) = bits.each_index.select { bits[_1] == wanted }

  it "finds the set and the clear bits, for sizes around the words and the work-groups", :oclgrind do
    [2, 31, 32, 33, 4095, 4096, 4097, 8191, 8192, 8193, 20_001].each do |size|
      bits = [0, 1, *Array.new(size - 2) { random.rand(2) }].shuffle(random:)
      expect(Bit.cast(bits).where2).to match [hold(Int32, positions(bits, 1)), hold(Int32, positions(bits, 0))]
    end
  end

  it "takes full, sparse and empty masks", :oclgrind do
    numbers = Int32.new(17_000).seq
    expect((numbers >= 0).where).to hold(Int32, [*0...17_000])
    expect((numbers % 16_999).eq(0).where).to hold(Int32, [0, 16_999])
    expect(numbers.lt(0).where.size).to eq 0
  end

  it "counts positions in the order of a view" do
    rows = Array.new(50) { Array.new(70) { random.rand(2) } }
    expect(Bit.cast(rows).transpose.where).to hold(Int32, positions(rows.transpose.flatten, 1))
  end

  it "selects from an array of many work-groups" do
    numbers = Int32.new(40_000_003).seq
    expect(numbers[(numbers % 1_000_001).eq(2)]).to hold(Int32, 2.step(40_000_002, 1_000_001).to_a)
  end

  it "gives Int64 past 2**31 elements", needs: :room do
    mask = Bit.zeros((2**32) + 40)
    places = [5, 2**31, (2**32) + 39]
    places.each { mask[_1] = 1 }
    expect(mask.where).to hold(Int64, places)
  end
end
