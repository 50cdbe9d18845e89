# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Fusion", :oclgrind, needs: :device do
  let(:rows) { Array.new(9) { |row| Array.new(70) { |column| Math.sin((row * 70) + column).round(3) } } }
  let(:table) { SFloat.cast(rows) }
  let(:values) { Int32[1, 2, 3, 4] }

  before { Arrays.evaluate(table, values) }

  # Computes the results together, and gives the number of launches.
  def launches_for(*results) = kernels_of { Arrays.evaluate(*results) }.size

  it "launches nothing until a value is needed, then one kernel for a whole expression" do
    result = nil
    expect(kernels_of { result = ((SFloat.cast(values.reverse) + values[true, :new]) * 2) - 2 }).to be_empty
    expect(kernels_of { expect(result.evaluate).to be result }.size).to eq 1
    expect(kernels_of { expect(result[0, 0]).to eq 8 }).to be_empty
  end

  it "launches nothing for results that nobody uses" do
    unused = -> { [table.sum(0), table.dot(table.transpose), SFloat.vstack([table, table]), table.argmax(axis: 1)] }
    expect(kernels_of { 50.times { unused.call } }).to be_empty
  end

  it "adds no kernel to a reduction for the expression that it consumes" do
    expect(kernels_of { expect(((values - 1)**2).sum).to eq 14 }.size).to eq 1
  end

  it "computes a softmax in one launch" do
    powers = NMath.exp(table - table.max(axis: 1, keepdims: true))
    softmax = powers / powers.sum(axis: 1, keepdims: true)
    expect(launches_for(softmax)).to eq 1
    expected = rows.map { |row| row.map { |x| Math.exp(x) / row.sum { Math.exp(_1) } } }
    expect(softmax).to hold(SFloat, expected, within: 1e-6)
  end

  it "computes a layer norm in one launch" do
    normal = (table - table.mean(axis: 1, keepdims: true)) / table.stddev(axis: 1, keepdims: true)
    expect(launches_for(normal)).to eq 1
    expected = rows.map do |row|
      centred = row.map { _1 - (row.sum / 70) }
      centred.map { |x| x / Math.sqrt(centred.sum { _1**2 } / 69) }
    end
    expect(normal).to hold(SFloat, expected, within: 1e-5)
  end

  it "finds a minimum and a maximum in one pass" do
    expect(kernels_of { expect(table.minmax).to be_like(rows.flatten.minmax, within: 1e-6) }.size).to eq 1
  end

  it "computes results of one shape together" do
    results = [values + 1, values * values, SFloat.cast(values) / 2]
    expect(launches_for(*results)).to eq 1
    expect(results.map(&:to_a)).to eq [[2, 3, 4, 5], [1, 4, 9, 16], [0.5, 1, 1.5, 2]]
  end

  it "does the work after a product at its store" do
    layer = SFloat.maximum(table.dot(table.transpose) + table[true, 0], 0)
    expect(launches_for(layer)).to eq 1
    expected = rows.map { |a| rows.map { |b| [a.zip(b).sum { _1 * _2 } + b.first, 0].max } }
    expect(layer).to hold(SFloat, expected, within: 1e-4)
  end

  it "computes equal subexpressions once, and keeps their results apart" do
    twins = Array.new(2) { table.dot(table.transpose) }
    expect(launches_for(*twins)).to eq 1
    twins.first[0, 0] = -1
    expect(twins.last[0, 0]).to be_like(rows.first.sum { _1**2 }, within: 1e-5)
  end

  it "shifts with wrapped edges in the kernel that uses the result" do
    down = SFloat.vstack([table[1.., true], table[0..0, true]])
    sum = table + SFloat.hstack([down[true, -2..], down[true, ...-2]])
    expect(launches_for(sum)).to eq 1
    expected = rows.zip(rows.rotate(1).map { _1.rotate(-2) }).map { |pair| pair.transpose.map(&:sum) }
    expect(sum).to hold(SFloat, expected, within: 1e-6)
  end

  it "joins many parts, and reads them backwards and in steps" do
    [3, 7].each do |count|
      joined = Int32.concatenate(Array.new(count) { values * _1 })
      expected = Array.new(count) { |factor| [1, 2, 3, 4].map { _1 * factor } }.flatten
      expect(joined.reverse[(1..) % 3] + 0).to hold(Int32, expected.reverse[(1..) % 3])
    end
  end

  it "checks an index array once" do
    places = Int32[3, 0, 1].evaluate
    values[places]
    expect(kernels_of { 5.times { values[places] + table[places, 0] } }).to be_empty
  end

  it "compiles nothing for new numbers, sizes and offsets" do
    source = counting(200, type: SFloat)
    step = ->(n) { ((source[n..(100 + (2 * n))] * (n + 0.5)) + n).evaluate }
    step.call(1)
    expect { (2..40).each(&step) }.not_to(change { Arrays.const_get(:Native).builds })
  end
end
