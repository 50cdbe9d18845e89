# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Reductions, scans, sorts and products" do
  nan = Float::NAN
  let(:grid) { Int32[[3, 9, 1], [8, 2, 7]] }
  let(:floats) { SFloat[[1, 2, 6], [3, 6, 12]] }
  let(:gaps) { SFloat[1, nan, 3] }

  describe "reductions" do
    gives(30) { grid.sum }
    gives(Int64, [11, 11, 8]) { grid.sum(0) }
    gives(Int64, [[13], [17]]) { grid.sum(axis: -1, keepdims: true) }
    gives(Int64, [60, 92, 124]) { counting(2, 3, 4).sum(0, 2) }
    gives(Int64, [66, 210]) { counting(2, 3, 4).sum(axis: 1..2) }
    gives(Int64, [[30]]) { grid.sum(keepdims: true) }
    gives(UInt64, [510]) { UInt8[[255, 255]].sum(1) }
    gives(Int64, [27, 112]) { grid.prod(1) }
    gives([1, 9, 8]) { [grid.min, grid.max, grid.ptp] }
    gives([[3, 2, 1], [8, 9, 7]]) { grid.minmax(0).map(&:to_a) }
    gives(Int32, [1, 3]) { grid.max_index(axis: 1) }
    gives(Int32, [0, 4, 2]) { grid.min_index(axis: 0) }
    gives(Int32, [1, 0]) { grid.argmax(axis: 1) }
    gives(2) { grid.argmin }
    gives(1) { Int32.cast([0] + ([5] * 5000)).argmax }
    gives(5.0) { floats.mean }
    gives(SFloat, [7, 21], within: 1e-6) { floats.var(1) }
    gives(SFloat, [2, 8, 18].map { Math.sqrt(_1) }, within: 1e-6) { floats.stddev(0) }
    gives(Math.sqrt(230 / 6.0), within: 1e-6) { floats.rms }
    gives(30.0) { DFloat.cast(floats).kahan_sum }
    gives(DFloat, [5.5, 5.5, 4]) { grid.mean(0) }
    gives([11.6, Math.sqrt(11.6), Math.sqrt(208 / 6.0)], within: 1e-12) { [grid.var, grid.stddev, grid.rms] }
    gives([0.25, 0.25, 0.5, 0.5], within: 1e-12) { Bit[1, 0, 0, 0].then { [_1.mean, _1.var, _1.stddev, _1.rms] } }
    gives([14 / 3.0, 7, 14, Float::INFINITY], within: 1e-6) { [0, 1, 2, 4].map { SFloat[1, 2, 6].var(ddof: _1) } }
    gives(SFloat, [1, 2, 3], within: 1e-6) { floats.stddev(0, ddof: 0) }
    gives(SFloat, [1], within: 1e-6) { gaps.var(ddof: 0, nan: true, keepdims: true) }
    gives(2.0**62) { Int64[2**62, 2**62, 2**62].mean }
    gives([1, 9]) { grid.minmax }
    gives(2.0**25) { SFloat.ones(2**25).sum }
    gives(1.0, within: 1e-4) { SFloat[10_000, 10_001, 10_002].var }
    raises(DimensionError) { grid.sum(2) }
  end

  describe "NaN" do
    gives([nan, nan, nan]) { [gaps.sum, gaps.mean, gaps.var] }
    gives([4, 3, 2, 2]) { %i[sum prod mean var].map { gaps.public_send(_1, nan: true) } }
    gives([3, 1, 2]) { [gaps.max, gaps.min, gaps.max_index] }
    gives([nan, 1]) { [gaps.max(nan: true), gaps.argmax(nan: true)] }
    gives(nan) { SFloat[nan, nan].max }
    gives(SFloat, [1, 1, 4]) { gaps.cumsum(nan: true) }
    gives(SFloat, [1, 3, nan]) { gaps.sort }
    gives([2, nan]) { [gaps.median, gaps.median(nan: true)] }
  end

  describe "of bits" do
    let(:bits) { Bit[[1, 0, 0], [1, 1, 0]] }

    gives([3, 3, 3, 3, 3]) { %i[count_true count_1 count count_false count_0].map { bits.public_send(_1) } }
    gives(Int64, [2, 1, 0]) { bits.count_true(0) }
    gives([false, true, false]) { [bits.all?, bits.any?, bits.none?] }
    gives([[1, 0, 0], [1, 1, 0], [0, 0, 1]]) { [bits.all?(0), bits.any?(0), bits.none?(0)].map(&:to_a) }
  end

  describe "scans" do
    gives(Int32, [[3, 12, 13], [21, 23, 30]]) { grid.cumsum }
    gives(Int32, [[3, 9, 1], [11, 11, 8]]) { grid.cumsum(0) }
    gives(SFloat, [[1, 2, 12], [3, 18, 216]]) { floats.cumprod(axis: 1) }
    gives(Int8, [100, -56]) { Int8[100, 100].cumsum }
    gives(Int32, [[6, -8], [-6, 5]]) { grid.diff }
    gives(Int32, [2, 2]) { Int32[1, 4, 9, 16].diff(2) }
    gives(Int32, [[5, -7, 6]]) { grid.diff(axis: 0) }
    raises(ShapeError) { grid.diff(3) }
  end

  describe "sorts" do
    gives(Int32, [[1, 2, 3], [7, 8, 9]]) { grid.sort }
    gives(Int32, [[3, 2, 1], [8, 9, 7]]) { grid.sort(axis: 0) }
    gives(Int32, [[1, 3, 9], [2, 7, 8]]) { after(grid) { _1.inplace.sort(1) } }
    gives(Int32, [[2, 0, 1], [4, 5, 3]]) { grid.sort_index(1) }
    gives(Int32, [[2, 0, 1], [1, 2, 0]]) { grid.argsort(axis: 1) }
    gives(Int32, [1, 3, 0, 2]) { Int32[5, 4, 5, 4].argsort }
    gives(SFloat, [-Float::INFINITY, -2, -1, 0, 3]) { SFloat[3, -1, 0, -Float::INFINITY, -2].sort }
    gives(5) { grid.median }
    gives(110) { Int8[100, 120].median }
    gives(SFloat, [[2, 4, 9]]) { floats.median(axis: 0, keepdims: true) }
    gives([1, 4.5, 9, 12]) { [0, 50, 90, 100].map { floats.percentile(_1) } }
    gives(SFloat, [1.5, 4.5]) { floats.percentile(25, axis: 1) }
    gives(DFloat, [0]) { Int8[[-100, 100]].percentile(50, axis: 1) }
    raises(ArgumentError) { floats.percentile(101) }
  end

  describe "bincount" do
    gives(UInt32, [0, 2, 0, 1]) { Int32[1, 3, 1].bincount }
    gives(UInt32, [[0, 2, 0], [1, 0, 1]]) { Int32[[1, 1], [0, 2]].bincount }
    gives(SFloat, [0, 4.5, 0, 2, 0]) { Int32[1, 3, 1].bincount(SFloat[0.5, 2, 4], minlength: 5) }
    gives(DFloat, [5, 2]) { Int32[0, 1, 0].bincount([1, 2, 4]) }
    raises(ArgumentError) { Int32[1, -1].bincount }
    raises(ShapeError) { Int32[1, 2].bincount(SFloat[1, 2, 3]) }
  end

  describe "products" do
    gives(32) { Int32[1, 2, 3].dot(Int32[4, 5, 6]) }
    gives(Int32, [24, 33]) { grid.dot([1, 2, 3]) }
    gives(Int32, [19, 13, 15]) { Int32[1, 2].dot(grid) }
    gives(Int32, [[91, 49], [49, 117]]) { grid.dot(grid.transpose) }
    gives(SFloat, [[27, 75], [54, 120]]) { grid.dot(floats.transpose) }
    gives(Int32, [[[2, 3], [6, 11]], [[10, 19], [14, 27]]]) { counting(2, 2, 2).dot(counting(2, 2)) }
    gives(Int32, [[4, 6], [12, 18]]) { Int32[[1], [3]].dot([[1, 2], [3, 4]]) }
    gives([6, 9, 4]) { [Int32.cast(3).dot(2), Int32[1, 2].dot([3]), Bit[1, 0, 1].dot(Int32[1, 2, 3])] }
    gives(Int32, [[4, 7], [16, 19]]) { Int32[1, 2].dot(counting(2, 2, 2)) }
    gives(3.0) { gaps.mulsum([3, 1, nan], nan: true) }
    gives(Int32, [73, 85, 50]) { grid.mulsum(grid, 0) }
    gives(Int32, [91, 117]) { grid.inner(grid) }
    gives(Int32, [[3, 4, 5], [6, 8, 10]]) { Int32[1, 2].outer([3, 4, 5]) }
    gives([2, 4, 3]) { grid.outer(counting(4, 3), axis: 0).shape }
    gives(Int32, [[1, 10, 2, 20], [3, 30, 4, 40]]) { Int32[[1, 2], [3, 4]].kron([1, 10]) }
    gives(SFloat, [[7, 12], [12, 21]], within: 1e-6) { floats.cov }
    gives(SFloat, [[14 / 3.0, 8], [8, 14]], within: 1e-6) { floats[0, true].cov(floats[1, true], ddof: 0) }
    gives(SFloat, [[17 / 3.0]], within: 1e-6) { SFloat[[1, 2, 6]].cov(fweights: Int32[2, 1, 1]) }
    gives(SFloat, [[6.8]], within: 1e-6) { SFloat[[1, 2, 6]].cov(aweights: SFloat[2, 1, 1]) }
    raises(StandardError, /freedom/) { SFloat[[1, 2]].cov(fweights: Int32[1, 0]) }
    raises(ShapeError) { grid.dot(grid) }
  end
end
