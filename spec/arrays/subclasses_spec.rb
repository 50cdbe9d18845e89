# frozen_string_literal: true

require_relative "helper"

# A program's own types.
module OwnTypes
  class Samples < SFloat; end
  class Flags < Bit; end
  class Labels < UInt8; end

  # One whose `new` differs from Numo's.
  class Signal < SFloat
    attr_reader :rate

    def initialize(length, rate = nil)
      raise ArgumentError, "a signal has one length" unless length.is_a?(Integer)

      super(length)
      @rate = rate
    end
  end
end

RSpec.describe "Subclasses of the array types" do
  samples = OwnTypes::Samples
  flags = OwnTypes::Flags
  labels = OwnTypes::Labels
  let(:grid) { samples[[1, 2], [3, 4]] }

  describe "are made as the types are" do
    gives(samples, [1, 2]) { samples[1, 2] }
    gives(samples, [[1, 2], [3, 0]]) { samples[Int32[1, 2], [3]] }
    gives(samples, [1, 2]) { samples.cast(Int32[1, 2]) }
    gives(samples, [3]) { samples.asarray(3) }
    gives(samples, [0, 0]) { samples.zeros(2) }
    gives(samples, [0, 0.5, 1]) { samples.linspace(0, 1, 3) }
    gives(samples, [[1, 0], [0, 1]]) { samples.eye(2) }
    gives(samples, [1.5]) { samples.from_binary([1.5].pack("f")) }
    gives(samples, [[1, 2]]) { samples.parse("1 2") }
    gives(samples, [1, 2]) { samples.concatenate([Int32[1], 2]) }
    gives(samples, [[1, 2], [3, 4]]) { Marshal.load(Marshal.dump(grid)) }
    gives(flags, [1, 0, 1]) { flags.from_binary(flags[true, false, 1].to_binary, 3) }
    gives(labels, [7, 7]) { labels.new(2).rand(7, 8) }
    gives([4, SFloat, DFloat]) { [samples.byte_size, Int8.upcast(samples), samples.upcast(DFloat)] }
  end

  describe "stay in views and copies" do
    gives(samples, [2, 4]) { grid[true, 1] }
    gives(samples, [[1, 3], [2, 4]]) { grid.transpose.dup }
    gives(samples, [1, 2, 3, 4]) { grid.reshape(4) }
    gives(samples, [[2, 3], [4, 5]]) { grid.inplace + 1 }
    gives(true) { SFloat.cast(grid).equal?(grid) }
    gives(SFloat, [1]) { SFloat[1].tap(&:singleton_class).view }
    gives(samples, [1]) { samples[1].extend(Comparable).view }
  end

  describe "compute as their types do" do
    gives(SFloat, [[3, 5], [7, 9]]) { (2 * grid) + 1 }
    gives(SFloat, [[2, 4], [4, 6]]) { grid + [1, 2] }
    gives(SFloat, [2, 3]) { NMath.sqrt(samples[4, 9]) }
    gives(SFloat, [[7, 10], [15, 22]]) { grid.dot(grid) }
    gives(SFloat, [[1, 2], [3, 4]]) { Arrays::NArray[grid[0, true], grid[1, true]] }
    gives(SFloat, [[2, 2], [3, 3]]) { grid.clip(2, 3) }
    gives([10, 2.5, 2.5, 4]) { [grid.sum, grid.mean, grid.median, grid[1, 1]] }
    gives([510, [0, 2, 1]]) { [labels[255, 255].sum, labels[1, 2, 1].bincount.to_a] }
    gives(Int32, [7, 5]) { Int32[5, 6, 7][labels[2, 0]] }
    gives(Int32, [5, 7]) { Int32[5, 6, 7][flags[1, 0, 1]] }
    gives([[2, 3], [4, 5]]) { grid.map { _1 + 1 }.to_a }
    gives("OwnTypes::Samples#shape=[1]\n[1.5]") { samples[1.5].inspect }
  end

  describe "with an initialize of their own" do
    let(:signal) { OwnTypes::Signal.new(2, 8000).seq(1) }

    gives([8000, 8000]) { [OwnTypes::Signal.zeros(2, 8000).rate, signal.dup.rate] }
    gives([[1, 2, 1, 2], [[1, 0], [0, 2]], [2]]) { [signal.tile(2), signal.diag, signal.delete(0)].map(&:to_a) }
  end
end
