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
