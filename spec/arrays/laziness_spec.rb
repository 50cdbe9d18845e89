# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Fusion" do
  let(:values) { Int32[1, 2, 3, 4].evaluate }

  def builds = Arrays.const_get(:Native).builds

  describe "is seen in the number of kernels", needs: :device do
    it "launches none until a value is needed, then one for a whole expression" do
      values
      result = nil
      expect(kernels_of { result = ((SFloat.cast(values.reverse) + values[true, :new]) * 2) - 2 }).to be_empty
      expect(kernels_of { expect(result.evaluate).to be result }.size).to eq 1
      expect(kernels_of { expect(result[0, 0]).to eq 8 }).to be_empty
    end

    it "adds none to a reduction for the expression that it consumes" do
      values
      expect(kernels_of { expect(((values - 1)**2).sum).to eq 14 }.size).to eq kernels_of { values.sum }.size
    end

    it "compiles nothing for new numbers, sizes and offsets" do
      source = counting(200, type: SFloat)
      step = ->(n) { ((source[n..(100 + (2 * n))] * (n + 0.5)) + n).evaluate }
      (1..17).each(&step)
      expect { (18..40).each(&step) }.not_to(change { builds })
    end

    it "keeps a loop's expression, and the number of its kernels, bounded" do
      result = values
      run = -> { 3000.times { result = (result * 3) + 1 } }
      run.call
      expect { 3.times { run.call } }.to change { builds }.by_at_most(1)
      expect(result).to hold(Int32, (1..4).map { |x| 12_000.times.inject(x) { |w, _| stored(Int32, (w * 3) + 1) } })
    end

    it "computes a shared operand once" do
      doubled = 100.times.inject(SFloat[1, 3]) { |w, _| w + w }
      expect(doubled).to hold(SFloat, [2.0**100, 3 * (2.0**100)])
    end

    it "takes more arrays than a kernel has arguments" do
      expect(Array.new(600) { Int32[_1, 1].evaluate }.inject(:+)).to hold(Int32, [(0...600).sum, 600])
    end
  end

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
