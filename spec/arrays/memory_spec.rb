# frozen_string_literal: true

require_relative "helper"

RSpec.describe "The memory of arrays" do
  def resident_bytes = File.read("/proc/self/statm").split[1].to_i * 4096

  # Each loop makes 8 GiB of results. On a CPU device they are the process's own memory; a GPU must not run out.
  {
    "results that are dropped" => ->(values) { (values + 1).evaluate && values },
    "a result that replaces its operand" => ->(values) { (values + 1).evaluate },
    "pending results whose operand is written" => ->(values) { (values + 1).tap { values[0] = 1 } }
  }.each do |name, step|
    it "stays bounded over #{name}", if: File.exist?("/proc/self/statm") do
      values = SFloat.zeros(2**21)
      peak = start = resident_bytes
      1024.times do
        values = step.call(values)
        peak = [peak, resident_bytes].max
      end
      expect(values[-1]).to eq(name.start_with?("results") ? 0 : 1024)
      expect(peak - start).to be < 2**31
    end
  end

  {
    "a copy of a slice" => ->(field) { field[0..3].dup }, "arithmetic on a slice" => ->(field) { field[0..3] * 1 },
    "a cast" => ->(field) { Int32.cast(field[0..3]) }, "a list of indexes" => ->(field) { field[[0, 1, 2, 3]].dup },
    "a reduction" => ->(field) { field.reshape(4, nil).max(1) }
  }.each do |name, sample|
    it "is not kept by #{name}", needs: :host, if: File.exist?("/proc/self/statm") do
      field = SFloat.zeros(2**21)
      start = resident_bytes
      samples = Array.new(200) { sample.call(field = (field + 1).evaluate) }
      expect(resident_bytes - start).to be < 2**30
      expect(samples.values_at(0, 100, 199).map(&:to_a)).to eq [[1] * 4, [101] * 4, [200] * 4]
    end
  end

  it "is not kept by a chain that adds one new array after another", needs: :host, if: File.exist?("/proc/self/statm") do
    start = resident_bytes
    total = 120.times.inject(0) { |sum, _| sum + SFloat.ones(2**22).evaluate }
    expect(resident_bytes - start).to be < 2**30
    expect(total[0]).to eq 120
  end

  it "is given up by free, whatever small results were made of it", needs: :host do
    field = SFloat.new(2**21).seq.evaluate
    sample = field[2..3].dup
    field.free
    expect(kernels_of { expect(sample.to_a).to eq [2, 3] }).to be_empty
    expect(kernels_of { sample.evaluate }).to be_empty
  end

  it "indexes more than 2**31 elements", needs: :room do
    size = (2**31) + 1001
    values = Int8.zeros(size)
    values[-3..] = [1, 3, 2]
    result = (values * 2) + 1
    expect([result.sum, result.max_index, result.evaluate[-2], result.reverse.dup[1]]).to eq [size + 12, size - 2, 7, 7]
    expect((values > 1).where).to hold(Int64, [size - 2, size - 1])
    expect(values.cumsum[-4..]).to hold(Int8, [0, 1, 4, 6])
    expect(values[Int64[size - 2, 0]]).to hold(Int8, [3, 0])
  end
end
