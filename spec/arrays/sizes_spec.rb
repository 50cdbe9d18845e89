# frozen_string_literal: true

require_relative "helper"

# Every kernel template, at sizes on both sides of the vector widths and the work-group sizes, against plain Ruby.
# The sizes are small enough for Oclgrind, which checks each access and looks for races.
RSpec.describe "Each kind of kernel", :oclgrind do
  lengths = [1, 3, 17, 255, 257, 1025, 4099]
  shapes = [[1, 5], [3, 1], [70, 3], [3, 70], [33, 65], [1030, 2], [2, 1030]]

  def numbers(count, range = -50..50) = Random.new(count).then { |random| Array.new(count) { random.rand(range) } }

  def table(rows, columns) = numbers(rows * columns).each_slice(columns).to_a

  def running(list) = list.each_with_object([]) { |x, sums| sums << (x + (sums.last || 0)) }

  def order(list) = list.each_index.sort_by { [list[_1], _1] }

  shared_examples "one axis" do |length|
    describe "on #{length} elements" do
      let(:list) { numbers(length) }
      let(:array) { Int32.cast(list) }

      it "computes element by element" do
        expect((SFloat.cast(list) * 2) + 1).to hold(SFloat, list.map { (_1 * 2) + 1 })
        expect(array - array.reverse).to hold(Int32, list.zip(list.reverse).map { _1 - _2 })
        expect(Int32.new(length).seq(2, 3)).to hold(Int32, Array.new(length) { 2 + (3 * _1) })
      end

      it "writes part of an array and nothing around it" do
        whole = Int32.cast([7] * (length + 2))
        whole[1..-2] = array + 1
        expect(whole).to hold(Int32, [7, *list.map(&:succ), 7])
      end

      it "reduces" do
        expect([array.sum, array.min, array.argmax]).to eq [list.sum, list.min, list.index(list.max)]
        expect(SFloat.cast(list).var).to be_like(variance(list), within: 1e-5)
      end

      it "multiplies where partial products would overflow apart" do
        factors = Array.new(length) { _1.even? ? 2.0**60 : 2.0**-60 }
        expect([SFloat.cast(factors).prod, SFloat.cast([0, *factors.map { 2**60 }]).prod]).to eq [factors.inject(:*), 0]
      end

      it("scans") { expect(array.cumsum).to hold(Int32, running(list)) }

      it "sorts" do
        expect(SFloat.cast(list).sort).to hold(SFloat, list.sort)
        expect(array.argsort).to hold(Int32, order(list))
      end

      it "selects by a mask, and writes under one" do
        expect((array > 0).where2.map(&:to_a)).to eq(list.each_index.partition { list[_1].positive? })
        expect(array[array > 0].to_a).to eq list.select(&:positive?)
        expect(after(array) { _1[_1 > 0] = 0 }).to hold(Int32, list.map { [_1, 0].min })
      end

      it "reads and writes through indexes that repeat" do
        places = numbers(length, 0...length)
        expect(array[Int32.cast(places)]).to hold(Int32, list.values_at(*places))
        expected = places.each_with_index.with_object(list.dup) { |(place, index), result| result[place] = index }
        expect(after(array) { _1[Int32.cast(places)] = counting(length) }).to hold(Int32, expected)
      end

      it "counts into bins" do
        counts = (0..list.map(&:abs).max).map { |bin| list.count { _1.abs == bin } }
        expect(array.abs.bincount).to hold(UInt32, counts)
        expect(array.abs.bincount(SFloat.new(length).fill(0.5))).to hold(SFloat, counts.map { _1 / 2.0 })
      end

      it "packs and unpacks bits" do
        bits = list.map { _1 & 1 }
        expect(Bit.cast(bits).to_binary).to eq [bits.join].pack("b*")
        expect(Bit.from_binary([bits.join].pack("b*"), [length])).to hold(Bit, bits)
      end

      it "draws numbers" do
        expect(SFloat.new(length).rand(2, 3).to_a).to all(be_between(2, 3))
        expect(Int32.new(length).rand(5, 8).to_a).to all(be_between(5, 7))
        expect(SFloat.new(length).rand_norm(100).to_a).to all(be_between(93, 107))
      end
    end
  end

  lengths.each { include_examples "one axis", _1 }

  shapes.product([0, 1]).each do |shape, axis|
    describe "along axis #{axis} of #{shape}" do
      let(:array) { Int32.cast(table(*shape)) }
      let(:lines) { axis == 1 ? table(*shape) : table(*shape).transpose }

      define_method(:each_line) { |&change| lines.map(&change).then { axis == 1 ? _1 : _1.transpose } }

      it "reduces" do
        expect(array.sum(axis)).to hold(Int64, lines.map(&:sum))
        expect(array.argmin(axis:)).to hold(Int32, lines.map { _1.index(_1.min) })
        expect(SFloat.cast(table(*shape)).var(axis)).to hold(SFloat, lines.map { variance(_1) }, within: 1e-5)
      end

      it("broadcasts") { expect(array - array.min(axis, keepdims: true)).to hold(Int32, each_line { |line| line.map { _1 - line.min } }) }
      it("scans") { expect(array.cumsum(axis)).to hold(Int32, each_line { running(_1) }) }

      it "sorts" do
        expect(array.sort(axis)).to hold(Int32, each_line(&:sort))
        expect(array.argsort(axis:)).to hold(Int32, each_line { order(_1) })
      end
    end
  end

  [[17, 9], [33, 65], [21, 259]].each do |shape|
    it "computes with a transposed operand of #{shape}" do
      columns = table(*shape).transpose
      expect(Int32.cast(table(*shape)).transpose - Int32.cast(columns.reverse))
        .to hold(Int32, columns.zip(columns.reverse).map { |one, other| one.zip(other).map { _1 - _2 } })
      expect(Int32.cast([table(*shape)] * 2).transpose(2, 0, 1).dup).to hold(Int32, columns.map { [_1] * 2 })
    end
  end

  [[1, 1, 1], [3, 70, 2], [70, 3, 17], [33, 17, 65], [130, 9, 129]].each do |rows, inner, columns|
    it "multiplies #{rows} by #{inner} and #{inner} by #{columns} matrices" do
      left = table(rows, inner)
      right = table(columns, inner)
      expected = left.map { |row| right.map { |column| row.zip(column).sum { _1 * _2 } } }
      expect(SFloat.cast(left).dot(SFloat.cast(right.transpose))).to hold(SFloat, expected)
      expect(Int32.cast(left).dot(Int32.cast(right).transpose)).to hold(Int32, expected)
    end
  end

  def variance(list) = list.sum.fdiv(list.size).then { |mean| list.sum { (_1 - mean)**2 } / (list.size - 1) }
end
