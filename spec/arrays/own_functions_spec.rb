# frozen_string_literal: true

require_relative "helper"

RSpec.describe "A line of OpenCL C" do
  let(:values) { SFloat[-4, 2, -8, 6] }

  describe "as an element-wise function" do
    gives(SFloat, [-1, 2, -2, 6]) { Arrays::NArray.elementwise("x > 0 ? x : slope * x", x: values, slope: 0.25) }
    gives(Bit, [1, 0, 0]) { Bit.elementwise("popcount(n) == 1", n: Int32[4, 6, 0]) }
    gives(Bit, [1, 0]) { Bit.elementwise("n", n: Int32[256, 0]) }
    gives(Int32, [-2, 1, -4, 3]) { Int32.elementwise("x / 2", x: values) }
    gives(SFloat, [1.5, 2.5]) { Arrays::NArray.elementwise("n / (T)2 + x", n: Int8[1, 3], x: SFloat[1]) }
    gives(Int32, [[11, 12], [21, 22]]) { Int32.elementwise("10 * a + b", a: Int32[[1], [2]], b: [1, 2]) }
    gives(SFloat, [7, -7, 3, -3]) { SFloat.elementwise("x + 1 // one more", x: values.reverse) }
    gives(SFloat, [2, 3]) { SFloat.elementwise("x + 1 /* été */\r\n", x: SFloat[1, 2]) }
    gives(SFloat, [-4, 2, -8, 6]) { after(values) { SFloat.elementwise("2 * x", x: _1.inplace) } }
    gives([0, 3]) { SFloat.elementwise("x", x: SFloat.zeros(0, 3)).shape }

    gives(SFloat, [0.25, 0.5]) { SFloat.elementwise("(float)x / n", x: UInt8[64, 128], n: 256) }
    gives(Int32, [64_000, 128_000]) { Int32.elementwise("x * n", x: UInt8[64, 128], n: 1000) }
    gives(Bit, [1, 0]) { Bit.elementwise("a > b", a: UInt8[200, 1], b: Int8[-1, 2]) }
    gives(SFloat, [0.5, 1.5]) { SFloat.elementwise("a / b * c", a: Int32[1, 3], b: Int32[2], c: SFloat[1]) }
    gives(SFloat, [1, 0, 3]) { Arrays::NArray.elementwise("m ? b : a", m: Bit[0, 1, 0], a: SFloat[1, 2, 3], b: 0) }
    gives(SFloat, [0, 1]) { SFloat.elementwise("m / 2 * a", m: Bit[0, 1], a: SFloat[2]) }
    gives(SFloat, [1, 2]) { SFloat.elementwise("x / SPAN + LANES", x: SFloat[2, 4], SPAN: 2, LANES: 0) }
    gives(Int32, [4, 2, 1]) { Int32.elementwise("4 / n", n: Int32[1, 2, 4, 0][0..2]) }

    it "passes an integer beside floats whole", needs: :doubles do
      ids = Int64.elementwise("score > 0.5f ? id : -1", score: SFloat[0.9, 0.1], id: Int64[123_456_789, 5])
      expect(ids).to hold(Int64, [123_456_789, -1])
    end

    raises(RangeError, /id has integers/) { Int64.elementwise("x > 0 ? id : 0", x: SFloat[1], id: Int64[(2**60) + 1]) }
    raises(ArgumentError, /no operand is an array/) { SFloat.elementwise("x", x: 1) }
    raises(ArgumentError, /"a b" is not a name/) { SFloat.elementwise("1", "a b": values) }
    raises(TypeError, /OpenCL C/) { SFloat.elementwise(nil, x: values) }
    raises(ShapeError) { SFloat.elementwise("x + y", x: values, y: SFloat[1, 2]) }
    raises(OpenCL::Error::BUILD_PROGRAM_FAILURE, /missing/) { SFloat.elementwise("x + missing", x: values) }

    it "fuses with the operations around it, at a length that fills no vector", :oclgrind do
      numbers = counting(301).evaluate
      result = nil
      kernels = kernels_of { result = (Int32.elementwise("n % 7 * k", n: numbers + 1, k: 3) - 2).evaluate }
      expect(kernels).to eq ["elementwise"]
      expect(result).to hold(Int32, (1..301).map { (_1 % 7 * 3) - 2 })
    end

    it "tells apart lines that differ only in the order of their names" do
      results = [{ a: values, b: 1 }, { b: values, a: 1 }].map { SFloat.elementwise("a - b", **_1).to_a }
      expect(results).to eq [[-5, 1, -9, 5], [5, -1, 9, -5]]
    end
  end

  describe "as a reduction" do
    gives(8.0) { values.reduce_with("fmax(fabs(a), fabs(b))", 0) }
    gives(UInt8, [3, 12]) { UInt8[[1, 2], [4, 8]].reduce_with("a | b", 0, axis: 1) }
    gives(UInt8, [[4, 1]]) { UInt8[[6, 3], [12, 9]].reduce_with("a & b", 255, 0, keepdims: true) }
    raises(OpenCL::Error::BUILD_PROGRAM_FAILURE) { values.reduce_with("a +", 0) }
    raises(TypeError) { values.reduce_with("a + b", "zero") }
    raises(DimensionError) { values.reduce_with("a + b", 0, axis: 1) }

    it "takes each element once, over several launches", :oclgrind do
      numbers = Array.new(20_011) { _1 * _1 }
      expect(Int32.cast(numbers).reduce_with("a ^ b", 0)).to eq numbers.inject(:^)
    end
  end

  describe "as a scan" do
    gives(SFloat, [-4, 2, 2, 6]) { values.scan_with("fmax(a, b)") }
    raises(OpenCL::Error::BUILD_PROGRAM_FAILURE) { values.scan_with("a +") }
  end
end
