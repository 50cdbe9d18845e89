# frozen_string_literal: true

require_relative "helper"

RSpec.describe "The arguments of arrays' methods" do
  let(:row) { Int32[10, 11, 12] }
  let(:grid) { counting(2, 3) }

  describe "an array with no dimensions counts as a number" do
    let(:one) { Int32.cast(1) }
    let(:two) { one + 1 }
    let(:half) { NMath.sqrt(0.25) }

    gives([[2, 1], [2]]) { [SFloat.new(two, one).shape, SFloat.zeros([two]).shape] }
    gives(SFloat, [0.5, 0.5]) { SFloat.new(2).fill(half) }
    gives(Bit, [1]) { Bit.new(1).fill(one) }
    gives(SFloat, [2, 2.5]) { SFloat.new(2).seq(two, half) }
    gives(SFloat, [0.5, 2]) { SFloat.linspace(half, two, two) }
    gives(SFloat, [2, 4], within: 1e-6) { SFloat.logspace(one, two, two, two) }
    gives(Int32, [[0, 2], [0, 0]]) { Int32.new(2, 2).eye(two, one) }
    gives(Int32, [1, 1]) { Int32.new(2).rand(one, two) }
    gives(0.5, within: 0.05) { SFloat.new(4000).rand_norm(one, half).stddev }
    gives(SFloat, [1, 0.5]) { SFloat[one, half] }
    gives(Int32, [2, 2]) { Int32[7, 8].map { two } }
    gives([12, 5, [3, 4, 5]]) { [row[two], grid[one, two], grid[one, true].to_a] }
    gives(Int32, [10, 2, 12]) { after(row) { _1[one] = two } }
    gives(Int32, [10, 2, 2]) { after(row) { _1[_1 > 10] = two } }
    gives([[3, 12], [3, 12]]) { [grid.sum(one).to_a, grid.sum(axis: one).to_a] }
    gives(2.0) { row.var(ddof: two) }
    gives([[3, 2], [3, 2], [2, 1, 3]]) { [grid.reshape(nil, two), grid.transpose(one, 0), grid.expand_dims(one)].map(&:shape) }
    gives([[1, 5], [[5, 4, 3], [2, 1, 0]], [1, 1]]) { [grid.diagonal(one), grid.rot90(two), row.diff(one)].map(&:to_a) }
    gives([6, 6, 2]) { [row.tile(two), row.repeat(two), row.split(two)].map(&:size) }
    gives(Int32, [10, 7, 11, 12]) { row.insert(one, 7) }
    gives(Int32, [[0, 1, 2], [0, 0, 5]]) { grid.triu(one) }
    gives(Int8, [97, 98]) { Int8.from_binary("abc", two) }
    gives(3) { row.reduce_with("a ^ b", one * 14) }
    raises(TypeError, /array of shape \[1\]/) { SFloat.new(2).seq(Int32[1]) }
  end

  describe "rarer kinds act as the common ones" do
    gives([11, [11, 12], [12, 10]]) { [row[1.7], row[(1..2).each].to_a, row[[2.0, 0]].to_a] }
    gives(Int32, [[10, 12], [11, 11]]) { row[[[0, 2], [1, 1]]] }
    gives(Int32, [12, 10]) { row[SFloat[2, 0]] }
    gives(Int32, [12, 11, 10]) { row[:reverse] }
    gives(Int64, [3, 12]) { grid[true, :sum].sum }
    gives(Bit, [1, 0, 1]) { after(Bit.zeros(3)) { _1[0] = _1[2..] = true } }
    gives(SFloat, [Float::NAN, 0.5]) { after(SFloat[1, 2]) { |a| [nil, 1r / 2].each_with_index { a[_2] = _1 } } }
    gives(Int32, [10, 7, 12]) { after(row) { _1[1] = [7] } }
    gives(DFloat, [1.5]) { DFloat[Time.at(1.5)] }
    gives(DFloat, [5, 5.5, 6]) { row * (1r / 2) }
    gives(Int32, [1, 2, 0]) { after(row) { _1.store([1, 2]) } }
    gives(Int64, [1, 2**40]) { Arrays::NArray[1, 2**40] }
    gives(Int32, [[1, 2], [3, 0]]) { Arrays::NArray[[1, 2], 3] }
    gives(SFloat, [[[1, 2]], [[3, 4]]]) { SFloat[[Int32[1, 2]], [Int8[3, 4]]] }
    gives(SFloat, [[1, 2], [0.5, 4]]) { Arrays::NArray[Int32[1, 2], SFloat[0.5, 4]] }
    gives(Int32, [[1, 2], [3, 0]]) { Int32[Int32[1, 2], Int32[3]] }
    gives(DComplex, [1, 2**40, 0.5, 1i]) { Arrays::NArray[1, 2**40, 0.5, 1i] }
    raises(ShapeError) { row[1] = [1, 2] }
  end

  describe "a number on the left" do
    gives([[DFloat, [], [2.5]], [Int32, [3], [10, 11, 12]]]) { row.coerce(2.5).map { [_1.class, _1.shape, _1.to_a] } }
    gives(DFloat, [7]) { after(row.coerce(2.5).first) { _1.view.fill(7) } + 0 }
    gives(Int32, [10, 9, 8]) { after(row) { 20 - _1.inplace } }
  end

  describe "only operators write to an inplace array" do
    let(:values) { SFloat[[1, 2], [3, 5]] }

    {
      "divmod" => -> { _1.divmod(2) }, "modf" => :modf.to_proc, "poly" => -> { _1.poly(1, _1) }, "==" => -> { _1 == _1.dup },
      "var" => -> { _1.var(0) }, "rms" => :rms.to_proc, "mulsum" => -> { _1.mulsum(_1) }, "dot" => -> { _1.dot(_1) },
      "maximum" => -> { SFloat.maximum(_1, 4) }, "frexp" => -> { NMath.frexp(_1) }, "cov" => :cov.to_proc,
      "kron" => -> { _1.kron(2) }, "triu" => :triu.to_proc, "a bound of clip" => -> { SFloat.ones(2, 2).clip(_1, nil) }
    }.each do |name, call|
      it "so #{name} leaves it alone" do
        call.call(values.inplace)
        expect(values).to hold(SFloat, [[1, 2], [3, 5]])
      end
    end
  end

  describe "a wrong one names its cause" do
    raises(ShapeError, /\[2, 3\] and \[4, 3\]/) { grid.dot(counting(4, 3)) }
    raises(ShapeError, /\[3\] and \[2, 3\]/) { row.dot(grid) }
    raises(ShapeError, /\[2, 1, 1\] and \[3, 1, 1\]/) { counting(2, 1, 1).dot(counting(3, 1, 1)) }
    raises(ArgumentError, /shape \[2, 3\] needs 24 bytes, and the String has 8/) { SFloat.from_binary("\0" * 8, [2, 3]) }
    raises(ArgumentError, /needs 12 bytes, and the String has 9 after offset 3/) { row.store_binary("\0" * 12, 3) }
    raises(ArgumentError, /reshape\(nil, 2\)/) { grid.reshape(-1, 2) }
    raises(ArgumentError, /unknown keyword: :ddof/) { grid.sum(axis: 0, ddof: 0) }
    raises(RangeError, /\(0\.\.\.9\)\.step\(2\) is out of range for size 3/) { row[(0...9) % 2] }
    raises(FrozenError, /frozen/) { row.view.freeze[0] = 1 }

    [nil, "1", :one, Object.new].each do |wrong|
      {
        rot90: -> { grid.rot90(wrong) }, diag: -> { row.diag(wrong) }, diff: -> { row.diff(wrong) },
        linspace: -> { SFloat.linspace(wrong, 1, 3) }, logspace: -> { SFloat.logspace(0, wrong) },
        concatenate: -> { SFloat.concatenate(wrong) }, vstack: -> { SFloat.vstack([row, wrong]) },
        cast_to: -> { row.cast_to(wrong) }, cov: -> { grid.cov(ddof: wrong) }, triu: -> { grid.triu(wrong) },
        eye: -> { grid.eye(1, wrong) }, split: -> { row.split([wrong]) }, expand_dims: -> { row.expand_dims(wrong) }
      }.each do |name, call|
        it("for #{wrong.class} in #{name}") { expect { instance_exec(&call) }.to raise_error(TypeError) }
      end
    end
    raises(TypeError) { row.format(true) }
    raises(TypeError) { SFloat.column_stack(1..) }
    raises(ArgumentError) { grid.rot90(1, (0..) % 2) }
    raises(ArgumentError) { grid.diagonal(1, (0..) % 2) }
  end

  describe "a method that the type cannot carry out" do
    raises(TypeError, /no element type/) { Arrays::NArray.byte_size }
    raises(TypeError, /no element type/) { Arrays::NArray.upcast(SFloat) }
    raises(TypeError, /linspace/) { Bit.linspace(0, 1) }
    raises(TypeError, /logspace/) { Int32.logspace(0, 1) }
    raises(TypeError, /eye/) { Bit.eye(2) }
    raises(TypeError, /trace/) { Bit[[1]].trace }
    raises(TypeError, /inner/) { Bit[1].inner(Bit[1]) }
    raises(TypeError, /dot/) { Bit[1].dot(Bit[1]) }
    raises(TypeError) { Bit[1, 0].diff }
  end
end
