# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Arranging elements" do
  let(:any) { Arrays::NArray }
  let(:row) { Int32[1, 2, 3] }
  let(:grid) { counting(2, 3) }

  describe "meshgrid" do
    gives([[[1, 2, 3], [1, 2, 3]], [[7, 7, 7], [8, 8, 8]]]) { any.meshgrid(row, [7, 8]).map(&:to_a) }
    gives([[[1], [2], [3]], [[7], [7], [7]]]) { any.meshgrid(row, [7], indexing: :ij).map(&:to_a) }
    gives([[2, 3, 4]] * 3) { any.meshgrid(row, 1..2, 1..4).map(&:shape) }
    gives([Int32, SFloat, SFloat]) { [*any.meshgrid(row, SFloat[1]), *SFloat.meshgrid(row)].map(&:class) }
    gives([[0, 3]] * 2) { any.meshgrid(row, []).map(&:shape) }
    raises(ArgumentError, /indexing/) { any.meshgrid(row, indexing: "ij") }
  end

  describe "roll" do
    gives(Int32, [3, 1, 2]) { row.roll(1) }
    gives(Int32, [2, 3, 1]) { row.roll(-7) }
    gives(Int32, [[5, 0, 1], [2, 3, 4]]) { grid.roll(1) }
    gives(Int32, [[2, 0, 1], [5, 3, 4]]) { grid.roll(1, axis: -1) }
    gives(Int32, [[4, 5, 3], [1, 2, 0]]) { grid.roll([1, 2], axis: [0, 1]) }
    gives(Bit, [0, 1, 0]) { Bit[1, 0, 0].roll(1) }
    gives(Int32, [1, 2, 3]) { after(row) { _1.roll(3).fill(0) } }
    gives([0, 2]) { Int32.zeros(0, 2).roll(1).shape }
    raises(DimensionError) { row.roll(1, axis: 1) }
    raises(ArgumentError, /3 shifts for 2 axes/) { grid.roll([1, 2, 3], axis: [0, 1]) }
  end

  describe "pad" do
    {
      constant: [[0, 0, 0, 0, 0, 0], [0]], edge: [[1, 1, 1, 1, 1, 1], [3]], reflect: [[3, 2, 1, 2, 3, 2], [2]],
      symmetric: [[1, 2, 3, 3, 2, 1], [3]], wrap: [[1, 2, 3, 1, 2, 3], [1]]
    }.each do |mode, (before, after)|
      it("makes wide and narrow borders with #{mode}") { expect(row.pad([6, 1], mode:)).to hold(Int32, [*before, 1, 2, 3, *after]) }
    end

    gives(Int32, [[4, 3, 4, 5, 4], [1, 0, 1, 2, 1], [4, 3, 4, 5, 4], [1, 0, 1, 2, 1]]) { grid.pad(1, mode: :reflect) }
    gives(Int32, [[8, 0, 1, 2], [8, 3, 4, 5], [8, 7, 7, 7]]) { grid.pad([[0, 1], [1, 0]], constant_values: [[6, 7], [8, 9]]) }
    gives(Int32, [[0, 0, 1, 2, 2], [3, 3, 4, 5, 5]]) { grid.pad(1, mode: :edge, axis: -1) }
    gives(Int32, [7, 7, 7]) { Int32[7].pad(1, mode: :reflect) }
    gives(Int32, [0, 0]) { Int32[].pad(1) }
    gives(Int32, [1, 2, 3]) { after(row) { _1.pad(0).fill(0) } }
    raises(ShapeError) { Int32[].pad(1, mode: :wrap) }
    raises(ArgumentError, /-1/) { row.pad(-1) }
    raises(ArgumentError, /pair/) { grid.pad([1, 2, 3]) }
    raises(ArgumentError, /symmetric/) { row.pad(1, mode: :mirror) }
    raises(RangeError) { UInt8[1].pad(1, constant_values: -1) }
  end

  describe "permutation" do
    gives(Int32, [*0...1000]) { any.permutation(1000).sort }
    gives([Int64, Int32]) { [Int64.permutation(2), any.permutation(0)].map(&:class) }
    gives(true) { Array.new(2) { any.srand(3) || any.permutation(20).to_a }.uniq.one? }
    gives([[0, 3], [1, 4], [2, 5]]) { grid.permutation(axis: 1).transpose.to_a.sort }
    raises(RangeError) { Int8.permutation(200) }
    raises(ArgumentError) { any.permutation(-1) }

    it "gives each order about as often" do
      any.srand(1)
      expect(Array.new(300) { row.permutation.to_a }.tally.values).to all(be_between(30, 70)).and have_attributes(size: 6)
    end
  end
end
