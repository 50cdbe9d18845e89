# frozen_string_literal: true

require "set"
require_relative "helper"

RSpec.describe "Making arrays" do
  describe "from a shape" do
    gives([[2, 3], 6, 2, 24]) { SFloat.new(2, 3).then { [_1.shape, _1.size, _1.ndim, _1.byte_size] } }
    gives([2, 3]) { Int8.new([2, 3]).shape }
    gives(Int32, [[0, 0], [0, 0]]) { Int32.zeros(2, 2) }
    gives(SFloat, [1, 1, 1]) { SFloat.ones(3) }
    gives(Bit, [1, 1]) { Bit.ones(2) }
    gives(Int32, [7, 7]) { Int32.new(2).fill(7) }
    gives(Int32, [[0, 1, 2], [3, 4, 5]]) { Int32.new(2, 3).seq }
    gives(Int32, [10, 7, 4]) { Int32.new(3).indgen(10, -3) }
    gives(Int32, [0, 1, 1, 2]) { Int32.new(4).seq(0.5, 0.7) }
    gives(SFloat, [1, 1.5, 2]) { SFloat.new(3).seq(1, 0.5) }
    gives(SFloat, [0, 0.25, 0.5, 0.75, 1]) { SFloat.linspace(0, 1, 5) }
    gives(Int32, [0, 3, 6, 10]) { Int32.linspace(0, 10, 4) }
    gives(SFloat, [3]) { SFloat.linspace(3, 9, 1) }
    gives([100, 50]) { [SFloat.linspace(0, 1).size, SFloat.logspace(0, 1).size] }
    gives(SFloat, [1, 10, 100], within: 1e-6) { SFloat.logspace(0, 2, 3) }
    gives(SFloat, [2, 8, 32], within: 1e-6) { SFloat.new(3).logseq(1, 2, 2) }
    gives(Int32, [[1, 0], [0, 1]]) { Int32.eye(2) }
    gives(Int32, [[0, 5, 0], [0, 0, 5]]) { Int32.new(2, 3).eye(5, 1) }
    gives([[0, 0], [1, 1], [4, 4]]) { Int32[8, 9].then { [_1.new_zeros, _1.new_ones, _1.new_fill(4)].map(&:to_a) } }
    gives([Int16, [2]]) { Int16[8, 9].new_narray.then { [_1.class, _1.shape] } }
    gives([Int32, [2, 2]]) { Arrays::NArray.new_like([[1, 2], [3]]).then { [_1.class, _1.shape] } }
    gives(UInt64, [2**63, (2**63) + 1]) { UInt64.new(2).seq(2**63) }
    gives(Int32, [0, (2**24) + 1, (2**25) + 2]) { Int32.linspace(0, (2**25) + 2, 3) }
    raises(DimensionError) { Int32.new(2).eye }
    raises(ArgumentError) { Int32.new(2, 3).eye(1, -3) }
    raises(TypeError) { Arrays::NArray.new(2) }

    it "rounds each element of an SFloat sequence once, as Numo's doubles do" do
      first, step = [-30.1, 0.1].map { stored(SFloat, _1) }
      expect(SFloat.new(600).seq(-30.1, 0.1)).to hold(SFloat, Array.new(600) { stored(SFloat, first + (step * _1)) })
    end
  end

  describe "from Ruby's objects" do
    gives(Int16, [[1, 2], [3, 4]]) { Int16[[1, 2], [3, 4]] }
    gives(Int8, [[1, 2], [3, 0]]) { Int8[[1, 2], [3]] }
    gives(Int8, [44, 1, -1]) { Int8[300, 1.7, -1.7] }
    gives(UInt64, [(2**64) - 1]) { UInt64[(2**64) - 1] }
    gives(Int32, [1, 2, 3, 9]) { Int32[1..3, 9] }
    gives(Int32, [1, 4, 7]) { Int32[1.step(8, 3)] }
    gives(Int32, [1, 2, 3]) { Int32.cast(1..3) }
    gives(SFloat, [0.5, Float::NAN]) { SFloat[1r / 2, nil] }
    gives(Bit, [1, 0, 0, 1]) { Bit[true, false, nil, 2] }
    gives(Int32, [[1, 2], [3, 4]]) { Int32[Int32[1, 2], [3, 4]] }
    gives([[], 3]) { Int8.cast(3).then { [_1.shape, _1.extract] } }
    gives(Int32, [1, 2]) { Arrays::NArray[1, 2] }
    gives(Int64, [2**40]) { Arrays::NArray[2**40] }
    gives(DFloat, [1, 2.5]) { Arrays::NArray.cast([1, 2.5]) }
    gives(Bit, [1, 0]) { Arrays::NArray[true, false] }
    gives(Int32, [4, 5]) { Arrays::NArray.cast(Set[4, 5]) }
    gives(Int16, [3]) { Int16.asarray(3) }
    gives(Int8, [3]) { Int16.asarray(Int8.cast(3)) }
    gives([2, 3]) { Arrays::NArray.array_shape([[1], 1..3].map(&:to_a)) }
    gives(SFloat) { Arrays::NArray.array_type([Int8[1], SFloat[1]]) }
    raises(RangeError) { Int8[2**40] }
    raises(TypeError) { SFloat["1"] }
    raises(CastError) { Int8.cast("1") }
  end

  describe "from other arrays" do
    gives(Int32, [1, -2]) { Int32.cast(SFloat[1.9, -2.9]) }
    gives(UInt8, [255, 0]) { Int32[-1, 256].cast_to(UInt8) }
    gives(Bit, [0, 1, 1]) { Bit.cast(Int32[0, 256, -1]) }
    gives(SFloat, [1, 0]) { SFloat.cast(Bit[1, 0]) }
    gives(true) { Int32[1].then { Int32.cast(_1).equal?(_1) } }
    %i[dup clone copy].each { |copy| gives(Int32, [1, 2]) { after(Int32[1, 2]) { _1.public_send(copy)[0] = 9 } } }
  end

  describe "as single numbers" do
    gives([2, 2.5, Complex(2.5)]) { SFloat[[2.5]].then { [_1.to_i, _1.to_f, _1.to_c] } }
    %i[to_i to_f to_c].each { |conversion| raises(TypeError) { SFloat[1, 2].public_send(conversion) } }
  end

  describe "types" do
    gives([SFloat, DFloat]) { [Arrays::Float32, Arrays::Float64] }
    gives([-128, 127, (2**64) - 1, 2.0**-23]) { [Int8::MIN, Int8::MAX, UInt64::MAX, SFloat::EPSILON] }
    gives([16, 2, 2, 2]) { [Int16::ELEMENT_BIT_SIZE, Int16::ELEMENT_BYTE_SIZE, Int16::CONTIGUOUS_STRIDE, Int16.byte_size] }
    gives([SFloat, Int8, DFloat, nil]) { [Int64.upcast(SFloat), UInt8.upcast(Int8), Int32::UPCAST[Float], Int8.upcast(String)] }

    %i[RObject Struct].each do |name|
      raises(NameError, /left out/) { Arrays.const_get(name, false) }
    end
    raises(TypeError, /object/i) { Arrays::NArray["text"] }
  end

  describe "with a block" do
    gives([0, 3, 1, 4, 2, 5]) { [].tap { |seen| counting(2, 3).transpose.each { seen << _1 } } }
    gives([[7, 0, 0], [8, 0, 1]]) { [].tap { |seen| Int32[[7, 8]].each_with_index { |x, i, j| seen << [x, i, j] } } }
    gives([[0, 0, 0], [1, 0, 1], [2, 1, 0], [3, 1, 1]]) { counting(2, 2).each_with_index.to_a }
    gives(Int32, [1, 3]) { Int32[1, 2].map { _1 * 1.5 } }
    gives(Int32, [[7, 18]]) { Int32[[7, 8]].map_with_index { |x, i, j| x + i + (10 * j) } }
    gives(Int32, [2, 3]) { after(Int32[1, 2]) { |a| a.inplace.map(&:succ) } }
    gives([[0, 3], [1, 4], [2, 5]]) { counting(2, 3).each_over_axis(1).map(&:to_a) }
  end

  describe "at random" do
    it "repeats after the same seed, and differs after another" do
      first, again, other = [7, 7, 8].map do |seed|
        Arrays::NArray.srand(seed)
        Array.new(2) { SFloat.new(50).rand.to_a }
      end
      expect(again).to eq first
      expect((first + other).uniq.size).to eq 4
    end

    ArraySpecs::FLOATS.each do |type|
      it "spreads #{type}#rand evenly, with no link between neighbours" do
        Arrays::NArray.srand(1)
        values = type.new(20_000).rand(-1, 3).to_a
        expect(values).to all(be >= -1).and all(be < 3)
        expect(values.map(&:floor).tally.values).to all(be_within(300).of(5000))
        expect(values.each_cons(2).sum { (_1 - 1) * (_2 - 1) } / values.size).to be_within(0.05).of(0)
      end

      it "gives #{type}#rand_norm its mean, deviation and tails" do
        Arrays::NArray.srand(2)
        scores = type.new(20_001).rand_norm(5, 2).to_a.map { (_1 - 5) / 2 }
        expect((1..4).map { |power| scores.sum { _1**power } / scores.size }).to be_like([0, 1, 0, 3], within: 0.08)
      end
    end

    it "gives every integer of a range and no other" do
      expect(Int8.new(2000).rand(-3, 4).to_a.uniq.sort).to eq [*-3..3]
      expect(UInt64.new(200).rand(2**63, (2**63) + 2).to_a.uniq.sort).to eq [2**63, (2**63) + 1]
    end

    it "keeps its values, however often they are read" do
      values = SFloat.new(40).rand
      expect(values - values.dup).to hold(SFloat, [0] * 40)
    end

    raises(ArgumentError) { Int32.new(2).rand }
    raises(ArgumentError) { Int32.new(2).rand(3, 1) }
  end
end
