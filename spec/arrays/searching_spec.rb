# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Searching and counting" do
  nan = Float::NAN

  describe "unique" do
    def all_of(array, axis: nil) = array.unique(axis:, return_index: true, return_inverse: true, return_counts: true).map(&:to_a)

    gives(Int32, [1, 2, 3]) { Int32[[3, 1], [2, 3]].unique }
    gives([[1, 2, 3], [1, 2, 0], [[2, 0], [1, 2]], [1, 1, 2]]) { all_of(Int32[[3, 1], [2, 3]]) }
    gives([[1, nan], [1, 2]]) { SFloat[nan, 1, nan].unique(return_counts: true).map(&:to_a) }
    gives(1) { SFloat[0.0, -0.0].unique.size }
    gives([[[0, 9], [1, 0], [1, 2]], [1, 3, 0], [2, 0, 2, 1], [1, 1, 2]]) { all_of(Int32[[1, 2], [0, 9], [1, 2], [1, 0]], axis: 0) }
    gives(Int32, [[1, 2], [5, 0]]) { Int32[[2, 1, 2], [0, 5, 0]].unique(axis: -1) }
    gives([[7], [0], [0], [1]]) { all_of(Int32[7]) }
    gives([[], [], [], []]) { all_of(Int32[]) }
    raises(DimensionError) { Int32[1].unique(axis: 1) }
  end

  describe "searchsorted" do
    let(:sorted) { SFloat[1, 2, 2, 3, nan] }

    gives([1, 3]) { [sorted.searchsorted(2), sorted.searchsorted(2, side: :right)] }
    gives(Int32, [[0, 4], [3, 4]]) { sorted.searchsorted([[0, 9], [2.5, nan]]) }
    gives(5) { sorted.searchsorted(nan, side: :right) }
    gives(Int32, [0, 1, 2]) { UInt8[0, 255].searchsorted([-1, 7, 300]) }
    gives(1) { Int32[1, 2].searchsorted(1.5) }
    gives(Int32, [1]) { UInt32[1, (2**32) - 1].searchsorted(Int32[5]) }
    gives(1) { UInt64[2**62, (2**62) + 1].searchsorted((2**62) + 1) }
    gives(Int32, [0]) { Int32[].searchsorted([1]) }
    gives([0]) { sorted.searchsorted([]).shape }
    raises(DimensionError) { counting(2, 2).searchsorted(1) }
    raises(ArgumentError, /side/) { sorted.searchsorted(1, side: "left") }

    [3, 300, 5000].each do |count|
      it "finds #{count} values among many" do
        list = Array.new(4999) { (_1 / 3) * 2 }
        values = Array.new(count) { (_1 * 7919 % 3400) - 2 }
        expected = values.map { |value| list.bsearch_index { _1 >= value } || list.size }
        expect(Int32.cast(list).searchsorted(values)).to hold(Int32, expected)
      end
    end
  end

  describe "histogram" do
    let(:values) { SFloat[0, 1, 1, 2.5, 4, nan] }

    gives([Int64, SFloat]) { values.histogram.map(&:class) }
    gives([[1, 2, 1, 1], [0, 1, 2, 3, 4]]) { values.histogram(4).map(&:to_a) }
    gives(Int64, [2, 1]) { values.histogram(2, range: 1..2.5).first }
    gives(Int64, [0, 2, 2]) { values.histogram([0.5, 1, 2, 4]).first }
    gives([[0, 2], [2.5, 3, 3.5]]) { Int32[3, 3].histogram(2).map(&:to_a) }
    gives([[0, 0], [0, 0.5, 1]]) { SFloat[].histogram(2).map(&:to_a) }
    gives(DFloat, [0.2, 0.8 / 3], within: 1e-15) { values.histogram([0, 1, 4], density: true).first }
    gives(SFloat, [3.5, 7]) { values.histogram(2, weights: SFloat[0.5, 1, 2, 3, 4, 5]).first }
    gives(Int64, [(2**60) + 1]) { Int8[1, 2].histogram(1, weights: Int64[2**60, 1]).first }
    raises(ArgumentError, /positive/) { values.histogram(0) }
    raises(ArgumentError, /ascending/) { values.histogram([2, 1]) }
    raises(ArgumentError, /from 2.0 to 1.0/) { values.histogram(range: [2, 1]) }
    raises(ArgumentError, /Infinity/) { SFloat[0, Float::INFINITY].histogram }
    raises(ArgumentError, /apart/) { SFloat[2**24, (2**24) + 2].histogram }
    raises(ShapeError) { values.histogram(weights: [1]) }

    it "puts a value on an edge in the bin that starts there, however the division rounds" do
      _, edges = SFloat[-0.7, 1.3].histogram(97)
      expect(edges.histogram(97).first).to hold(Int64, ([1] * 96) + [2])
    end
  end
end
