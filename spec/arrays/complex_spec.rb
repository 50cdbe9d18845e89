# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Complex arrays" do
  nan = Float::NAN
  inf = Float::INFINITY
  let(:values) { SComplex[1 + 2i, 3 - 1i, 2i] }

  describe "types" do
    gives([SComplex, DComplex]) { [Arrays::Complex32, Arrays::Complex64] }
    gives([64, 16, SFloat::EPSILON, Float::MAX]) { [SComplex::ELEMENT_BIT_SIZE, DComplex.byte_size, SComplex::EPSILON, DComplex::MAX] }
    gives(SComplex, [2i]) { SFloat[2] * 1i }
    gives(DComplex, [2i]) { 1i * Int8[2] }
    gives(SComplex, [2.5 + 1i]) { 2.5 + SComplex[1i] }
    gives(SComplex, [3i]) { SComplex[1i] * Int64[3] }
    gives(DComplex, [3i]) { SComplex[1i] * DFloat[3] }
    gives(SComplex, [0.5i]) { SFloat[1] * Complex(0, 1r / 2) }
    raises(NoMethodError) { values.max }
    raises(NoMethodError) { values > 0 }
    raises(TypeError) { SFloat[1] > 1i }
    raises(TypeError) { SFloat[1] % values }
  end

  describe "making them" do
    gives(DComplex, [1, 2i]) { Arrays::NArray[1, 2i] }
    gives(DComplex, [[1, 2i], [3, 0]]) { Arrays::NArray[[1, 2i], [3]] }
    gives(SComplex, [0.5 + 0.25i, 1]) { SComplex[Complex(1r / 2, 1r / 4), 1] }
    gives([[], 1i]) { Arrays::NArray.cast(1i).then { [_1.shape, _1.to_c] } }
    gives(SComplex, [1, -2]) { SComplex.cast(Int8[1, -2]) }
    gives(DComplex, [1 + 2i, 3 - 1i, 2i]) { DComplex.cast(values) }
    gives(SComplex, [1, 1]) { SComplex.ones(2) }
    gives(SComplex, [1i, 1i]) { SComplex.new(2).fill(1i) }
    gives(SComplex, [0, 1, 2]) { SComplex.new(3).seq }
    gives(SComplex, [1i, 1 + 2i, 2 + 3i]) { SComplex.new(3).seq(1i, 1 + 1i) }
    gives(DComplex, [0, 1 + 1i, 2 + 2i]) { DComplex.linspace(0, 2 + 2i, 3) }
    gives(SComplex, [10**1i, 10**(1 + 1i)], within: 1e-5) { SComplex.new(2).logseq(1i, 1) }
    gives(SComplex, [[1i, 0], [0, 1i]]) { SComplex.new(2, 2).eye(1i) }
    gives(SComplex, [1, 1i]) { Arrays::NArray.concatenate([SFloat[1], SComplex[1i]]) }
    gives(SComplex, [-2 + 1i, 1 + 3i, -2]) { values.map { _1 * 1i } }

    it "draws each part at random from its own range" do
      drawn = SComplex.new(500).rand(10 + 100i, 11 + 102i).to_a
      expect(drawn.map(&:real).minmax).to be_like([10, 11], within: 0.01)
      expect(drawn.map(&:imag).minmax).to be_like([100, 102], within: 0.01)
      expect(SComplex.new(50).rand.to_a).to all(satisfy { _1.real != _1.imag && _1.rect.all?(0...1) })
    end

    it "draws both parts around the mean, with one deviation" do
      Arrays::NArray.srand(1)
      drawn = SComplex.new(5000).rand_norm(5 - 3i, 2)
      expect([drawn.mean, drawn.real.stddev, drawn.imag.stddev]).to be_like([5 - 3i, 2, 2], within: 0.05)
    end
  end

  describe "never lose an imaginary part in silence" do
    raises(CastError, /real, imag or abs/) { SFloat.cast(values) }
    raises(CastError) { Int32.zeros(3).store(values) }
    raises(CastError) { SFloat[1].concatenate(values) }
    raises(CastError) { SFloat.zeros(3)[0] = values[0..0] }
    raises(RangeError) { SFloat[1i] }
    raises(RangeError) { SFloat[1].fill(1i) }
    raises(RangeError) { SFloat[1][0] = 1i }
    raises(RangeError) { SComplex[1i].to_f }
    raises(IndexError) { Int32[1, 2][SComplex[1]] }
    gives(SFloat, [2]) { SFloat[Complex(2, 0)] }
  end

  describe "parts" do
    gives(SFloat, [1, 3, 0]) { values.real }
    gives(SFloat, [2, -1, 2]) { values.imag }
    gives(SFloat, [5], within: 1e-6) { SComplex[3 - 4i].abs }
    gives(SFloat, [Math::PI / 2, -Math::PI * 0.75], within: 1e-6) { SComplex[2i, -1 - 1i].angle }
    gives(SComplex, [1 - 2i, 3 + 1i, -2i]) { values.conjugate }
    gives(SComplex, [-2 + 1i, 1 + 3i, -2]) { values.im }
    gives(SComplex, [7 + 2i, 7 - 1i, 7 + 2i]) { after(values) { _1.real = 7 } }
    gives(SComplex, [1 + 2i, 3 + 8i, 9i]) { after(values) { _1[1..].imag = [8, 9] } }
    gives(SComplex, [4i, 5i]) { after(SComplex.new(2)) { _1.set_imag(Int32[4, 5]) } }
    raises(RangeError) { values.set_real(1i) }
  end

  describe "arithmetic" do
    left = [1 + 2i, -3 + 0.5i, 0.25 - 4i]
    right = [2 - 1i, 1.5 + 2i, -1 + 0.5i]
    %i[+ - * / **].zip([SComplex, DComplex].cycle) do |name, type|
      it "computes #{type} #{name} as Ruby's Complex does" do
        expected = left.zip(right).map { _1.public_send(name, _2) }
        expect(type.cast(left).public_send(name, right)).to hold(type, expected, within: 64 * type::EPSILON)
      end
    end

    gives(SComplex, [-1 - 2i, -3 + 1i, -2i]) { -values }
    gives(SComplex, [-3 + 4i, 8 - 6i, -4]) { values**2 }
    gives(SComplex, [-3 + 4i, 8 - 6i, -4]) { values.square }
    gives(SComplex, [0.2 - 0.4i, 0.3 + 0.1i, -0.5i], within: 1e-6) { values.reciprocal }
    gives(SComplex, [1 + 1i, 1 - 1i, 1i]) { values.sign }
    gives(SComplex, [-1 - 2i]) { SComplex[1 + 2i].copysign(-1 - 1i) }
    gives(SComplex, [3 + 4i, 7 - 2i, 1 + 4i]) { values.poly(1, 2) }
    gives(SComplex, [2 + 4i, 6 - 2i, 4i]) { after(values) { _1.inplace * 2 } }
    { floor: 1 - 3i, ceil: 2 - 2i, round: 2 - 3i, trunc: 1 - 2i, rint: 2 - 2i }
      .each { |name, value| gives(SComplex, [value]) { SComplex[1.5 - 2.5i].public_send(name) } }

    gives(Bit, [0, 0, 1]) { values.eq(2i) }
    gives(Bit, [1, 1, 0]) { values.ne(2i) }
    gives(Bit, [1, 0]) { SComplex[Complex(1 + (2.0**-23), 1), 1.001 + 1i].nearly_eq(1 + 1i) }
    gives([true, false]) { [values == [1 + 2i, 3 - 1i, 2i], values == values.conj] }
    { isnan: [0, 0, 1, 0], isinf: [1, 1, 0, 0], isposinf: [1, 0, 0, 0], isneginf: [0, 1, 0, 0], isfinite: [0, 0, 0, 1] }
      .each { |name, bits| gives(Bit, bits) { SComplex[Complex(1, inf), -inf, Complex(1, nan), 1i].public_send(name) } }

    gives(SFloat, [5e30], within: 1e-6) { SComplex[Complex(3e30, 4e30)].abs }
    gives(SComplex, [1i], within: 1e-6) { SComplex[Complex(-1e30, 1e30)] / Complex(1e30, 1e30) }
  end

  describe "NMath" do
    exp = ->(z) { Complex.polar(Math.exp(z.real), z.imag) }
    log = ->(z) { Complex(Math.log(z.abs), z.arg) }
    sinh = ->(z) { (exp[z] - exp[-z]) / 2 }
    cosh = ->(z) { (exp[z] + exp[-z]) / 2 }
    asinh = ->(z) { log[z + (((z * z) + 1)**0.5)] }
    atanh = ->(z) { (log[1 + z] - log[1 - z]) / 2 }
    models = {
      exp:, log:, sinh:, cosh:, asinh:, atanh:, sqrt: -> { _1**0.5 }, cbrt: -> { _1**(1.0 / 3) }, exp2: -> { 2**_1 },
      exp10: -> { 10**_1 }, log2: -> { log[_1] / Math.log(2) }, log10: -> { log[_1] / Math.log(10) },
      sin: -> { sinh[1i * _1] / 1i }, cos: -> { cosh[1i * _1] }, tan: -> { sinh[1i * _1] / cosh[1i * _1] / 1i },
      tanh: -> { sinh[_1] / cosh[_1] }, asin: -> { asinh[1i * _1] / 1i }, acos: -> { (Math::PI / 2) - (asinh[1i * _1] / 1i) },
      atan: -> { atanh[1i * _1] / 1i }, acosh: -> { log[_1 + (((_1 + 1)**0.5) * ((_1 - 1)**0.5))] },
      sinc: -> { sinh[1i * _1] / 1i / _1 }
    }
    points = [0.5 + 0.25i, -1.5 + 2i, -0.75 - 0.5i, 2 - 1.25i]
    models.zip([SComplex, DComplex].cycle) do |(name, model), type|
      it "computes #{name} of #{type}" do
        expect(NMath.public_send(name, type.cast(points))).to hold(type, points.map(&model), within: 64 * type::EPSILON)
      end
    end

    [SComplex, DComplex].each do |type|
      it "has those functions in #{type}::Math too, which casts its argument" do
        expect(type::Math.singleton_methods).to match_array models.keys
        expect(models.keys.map { type::Math.public_send(_1, Int32[2]) }).to all(be_a(type))
      end
    end

    gives(SComplex, [2i], within: 1e-6) { SComplex::Math.sqrt(-4) }
    gives(SComplex, [2i, -2i], within: 1e-6) { NMath.sqrt(SComplex[Complex(-4, 0.0), Complex(-4, -0.0)]) }
    gives(SFloat, [Math::PI, -Math::PI], within: 1e-6) { NMath.log(SComplex[Complex(-1, 0.0), Complex(-1, -0.0)]).imag }
    raises(TypeError) { NMath.erf(values) }
  end

  describe "reductions and products" do
    gives([4 + 3i, -10 + 10i]) { [values.sum, values.prod] }
    gives(Complex(4, 3) / 3.0, within: 1e-6) { values.mean }
    gives([16 / 3.0, Math.sqrt(16 / 3.0), Math.sqrt(19 / 3.0)], within: 1e-6) { [values.var, values.stddev, values.rms] }
    gives(SFloat, [32 / 9.0], within: 1e-6) { values.var(ddof: 0, keepdims: true) }
    gives(4 + 3i) { DComplex.cast(values).kahan_sum }
    gives([1 + 1i, 0.5 + 0.5i]) { SComplex[1, Complex(1, nan), 1i].then { [_1.sum(nan: true), _1.mean(nan: true)] } }
    gives(SComplex, [1 + 2i, 4 + 1i, 4 + 3i]) { values.cumsum }
    gives(SComplex, [1 + 2i, 5 + 5i, -10 + 10i]) { values.cumprod }
    gives([1 - 2i, 1 - 2i]) { [values.dot(values), values.mulsum(values)] }
    gives(SComplex, [[2 + 1i, 1 + 2i], [3 + 2i, 6 + 1i]]) { SComplex[[1i, 1], [3, 1i]].dot(SFloat[[1, 2], [2, 1]]) }
    gives(SComplex, [[2.5, -3.5 + 0.5i], [-3.5 - 0.5i, 5]], within: 1e-6) { SComplex[[1i, 2], [3, 1i]].cov }
  end

  describe "indexes" do
    gives(3 - 1i) { values[1] }
    gives(SComplex, [2i, 1 + 2i]) { values[[2, 0]] }
    gives(SComplex, [9i, 3 - 1i, 2i]) { after(values) { _1[0] = 9i } }
    gives(SComplex, [-1i, 3 - 1i, -1i]) { after(values) { _1[_1.imag > 0] = -1i } }
  end

  describe "text and bytes" do
    gives("[1+2i, -0.5-1e+10i, nan+infi, 0-0i]") do
      DComplex[1 + 2i, Complex(-0.5, -1e10), Complex(nan, inf), Complex(0.0, -0.0)].inspect.lines.last
    end
    gives(["1+2i", "3-1i", "0+2i"]) { values.format_to_a }
    gives([1, 2, 3, -1, 0, 2].pack("f*")) { values.to_binary }
    gives(DComplex, [1 + 2i]) { DComplex.from_binary([1, 2].pack("d*")) }
    gives([1, 2].pack("f*").reverse) { SComplex[1 + 2i].swap_byte.to_binary }
    gives([1, [1], 0, [1, 2].pack("e*")]) { SComplex[1 + 2i].marshal_dump }
    gives(SComplex, [2i, 3 - 1i, 1 + 2i]) { Marshal.load(Marshal.dump(values.reverse)) }
  end
end
