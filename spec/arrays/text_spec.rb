# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Arrays as text" do
  def lines(array) = array.inspect.delete_prefix("OpenCL::Arrays::").lines(chomp: true)

  describe "inspect" do
    gives(["Int32#shape=[2,2]", "[[0, 1], ", " [2, 3]]"]) { lines(counting(2, 2)) }
    gives(["Int32#shape=[2,2,1]", "[[[0], ", "  [1]], ", " [[2], ", "  [3]]]"]) { lines(counting(2, 2, 1)) }
    gives(["Int32(view)#shape=[2]", "[1, 2]"]) { lines(counting(3)[1..]) }
    gives("[0.1, 1e+10, -0, nan, -inf]") { lines(SFloat[0.1, 1e10, -0.0, Float::NAN, -Float::INFINITY]).last }
    gives(["Int8#shape=[]", "3"]) { lines(Int8.cast(3)) }
    gives(["Int8#shape=[0](empty)"]) { lines(Int8[]) }
    gives(["Int8#shape=[2](empty)"]) { lines(Int8.new(2)) }
    gives("[#{[*0..20].join(", ")}, ...]") { lines(counting(100)).last }
    gives([22, " [38, 39], ", " ..."]) { lines(counting(21, 2)).then { [_1.size, *_1.last(2)] } }

    it "keeps to the limits that are set" do
      Arrays::NArray.inspect_rows = 1
      Arrays::NArray.inspect_cols = nil
      expect(lines(counting(2, 90)).drop(1)).to eq ["[#{[*0...90]}, ", " ..."]
    ensure
      Arrays::NArray.inspect_rows = 20
      Arrays::NArray.inspect_cols = 80
    end

    gives([20, 80]) { [Arrays::NArray.inspect_rows, Arrays::NArray.inspect_cols] }
    raises(TypeError) { Arrays::NArray.inspect_cols = "wide" }
  end

  describe "format" do
    gives([%w[0.5 1.23457e+06]]) { SFloat[[0.5, 1_234_567]].format_to_a }
    gives(%w[007 012]) { Int8[7, 12].format("%03d") }
  end
end
