# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Indexes and views" do
  let(:row) { Int32[10, 11, 12, 13, 14] }
  let(:grid) { counting(3, 4) }
  let(:cube) { counting(2, 3, 4) }

  describe "reading" do
    gives([11, 14, 6, 7, 23]) { [row[1], row[-1], grid[1, 2], grid[7], cube[-1, -1, -1]] }
    gives(Int32, [11, 12]) { row[1...3] }
    gives(Int32, [13, 14]) { row[-2..] }
    gives(Int32, [10, 11]) { row[..1] }
    gives(Int32, [10, 12, 14]) { row[(0..) % 2] }
    gives(Int32, [14, 12]) { row[4.step(1, -2)] }
    gives(Int32, [14, 10, 14]) { row[[4, 0, -1]] }
    gives(Int32, [13, 10]) { row[Int8[-2, 0]] }
    gives(Int32, [[10, 11], [14, 13]]) { row[Int32[[0, 1], [4, 3]]] }
    gives(Int32, [13, 14]) { row[row > 12] }
    gives(Int32, [0, 5, 10]) { grid[(grid % 5).eq(0)] }
    gives(Int32, [1, 5, 9]) { grid[true, 1] }
    gives(Int32, [4, 5, 6, 7]) { grid[1, :*] }
    gives(Int32, [3, 4, 5]) { grid[3..5] }
    gives(Int32, [4, 8, 1]) { grid.transpose[1..3] }
    gives(Int32, [[11, 8], [3, 0]]) { grid[[2, 0], [3, 0]] }
    gives(Int32, [[1, 2], [9, 10]]) { grid[Bit[1, 0, 1], 1..2] }
    gives(Int32, [11, 0]) { grid.at([2, 0], [3, 0]) }
    gives(Int32, [4, 9]) { grid.at(1..2, Int32[0, 1]) }
    gives(Int32, [[1, 5, 9], [13, 17, 21]]) { cube[false, 1] }
    gives(Int32, [12, 16, 20]) { cube[1, :rest, 0] }
    gives([3, 1, 4]) { grid[true, :new, true].shape }
    gives(Int32, [[6]]) { grid.slice(1, 2) }
    gives(Int32, [10, 12]) { row[[4, 2, 0]][[2, 1]] }
    gives(Int32, [11, 13]) { Bit[0, 1, 0, 1, 0].mask(row) }
    gives(Int32, [1, 2]) { Bit[[0, 1], [1, 0]].where }
    gives([[1, 2], [0, 3]]) { Bit[[0, 1], [1, 0]].where2.map(&:to_a) }
  end

  describe "writing" do
    gives(Int32, [10, 0, 12, 13, 14]) { after(row) { _1[1] = 0 } }
    gives(Int32, [10, 1, 2, 13, 14]) { after(row) { _1[1..2] = [1, 2] } }
    gives(Int32, [2, 11, 12, 13, 1]) { after(row) { _1[[4, 0]] = SFloat[1.5, 2.5] } }
    gives(Int32, [10, 11, 12, 0, 0]) { after(row) { _1[_1 > 12] = 0 } }
    gives(Int32, [10, 11, 12, 1, 2]) { after(row) { _1[_1 > 12] = Int32[1, 2] } }
    gives(Int32, [10, 11, 12, 14, 15]) { after(row) { _1[_1 > 12] += 1 } }
    gives(Int32, [[7, 1, 2, 8], [7, 5, 6, 8], [7, 9, 10, 8]]) { after(grid) { _1[true, [0, 3]] = Int32[7, 8] } }
    gives(Int32, [[0, -1], [-2, 3]]) { after(counting(2, 2)) { _1.at([0, 1], [1, 0]).store([-1, -2]) } }
    gives(Int32, [[0, 9], [2, 3]]) { after(counting(2, 2)) { _1.transpose.flatten[2] = 9 } }
    gives(Int32, [[9, 1], [2, 9]]) { after(counting(2, 2)) { _1.diagonal.fill(9) } }
    gives(Int32, [4, 3, 2, 1, 0]) { after(row) { _1.reverse.seq } }
    gives(Bit, [0, 1, 0, 1]) { after(Bit.zeros(4)) { _1[(1..) % 2] = 1 } }

    it "lets the last of repeated indexes win" do
      places = Array.new(5000) { _1 % 3 }
      expect(after(row) { _1[Int32.cast(places)] = counting(5000) }).to hold(Int32, [4998, 4999, 4997, 13, 14])
    end

    it "keeps the values that an index had" do
      places = Int32[0, 1]
      view = row[places]
      places.fill(4)
      row[0] = 99
      expect(view).to hold(Int32, [99, 11])
    end

    it "reads before it writes where the two overlap" do
      values = counting(3000)
      values[1..] = values[0..-2]
      expect(values).to hold(Int32, [0, *0..2998])
      expect(after(counting(2, 2)) { _1.inplace + _1.transpose }).to hold(Int32, [[0, 3], [3, 6]])
    end
  end

  describe "shapes" do
    gives(Int32, [[0, 1, 2, 3, 4, 5], [6, 7, 8, 9, 10, 11]]) { grid.reshape(2, nil) }
    gives(Int32, [0, 1]) { after(counting(2)) { _1.reshape(2, 1).fill(9) } }
    gives([6, 2]) { after(grid) { _1.reshape!(6, 2) }.shape }
    gives(Int32, [[0, 2], [1, 3]]) { counting(2, 2).transpose }
    gives([[3, 4, 2], 13]) { cube.transpose(1, 2, 0).then { [_1.shape, _1[0, 1, 1]] } }
    gives([4, 3, 2]) { cube.swapaxes(0, -1).shape }
    gives([3, 4, 1]) { grid.expand_dims(-1).shape }
    gives(Int32, [[3, 2], [1, 0]]) { counting(2, 2).reverse }
    gives(Int32, [[1, 0], [3, 2]]) { counting(2, 2).fliplr }
    gives(Int32, [[2, 3], [0, 1]]) { counting(2, 2).flipud }
    gives([[[0, 1], [2, 3]], [[1, 3], [0, 2]], [[3, 2], [1, 0]], [[2, 0], [3, 1]]]) { (0..3).map { counting(2, 2).rot90(_1).to_a } }
    gives(Int32, [1, 6, 11]) { grid.diagonal(1) }
    gives(Int32, [4, 9]) { grid.diagonal(-1) }
    gives([true, false, false, true]) { [grid, grid[true, 1..], grid.transpose, grid[1.., true]].map(&:contiguous?) }
    gives([false, true]) { [grid, grid.transpose].map(&:fortran_contiguous?) }
    gives([true, false, 12, 12, 2]) { [grid.row_major?, grid.column_major?, grid.length, grid.total, grid.rank] }
  end
end
