# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Element-wise operations" do
  nan = Float::NAN
  inf = Float::INFINITY

  describe "on integers" do
    quotient = ->(a, b) { Rational(a, b).truncate }
    models = { "+": :+, "-": :-, "*": :*, "/": quotient, "%": :remainder, "&": :&, "|": :|, "^": :^ }

    # Each operation gets a signed and an unsigned type, and each type gets two operations.
    models.each_with_index do |(name, model), index|
      ArraySpecs::INTEGERS.values_at(index % 4, 4 + ((index + (index / 4)) % 4)).each do |type|
        it "computes #{type} #{name} as C does, and wraps" do
          edges = [type::MIN, type::MIN + 1, -7, -1, 0, 1, 2, 7, type::MAX - 1, type::MAX].map { stored(type, _1) }
          pairs = edges.product(edges - [0])
          left, right = pairs.transpose.map { type.cast(_1) }
          expect(left.public_send(name, right)).to hold(type, pairs.map { stored(type, model.to_proc.call(_1, _2)) })
        end
      end
    end

    gives(Int8, [-128, -1, 5]) { -Int8[-128, 1, -5] }
    gives(Int16, [5, 0, 5]) { Int16[-5, 0, 5].abs }
    gives(Int16, [-1, 0, 1]) { Int16[-5, 0, 5].sign }
    gives(UInt8, [255, 250]) { ~UInt8[0, 5] }
    gives(UInt8, [2, 0]) { UInt8[1, 128] << 1 }
    gives(Int32, [-4, 1]) { Int32[-8, 8] >> Int32[1, 3] }
    gives(Int32, [1, -8, 1024, 0]) { Int32[5, -2, 2, 2]**Int32[0, 3, 10, -1] }
    gives(Int8, [9, -112]) { Int8[3, 12].square }
    gives(Int32, [1, -1, 0]) { Int32[1, -1, 2].reciprocal }
    gives([[3, -3], [1, -1]]) { Int32[7, -7].divmod(2).map(&:to_a) }
    gives(Int32, [1, 4, 3]) { Int32[0, 5, 3].clip(1.5, 4.5) }
    %i[floor ceil round trunc rint conj conjugate im].each { |name| gives(Int32, [1, -2]) { Int32[1, -2].public_send(name) } }
  end

  describe "on floats" do
    ArraySpecs::FLOATS.each do |type|
      it "rounds each step of a #{type} expression, as if it were computed alone" do
        random = Random.new(1)
        rows = Array.new(67) { Array.new(3) { stored(type, random.rand(0.5..9.0)) } }
        a, b, c = rows.transpose.map { type.cast(_1) }
        expect((a * b) + c - a).to hold(type, rows.map { stored(type, stored(type, stored(type, _1 * _2) + _3) - _1) })
      end
    end

    gives(SFloat, [0.25, inf, -inf, nan]) { SFloat[1, 1, -1, 0] / SFloat[4, 0, 0, 0] }
    gives(SFloat, [1.5, -1.5]) { SFloat[7.5, -7.5] % 2 }
    gives(SFloat, [9, 0.25]) { SFloat[-3, 0.5]**2 }
    gives(SFloat, [-0.125, 8], within: 1e-6) { SFloat[-2, 0.5]**-3 }
    gives(SFloat, [3, nan], within: 1e-6) { SFloat[9, -1]**0.5 }
    gives(DFloat, [Float::INFINITY, 0, 0.5]) { DFloat[-Float::INFINITY, 0, 0.25]**0.5 }
    gives(DFloat, [Float::INFINITY]) { 1 / (DFloat[-0.0]**0.5) }
    gives(DFloat, [3, Math.sqrt(2)]) { Int32[9, 2]**0.5 }
    gives(SFloat, [2, 8], within: 1e-6) { 2**SFloat[1, 3] }
    gives(SFloat, [9, 7]) { 10 - SFloat[1, 3] }
    gives(SFloat, [0.25, -2]) { SFloat[4, -0.5].reciprocal }
    gives(SFloat, [-1, 0, 1, nan]) { SFloat[-2, 0, 3, nan].sign }
    gives(SFloat, [-2, 3]) { SFloat[2, -3].copysign(SFloat[-0.0, 1]) }
    gives([[0.5, -0.25], [1, -2]]) { SFloat[1.5, -2.25].modf.map(&:to_a) }
    gives(SFloat, [2, 5, nan]) { SFloat[1, 5, nan].clip(2, nil) }
    gives(SFloat, [[1, 5], [4, 5]]) { SFloat[1, 9].clip([[0], [4]], 5) }
    gives(SFloat, [6, 17]) { SFloat[1, 2].poly(1, 2, 3) }
    gives(SFloat, [180], within: 1e-6) { SFloat[Math::PI].rad2deg }
    gives(SFloat, [Math::PI], within: 1e-6) { SFloat[180].deg2rad }
    gives(SFloat, [3, 2, 1]) { SFloat.maximum(SFloat[1, nan, 1], SFloat[3, 2, nan]) }
    gives(SFloat, [1, nan, nan]) { SFloat.minimum(SFloat[1, nan, 1], SFloat[3, 2, nan], nan: true) }
    raises(ArgumentError) { SFloat[1].clip(nil, nil) }
    raises(OperationError) { SFloat[1].clip(4, 2) }

    { round: [1, 2, 3, -3], rint: [0, 2, 2, -2], floor: [0, 1, 2, -3], ceil: [1, 2, 3, -2], trunc: [0, 1, 2, -2] }
      .each { |name, values| gives(SFloat, values) { SFloat[0.5, 1.5, 2.5, -2.5].public_send(name) } }

    { isnan: [0, 1, 0, 0], isinf: [0, 0, 1, 1], isposinf: [0, 0, 1, 0], isneginf: [0, 0, 0, 1], isfinite: [1, 0, 0, 0] }
      .each { |name, values| gives(Bit, values) { SFloat[1, nan, inf, -inf].public_send(name) } }
    gives(Bit, [0, 1, 1]) { SFloat[0, -0.0, -3].signbit }
  end

  describe "NMath" do
    models = { exp2: -> { 2**_1 }, exp10: -> { 10**_1 }, expm1: -> { Math.exp(_1) - 1 }, log1p: -> { Math.log(1 + _1) },
               sinc: -> { Math.sin(_1) / _1 } }
    %i[sqrt cbrt exp exp2 exp10 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh
       sinc erf erfc].each_with_index do |name, index|
      type = ArraySpecs::FLOATS.rotate(index).first
      it "computes #{name} of #{type}" do
        values = (1..19).map { (_1 / 32.0) + (name == :acosh ? 1 : 0) }
        expected = values.map(&models.fetch(name) { Math.method(name) })
        expect(NMath.public_send(name, type.cast(values))).to hold(type, expected, within: 16 * type::EPSILON)
      end
    end

    ArraySpecs::FLOATS.each do |type|
      it "has each function in #{type}::Math too, which casts its arguments" do
        NMath.singleton_methods.each do |name|
          results = type::Math.public_send(name, *[Int32[1]] * (%i[atan2 hypot ldexp].include?(name) ? 2 : 1))
          expect([results].flatten.first).to be_a type
        end
      end
    end

    gives(SFloat, [Math::PI / 4, -Math::PI * 0.75], within: 1e-6) { NMath.atan2(SFloat[1, -1], Int8[1, -1]) }
    gives(SFloat, [5], within: 1e-6) { NMath.hypot(SFloat[3], 4) }
    gives(SFloat, [12, 0.75]) { NMath.ldexp(SFloat[3, 3], SFloat[2, -2]) }
    gives([[SFloat, [0.5, -0.75]], [Int32, [4, -1]]]) { NMath.frexp(SFloat[8, -0.375]).map { [_1.class, _1.to_a] } }
    gives(DFloat, [2, 3]) { NMath.sqrt(Int32[4, 9]) }
    gives(DFloat, [2, 3]) { NMath.sqrt([4, 9]) }
    gives(SFloat, [2, 3]) { SFloat::Math.sqrt(Int32[4, 9]) }
    raises(TypeError) { NMath.sqrt(Bit[1]) }
  end

  describe "comparisons" do
    { eq: [0, 1, 0, 0], ne: [1, 0, 1, 1], gt: [0, 0, 1, 0], ge: [0, 1, 1, 0], lt: [1, 0, 0, 0], le: [1, 1, 0, 0],
      ">": [0, 0, 1, 0], ">=": [0, 1, 1, 0], "<": [1, 0, 0, 0], "<=": [1, 1, 0, 0] }
      .each { |name, values| gives(Bit, values) { SFloat[1, 2, 3, nan].public_send(name, 2) } }

    gives(Bit, [1, 0]) { SFloat[1 + (2.0**-23), 1.001].nearly_eq(1) }
    gives(Bit, [1, 0]) { Int32[2**30, (2**30) + 1].nearly_eq(2**30) }
    gives([true, false, false, false]) { [[1, 2], [1, 3], [[1, 2]], nil].map { Int32[1, 2] == _1 } }
    gives(true) { Int32[1, 2] == SFloat[1, 2] }
    gives(Bit, [0, 1, 1, 1]) { Bit[0, 0, 1, 1] | Bit[0, 1, 0, 1] }
    gives(Bit, [0, 0, 0, 1]) { Bit[0, 0, 1, 1] & Bit[0, 1, 0, 1] }
    gives(Bit, [1, 0, 0, 1]) { ~(Bit[0, 0, 1, 1] ^ Bit[0, 1, 0, 1]) }
    gives(Bit, [0, 1]) { Bit[0, 1].eq(1) }
    raises(NoMethodError) { Bit[1] + 1 }
  end

  describe "promotion" do
    gives(SFloat, [3]) { Int64[1] + SFloat[2] }
    gives(DFloat, [1.5]) { Int32[1] + 0.5 }
    gives(SFloat, [1.5]) { SFloat[1] + 0.5 }
    gives(Int8, [-56]) { UInt8[200] + Int8[0] }
    gives(Int16, [300]) { UInt8[200] + Int16[100] }
    gives(UInt8, [44]) { UInt8[200] + 100 }
    gives(Int8, [5, 0]) { Int8[5, 6] * Bit[1, 0] }
  end

  describe "broadcasting" do
    gives(Int32, [[10, 11, 12], [20, 21, 22]]) { Int32[[10], [20]] + Int32[0, 1, 2] }
    gives(Int32, [[0, 2], [2, 6]]) { counting(2, 2) * [1, 2] }
    gives([2, 3, 4]) { (Int32.zeros(2, 1, 4) + Int32.zeros(3, 1)).shape }
    raises(ShapeError) { Int32[1, 2] + Int32[1, 2, 3] }
  end

  describe "inplace" do
    gives(Int32, [11, 12]) { after(Int32[1, 2]) { _1.inplace + 10 } }
    gives(Int32, [22, 24]) { after(Int32[1, 2]) { (_1.inplace + 10) * 2 } }
    gives(Int32, [9, 8]) { after(Int32[1, 2]) { Int32[10, 10] - _1.inplace } }
    gives(Int32, [0, 11, 12, 3]) { after(counting(4)) { _1[1..2].inplace + 10 } }
    gives(SFloat, [2, 3]) { after(SFloat[4, 9]) { NMath.sqrt(_1.inplace) } }
    gives(Int32, [1, 2]) { after(Int32[1, 2]) { _1.inplace + SFloat[1, 1] } }
    gives([false, true, false]) { Int32[1].then { [_1, _1.inplace, _1.inplace[0..]].map(&:inplace?) } }
    gives([true, false]) { Int32[1].then { [_1.inplace!.inplace?, _1.out_of_place!.inplace?] } }
  end
end
