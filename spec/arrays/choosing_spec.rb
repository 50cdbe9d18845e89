# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Choosing elements" do
  nan = Float::NAN
  let(:any) { Arrays::NArray }
  let(:grid) { Int32[[10, 30, 20], [60, 40, 50]] }

  describe "where" do
    gives(Int32, [[0, 30, 0], [60, 40, 50]]) { any.where(grid > 25, grid, 0) }
    gives(SFloat, [[1, 2], [7, 7]]) { any.where(Bit[[1], [0]], Int8[1, 2], SFloat[7]) }
    gives(DFloat, [1, 0.5]) { any.where([true, false], 1, 0.5) }
    gives(SFloat, [1, -1, 1]) { SFloat.where(Int32[2, 0, -2], 1, -1) }
    gives(SFloat, [0, 2]) { SFloat[nan, 2].then { any.where(_1.isnan, 0, _1) } }
    gives([1, 2i]) { any.where(Bit[1, 0], SFloat[1, 1], 2i).to_a }
    gives(Bit, [1, 0]) { any.where(Bit[1, 0], Bit[1, 1], Bit[0, 0]) }
    gives(Int32, [1, 2]) { after(Int32[1, 2].inplace) { any.where(_1, 5, _1) } }
    raises(RangeError, /UInt8 cannot hold -1/) { any.where(Bit[1], UInt8[1], -1) }
    raises(ShapeError) { any.where(Bit[1, 0], grid, 0) }

    it "launches nothing until a value is needed", needs: :device do
      grid.evaluate
      expect(kernels_of { any.where(grid > 25, grid, 0) }).to be_empty
    end
  end

  describe "take_along_axis" do
    gives(Int32, [[10, 20, 30], [40, 50, 60]]) { grid.take_along_axis(grid.argsort) }
    gives(Int32, [[60, 30, 50]]) { grid.take_along_axis([[1, 0, -1]], axis: 0) }
    gives(Int32, [[20, 10], [50, 60]]) { grid.take_along_axis([[2, 0]], axis: 1) }
    gives(Int32, [[[2, 1]], [[6, 5]]]) { counting(2, 2, 2).take_along_axis([[[1, 0]]], axis: 1) }
    gives(Int32, [50, 10]) { grid.take_along_axis([5, 0], axis: nil) }
    gives(Int32, [1, 2]) { after(Int32[1, 2]) { _1.take_along_axis([0]).fill(9) } }
    gives([2, 0]) { grid.take_along_axis(Int32.zeros(2, 0)).shape }
    raises(IndexError, /axis 1, of length 3/) { grid.take_along_axis([[3], [0]]) }
    raises(IndexError) { grid.take_along_axis([[0], [-4]]) }
    raises(ShapeError) { grid.take_along_axis([0]) }
    raises(TypeError) { grid.take_along_axis([[0.5]]) }
  end

  describe "top_k" do
    gives([[[30, 20], [60, 50]], [[1, 2], [0, 2]]]) { grid.top_k(2).map(&:to_a) }
    gives([[[10, 30, 20]], [[0, 0, 0]]]) { grid.top_k(1, axis: 0, largest: false).map(&:to_a) }
    gives([[60], [3]]) { grid.top_k(1, axis: nil).map(&:to_a) }
    gives([[2, 2, 1, nan], [2, 3, 1, 0]]) { SFloat[nan, 1, 2, 2].top_k(4).map(&:to_a) }
    gives([[127, 0, -128], [2, 1, 0]]) { Int8[-128, 0, 127].top_k(3).map(&:to_a) }
    gives([[2, 0], [2, 0]]) { grid.top_k(0).map(&:shape) }
    raises(ArgumentError, /4 of 3/) { grid.top_k(4) }

    [true, false].product([[3001, 7], [1024, 4]]) do |largest, (length, count)|
      it "finds the #{count} #{largest ? "largest" : "smallest"} of #{length}, among ties and NaN" do
        random = Random.new(length)
        rows = [Array.new(length) { random.rand(500) }, [*1..length], ([nan] * (length - 2)) + [1, 2], [5] * length]
        order = lambda { |value, place|
          if value.to_f.nan?
            [1, 0, place]
          else
            [0, largest ? -value : value, place]
          end
        }
        expected = rows.map { |row| row.each_with_index.min_by(count) { order.call(_1, _2) }.map(&:last) }
        expect(SFloat.cast(rows).top_k(count, largest:).last).to hold(Int32, expected)
      end
    end
  end

  describe "add_at" do
    gives(Int32, [2, 0, 3]) { Int32.zeros(3).add_at([0, 2, 0, -1, 2], 1) }
    gives(SFloat, [[1, 1], [7, 9]]) { SFloat.ones(2, 2).add_at([1, 1], [[1, 2], [5, 6]]) }
    gives(Int32, [[10, 33, 20], [60, 43, 50]]) { grid.add_at([1, 1], [1, 2], axis: -1) }
    gives(Int32, [[11, 30, 20], [60, 40, 59]]) { grid.add_at([[0, 5], [5, 5]], [[1, 2], [3, 4]], axis: nil) }
    gives(Int32, [[10, 30, 20], [60, 42, 50]]) { after(grid) { _1[1, true].add_at(1, 2) } }
    gives(Int64, [(2**60) + 1]) { Int64[0].add_at([0, 0], Int64[2**60, 1]) }
    gives(SFloat, [nan, 2]) { SFloat[0, 0].add_at([0, 1, 0, 1], [nan, 1, 1, 1]) }
    gives(Int32, [1]) { Int32[1].add_at([], 5) }
    raises(IndexError, /index 2 /) { grid.add_at([0, 2], 1) }
    raises(CastError) { grid.add_at([0], 0.5) }
    raises(CastError) { SFloat[0].add_at([0], 1i) }
    raises(ShapeError) { grid.add_at([0], [1, 2]) }
    raises(FrozenError) { grid.freeze.add_at([0], 1) }

    it "adds up long runs of one index" do
      indexes = Array.new(5000) { (_1 * _1) % 11 }
      expected = Array.new(11) { |place| indexes.each_index.select { indexes[_1] == place }.sum }
      expect(Int32.zeros(11).add_at(indexes, counting(5000))).to hold(Int32, expected)
    end
  end
end
