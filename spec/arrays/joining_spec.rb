# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Joining, splitting and triangles" do
  let(:pair) { Int32[8, 9] }
  let(:square) { Int32[[1, 2], [3, 4]] }

  describe "joining" do
    gives(Int32, [8, 9, 1, 2, 3]) { Arrays::NArray.concatenate([pair, 1, [2, 3]]) }
    gives(SFloat, [8, 9, 0.5]) { Arrays::NArray.concatenate([pair, SFloat[0.5]]) }
    gives(Int32, [[1, 2], [3, 4], [8, 9]]) { square.concatenate(pair) }
    gives(Int32, [[1, 2, 5], [3, 4, 6]]) { square.concatenate([[5], [6]], axis: -1) }
    gives(Int32, [8, 9]) { Int32.concatenate([[], pair]) }
    gives(Int32, [[8, 9], [1, 2]]) { Int32.vstack([pair, [1, 2]]) }
    gives(Int32, [8, 9, 8, 9]) { Int32.hstack([pair, pair]) }
    gives(Int32, [[1, 2, 1, 2], [3, 4, 3, 4]]) { Int32.hstack([square, square]) }
    gives(Int32, [[[8, 1], [9, 2]]]) { Int32.dstack([pair, [1, 2]]) }
    gives(Int32, [[8, 1, 2], [9, 3, 4]]) { Int32.column_stack([pair, square]) }
    gives(Int32, [1, 2, 3, 4, 5]) { square.append(5) }
    gives(Int32, [[1, 2], [3, 4], [5, 6]]) { square.append([[5, 6]], axis: 0) }
    raises(ShapeError) { square.concatenate(Int32[1, 2, 3]) }
    raises(ShapeError) { pair.concatenate(square) }
    raises(ArgumentError) { square.concatenate(square, axis: 2) }
    raises(TypeError) { square.concatenate("text") }
    raises(DimensionError) { square.append(pair, axis: 0) }
  end

  describe "inserting and deleting" do
    gives(Int32, [1, 8, 9, 2, 3, 4]) { square.insert(1, pair) }
    gives(Int32, [8, 9, 1, 2]) { pair.insert(-1, [1, 2]) }
    gives(Int32, [6, 8, 9, 5, 7]) { pair.insert([2, 0, 2], [5, 6, 7]) }
    gives(Int32, [[1, 8, 2], [3, 9, 4]]) { square.insert(1, pair, axis: 1) }
    gives(Int32, [[0, 0], [1, 2], [3, 4]]) { square.insert(0, 0, axis: 0) }
    gives(Int64, [1, 0]) { after(Int64[1, 0]) { pair.insert(_1, 5) } }
    gives(Int32, [2, 3]) { square.delete([0, 3]) }
    gives(Int32, [[2], [4]]) { square.delete(0, 1) }
    raises(IndexError) { pair.insert(3, 0) }
    raises(IndexError) { pair.delete(2) }
  end

  describe "repeating" do
    gives(Int32, [[8, 9, 8, 9], [8, 9, 8, 9]]) { pair.tile(2, 2) }
    gives(Int32, [[1, 2, 1, 2], [3, 4, 3, 4]]) { square.tile(2) }
    gives(Int32, [1, 1, 2, 2, 3, 3, 4, 4]) { square.repeat(2) }
    gives(Int32, [[1, 2], [1, 2], [3, 4], [3, 4]]) { square.repeat(2, axis: 0) }
    gives(Int32, [2, 2, 2, 4]) { square.repeat([0, 3, 0, 1]) }
    raises(ArgumentError) { pair.tile(0) }
    raises(ArgumentError) { pair.repeat([1]) }
    raises(ArgumentError) { pair.repeat([1, -1]) }
    raises(ArgumentError) { pair.repeat([1, 1.5]) }
  end

  describe "splitting" do
    gives([[0, 1, 2], [3, 4], [5, 6]]) { counting(7).split(3).map(&:to_a) }
    gives([[0], [1, 2, 3], []]) { counting(4).split([1, 9]).map(&:to_a) }
    gives([[[1, 2]], [[3, 4]]]) { square.vsplit(2).map(&:to_a) }
    gives([[[1], [3]], [[2], [4]]]) { square.hsplit(Int32[1]).map(&:to_a) }
    gives([[2, 2, 2], [2, 2, 1]]) { counting(2, 2, 3).dsplit(2).map(&:shape) }
    gives(Int32, [8, 0]) { after(pair) { _1.split(2).last.fill(0) } }
    raises(RangeError) { pair.split(3) }
    raises(TypeError) { pair.split(1.5) }
  end

  describe "triangles and diagonals" do
    gives(Int32, [[1, 2], [0, 4]]) { square.triu }
    gives(Int32, [[0, 0], [3, 0]]) { square.tril(-1) }
    gives(Int32, [[1, 0], [3, 4]]) { after(square) { _1.transpose.triu! } }
    gives(SFloat, [[[1, 0], [1, 1]]]) { SFloat[[[1, Float::NAN], [1, 1]]].tril! }
    gives([[0, 1, 3], [0, 2, 3], [0, 3]]) { [square.triu_indices, square.tril_indices, square.diag_indices].map(&:to_a) }
    gives(Int32, [1, 5]) { Arrays::NArray.diag_indices(2, 3, 1) }
    gives(Int32, [1, 2, 5]) { Arrays::NArray.triu_indices(2, 3, 1) }
    gives(Int32, [3]) { Arrays::NArray.tril_indices(2, 3, -1) }
    gives(Int32, [[0, 8, 0], [0, 0, 9], [0, 0, 0]]) { pair.diag(1) }
    gives([5, 2]) { [square.trace, square.trace(1)] }
    gives(Int64, [6, 8]) { counting(2, 2, 2).trace(0, [0, 1]) }
    raises(ShapeError) { pair.triu }
  end
end
