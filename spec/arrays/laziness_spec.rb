# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Laziness" do
  let(:values) { Int32[1, 2, 3, 4].evaluate }

  describe "is not seen in results" do
    {
      "[]=" => ->(a) { a[0] = 9 }, "store" => ->(a) { a.store([9, 9, 9, 9]) }, "fill" => ->(a) { a.fill(9) },
      "seq" => :seq.to_proc, "rand" => ->(a) { a.rand(50, 60) }, "inplace" => ->(a) { a.inplace * 9 },
      "a view" => ->(a) { a.reverse[0..1] = 9 }, "a mask" => ->(a) { a[a > 1] = 9 },
      "an index array" => ->(a) { a[Int32[2]] = 9 }, "a sort in place" => ->(a) { a.reverse.inplace.sort },
      "store_binary" => ->(a) { a.store_binary([9].pack("l") * 4) }
    }.each do |name, write|
      it "keeps a pending result when its operand is written by #{name}" do
        pending = [values + 1, values[1..].dup, values.reshape(2, 2), Int64.cast(values)]
        write.call(values)
        expect(values.to_a).not_to eq [1, 2, 3, 4]
        expect(pending.map(&:to_a)).to eq [[2, 3, 4, 5], [2, 3, 4], [[1, 2], [3, 4]], [1, 2, 3, 4]]
      end
    end

    it "shares a pending result with its views, in both directions" do
      result = values + 1
      front = result[0..1]
      back = result[2..]
      front.fill(0)
      result[3] = 7
      expect([result, back].map(&:to_a)).to eq [[0, 0, 4, 7], [4, 7]]
    end

    it "keeps what was made from a pending result that is then written" do
      first = values + 1
      second = first * 2
      first.fill(0)
      expect(second).to hold(Int32, [4, 6, 8, 10])
    end

    it "wraps and rounds at each step" do
      expect(Int32.cast(Int8[100] + 100) * 2).to hold(Int32, [-112])
      expect((SFloat[2**24] + 1) - (2**24)).to hold(SFloat, [0])
    end

    it "keeps the operands of a pending result alive" do
      result = apart { Int32[1, 2].evaluate + Int32[3, 4].evaluate }
      collect
      Array.new(20) { Int32[0, 0].evaluate }
      expect(result).to hold(Int32, [4, 6])
    end
  end
end
