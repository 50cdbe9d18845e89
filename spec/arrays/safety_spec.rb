# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Bad input to arrays" do
  let(:row) { Int32[10, 11, 12] }
  let(:grid) { counting(2, 3) }

  describe "shapes" do
    raises(ArgumentError) { SFloat.new(-1) }
    raises(TypeError) { SFloat.new("2") }
    raises(RangeError) { SFloat.new(2**70) }
    raises(ArgumentError) { SFloat.new(*[1] * 70) }
    raises(ArgumentError) { grid.reshape(4) }
    raises(ArgumentError) { grid.reshape(nil, nil) }
    raises(ArgumentError) { grid.reshape(-2, -3) }
    raises(StandardError, /contiguous/) { grid.transpose.reshape!(6) }
    raises(StandardError, /recursive|itself/) { Int32.cast([].tap { _1 << _1 }) }
  end

  describe "sizes beyond a machine word or the device" do
    raises(StandardError, /too (large|many)|overflow/) { SFloat.zeros(2**62, 4) }
    raises(StandardError, /too (large|many)|overflow/) { SFloat.zeros(2**62) }
    raises(StandardError) { grid.reshape((2**63) - 1, (2**63) - 1, 6) }

    it "names the device's limit, also for the result of a broadcast" do
      limit = ArraySpecs::DEVICE.max_mem_alloc_size
      side = Integer.sqrt(limit) + 1
      expect { Int8.zeros(limit + 1).evaluate }.to raise_error(/#{limit}/)
      expect { (Int8.zeros(side, 1) + Int8.zeros(side)).evaluate }.to raise_error(/#{limit}/)
    end
  end

  describe "axes" do
    raises(DimensionError) { grid.sum(axis: -3) }
    raises(DimensionError) { grid.cumsum(2) }
    raises(DimensionError) { grid.sort(axis: 2) }
    raises(DimensionError) { grid.argsort(axis: 2) }
    raises(DimensionError) { grid.reverse(2) }
    raises(DimensionError) { grid.swapaxes(0, 2) }
    raises(DimensionError) { grid.expand_dims(3) }
    raises(DimensionError) { grid.sum("rows") }
    raises(DimensionError) { row.diagonal }
    raises(ArgumentError) { grid.transpose(0, 0) }
    raises(ArgumentError) { grid.transpose(0, 2) }
    raises(ArgumentError) { grid.diagonal(3) }
    raises(ArgumentError, /axes/) { grid.sum(axes: 0) }
    raises(ArgumentError) { grid.sum(0, axis: 1) }
  end

  describe "indexes" do
    raises(IndexError) { row[3] }
    raises(IndexError) { row[-4] }
    raises(IndexError) { row[0, 0] }
    raises(IndexError) { row[[0, 3]] }
    raises(IndexError) { row[Int32[0, 3]] }
    raises(IndexError) { row[Int64[-4]] }
    raises(IndexError) { row[Int64[2**32]] }
    raises(IndexError) { grid[true, Int8[3]] }
    raises(IndexError) { grid.at(Int32[0], Int32[3]) }
    raises(IndexError) { row["first"] }
    raises(IndexError) { row[:first] }
    raises(IndexError) { grid[false, 0, false] }
    raises(RangeError) { row[0..3] }
    raises(RangeError) { row[3..] }
    raises(RangeError) { row[2**70] }
    raises(ShapeError) { row[Bit[1, 0]] }
    raises(ShapeError) { grid.at([0], [1, 2]) }
    raises(ArgumentError) { grid.at([0]) }
    gives(Int32, [10]) { row[(0..) % (2**62)] }
  end

  describe "divisions" do
    raises(ZeroDivisionError) { row / 0 }
    raises(ZeroDivisionError) { row % Int32[1, 0, 1] }
    raises(ZeroDivisionError) { 1 / (row - 11) }
    raises(ZeroDivisionError) { row.divmod(0) }
    raises(ZeroDivisionError) { Int32[0].reciprocal }

    it "wraps the one quotient that does not fit" do
      expect([Int32, Int64].map { (_1[_1::MIN] / -1)[0] }).to eq [Int32::MIN, Int64::MIN]
    end
  end

  describe "a write that fails" do
    {
      "an index out of range" => ->(a) { a[Int32[0, 3]] = 0 },
      "a source of another shape" => ->(a) { a.store(Int32[1, 2]) },
      "a source of another size under a mask" => ->(a) { a[a > 10] = Int32[1, 2, 3] },
      "text among the numbers" => ->(a) { a.store([1, 2, "3"]) },
      "a number that does not fit" => ->(a) { a[0..] = [1, 2, 2**40] },
      "a zero divisor" => ->(a) { a.inplace / Int32[2, 2, 0] },
      "too few bytes" => ->(a) { a.store_binary("12345678") },
      "a block that raises" => ->(a) { a.inplace.map { _1 == 12 ? raise("no") : 0 } },
      "a frozen array" => ->(a) { a.freeze[0] = 1 },
      "a view of a frozen array" => ->(a) { a.freeze[0..].fill(1) },
      "a frozen array in place" => ->(a) { a.freeze.inplace + 1 }
    }.each do |cause, write|
      it "leaves the array as it was, with #{cause}" do
        expect { write.call(row) }.to raise_error(StandardError) { expect(_1).not_to be_a(NoMethodError) }
        expect(row).to hold(Int32, [10, 11, 12])
      end
    end
  end

  describe "arrays without data" do
    raises(RuntimeError, /allocated/) { SFloat.new(2).to_a }
    raises(RuntimeError, /allocated/) { SFloat.new(2) + 1 }
    raises(RuntimeError, /allocated/) { row.tap(&:free).to_a }
    gives(Int32, [11, 12, 13]) { (row + 1).tap { row.free } }
    gives(0) { SFloat.allocate.size }
  end

  describe "empty arrays" do
    let(:none) { SFloat[] }

    %i[sum max mean argmax sort sort_index cumsum median].each { |name| raises(ShapeError) { none.public_send(name) } }
    raises(ShapeError) { none[0] }
    raises(ShapeError) { none[true] }
    raises(ShapeError) { none.dot(none) }
    raises(ShapeError) { none + SFloat[1, 2] }
    raises(ShapeError) { SFloat.zeros(0, 3).sum(1) }
    raises(ShapeError) { Int32[].bincount }
    gives(SFloat, []) { (none + 1) * SFloat[2] }
    gives(SFloat, []) { none.fill(1).seq.rand }
    gives([0, 3]) { SFloat.zeros(3, 0).transpose.shape }
    gives(["", true, true]) { [none.to_binary, none.empty?, none == Int8[]] }
    gives([[0], [0], [0], [0]]) { [[], Int32[], Bit[0, 0, 0], 1...1].map { row[_1].shape } }
    gives(Int32, [10, 11, 12]) { after(row) { _1[_1 > 99] = 0 } }
    gives([0, false, false, true, []]) { Bit[].then { [_1.count_true, _1.all?, _1.any?, _1.none?, _1.where.to_a] } }
  end
end
