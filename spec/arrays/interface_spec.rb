# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Numo's interface", needs: :numo do
  debugging = %i[debug= debug_info profile profile=]

  [Arrays::NArray, Bit, SFloat, DFloat, *ArraySpecs::INTEGERS].each do |type|
    describe type do
      let(:numo) { Numo.const_get(type.name[/\w+\z/]) }

      it("has every method") { expect(numo.instance_methods - type.instance_methods - debugging).to be_empty }
      it("has every class method") { expect(numo.methods - type.methods - debugging).to be_empty }
      it("has every constant") { expect(numo.constants - type.constants - [:VERSION]).to be_empty }

      it "promotes as Numo does", if: type != Arrays::NArray do
        short = ->(table) { table.select { |key, _| key }.to_h { |*pair| pair.map { _1.name[/\w+\z/] } } }
        expected = short.call(numo::UPCAST).reject { |*pair| pair.join.match?(/Complex|RObject/) }
        expect(short.call(type::UPCAST)).to include(expected)
      end
    end
  end

  it "has every function of NMath" do
    expect(Numo::DFloat::Math.singleton_methods - (NMath.methods & SFloat::Math.methods & DFloat::Math.methods)).to be_empty
  end
end
