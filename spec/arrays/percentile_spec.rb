# frozen_string_literal: true

require_relative "helper"

RSpec.describe "A percentile" do
  nan = Float::NAN
  inf = Float::INFINITY
  let(:gaps) { SFloat[[4, nan, 1, 2], [nan, nan, nan, nan], [8, 6, 0, 2]] }

  describe "leaves NaN out, as the median does" do
    gives(3.0) { SFloat[1, 2, 3, 4, 5, nan, nan].percentile(50) }
    gives(SFloat, [3, nan, 6.5]) { gaps.percentile(75, axis: 1) }
    gives(SFloat, [8, 6, 1, 2]) { gaps.percentile(100, axis: 0) }
    gives(SFloat, [nan, nan, 6.5]) { gaps.percentile(75, axis: -1, nan: true) }
  end

  describe "beside an infinity" do
    gives(SFloat, [-inf, -inf, 1, inf, inf]) { SFloat[-inf, 1, inf].percentile([0, 25, 50, 75, 100]) }
    gives(inf) { SFloat[inf, inf].percentile(30) }
    gives(SFloat, [0]) { SFloat[-SFloat::MAX, SFloat::MAX].percentile([50]) }
  end

  describe "with others at once" do
    gives(SFloat, [[1, nan, 0], [2, nan, 4]]) { gaps.percentile([0, 50], axis: 1) }
    gives(DFloat, [1.75, 4]) { Int8[4, 1, 3, 2].percentile(Int32[25, 100]) }
    raises(ArgumentError, /101/) { gaps.percentile([5, 101]) }
    raises(ArgumentError) { gaps.percentile([]) }
  end

  gives((2**62) + 1) { Int64[0, (2**62) + 1].percentile(100) }
  gives(SFloat, [3, 1, 2]) { after(SFloat[3, 1, 2].inplace) { _1.percentile(50) } }
  raises(ArgumentError) { gaps.percentile(nan) }
  raises(ArgumentError) { gaps.percentile("50") }
  raises(DimensionError) { gaps.percentile(50, axis: 2) }
  raises(ShapeError) { SFloat[].percentile(50) }
  raises(TypeError) { Bit[1].percentile(50) }
end
