# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Matrix products" do
  let(:random) { Random.new(5) }

  # Small integers, whose sums are exact in any order.
  def numbers(*shape) = shape.empty? ? random.rand(10) : Array.new(shape[0]) { numbers(*shape.drop(1)) }

  def product(left, right)
    columns = right.transpose
    left.map { |row| columns.map { |column| row.each_index.sum { row[_1] * column[_1] } } }
  end

  def expect_product(type, rows, depth, columns)
    left = numbers(rows, depth)
    right = numbers(depth, columns)
    expected = product(left, right).map { |row| row.map { stored(type, _1) } }
    expect(type.cast(left).dot(type.cast(right))).to hold(type, expected)
  end

  (ArraySpecs::INTEGERS + ArraySpecs::FLOATS).each do |type|
    it("multiplies #{type}", oclgrind: [Int8, Int64].include?(type)) { expect_product(type, 67, 19, 65) }
  end

  it "wraps where C's signed arithmetic would overflow" do
    expect(UInt16.new(9, 2).fill(65_535).then { _1.dot(_1.transpose) }).to hold(UInt16, [[2] * 9] * 9)
    expect(Int32.new(9, 2).fill(Int32::MAX).then { _1.dot(_1.transpose) }).to hold(Int32, [[2] * 9] * 9)
  end

  it "promotes mixed types" do
    left = numbers(9, 5)
    right = numbers(5, 8)
    halves = product(left, right).map { |row| row.map { _1 / 2.0 } }
    expect(Int8.cast(left).dot(SFloat.cast(right) / 2)).to hold(SFloat, halves)
  end

  {
    "small results" => [[1, 1, 1], [2, 700, 3], [1, 33, 70], [70, 33, 1]],
    "few rows and columns" => [[6, 1, 6], [16, 64, 16], [15, 65, 7], [16, 600, 8]],
    "tall results" => [[17, 16, 16], [129, 17, 2], [128, 8, 15]],
    "wide results" => [[16, 15, 17], [2, 17, 129]],
    "middling results" => [[17, 17, 17], [64, 16, 64], [63, 1, 65], [18, 257, 33]],
    "large results" => [[128, 8, 128], [129, 9, 127]]
  }.each { |name, sizes| it("takes #{name}", :oclgrind) { sizes.each { expect_product(SFloat, *_1) } } }

  it "reads transposed, reversed and stepped operands in place", :oclgrind do
    left = numbers(35, 19)
    right = numbers(19, 37)
    layouts = [->(rows) { SFloat.cast(rows.transpose).transpose },
               ->(rows) { SFloat.cast(rows.reverse.map { _1.reverse.zip(_1).flatten })[true, (0..) % 2].reverse }]
    layouts.product(layouts) { |a, b| expect(a[left].dot(b[right])).to hold(SFloat, product(left, right)) }
  end

  it "reads operands whose rows start off a vector's border", :oclgrind do
    left = numbers(20, 40)
    right = numbers(40, 24)
    expected = product(left.map { _1[1..32] }, right[1..32].map { _1[3..] })
    expect(SFloat.cast(left)[true, 1..32].dot(SFloat.cast(right)[1..32, 3..])).to hold(SFloat, expected)
  end

  it "broadcasts the outer axes", :oclgrind do
    left = numbers(2, 1, 7, 5)
    right = numbers(3, 5, 6)
    expect(Int32.cast(left).dot(Int32.cast(right))).to hold(Int32, left.map { |(a)| right.map { product(a, _1) } })
    expect(Int32.cast(left).dot(Int32.cast(right[0]))).to hold(Int32, left.map { |(a)| [product(a, right[0])] })
    expect(Int32.cast(left[0][0]).dot(Int32.cast(right))).to hold(Int32, right.map { product(left[0][0], _1) })
  end

  it "does not spread an infinity to other elements", :oclgrind do
    left = SFloat.ones(18, 3).tap { _1[17, 2] = Float::INFINITY }
    expect(left.dot(SFloat.ones(3, 18))).to hold(SFloat, ([[3] * 18] * 17) + [[Float::INFINITY] * 18])
  end

  ArraySpecs::FLOATS.each do |type|
    it "fills a device with #{type}" do
      left = numbers(1501, 67)
      right = numbers(67, 1499)
      result = type.cast(left).dot(type.cast(right))
      rows = [0, 127, 128, 777, 1500]
      expect(result[rows, true]).to hold(type, product(left.values_at(*rows), right))
      expect(result.sum(0)).to hold(type, product([left.transpose.map(&:sum)], right)[0])
    end
  end

  # On a large GPU, these take different tiles.
  [[4001, 63, 35], [705, 701, 35], [515, 250, 35], [35_001, 15, 35], [15, 9001, 35], [50, 50, 2500]]
    .product(ArraySpecs::FLOATS) do |(rows, columns, depth), type|
    it "multiplies #{rows} by #{depth} by #{columns} #{type}" do
      left = type.cast(Int32.new(rows, depth).rand(5))
      right = type.cast(Int32.new(depth, columns).rand(5))
      expected = (left[true, true, :new] * right).sum(1)
      expect(left.dot(right).ne(expected).count_true).to eq 0
    end
  end

  it "adds up a very long inner axis in parts" do
    ones = SFloat.ones(3_000_001, 7)
    expect(ones.transpose.dot(ones)).to hold(SFloat, [[3_000_001] * 7] * 7)
  end

  it "gives more than 2**31 elements", needs: :room do
    column = UInt8.new(50_000, 2).seq
    result = column.dot(column.transpose)
    [[0, 1], [49_999, 49_999], [43_000, 7]].each do |i, j|
      expect(result[i, j]).to eq ((4 * i * j) + (((2 * i) + 1) * ((2 * j) + 1))) % 256
    end
  end
end
