# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Floats of 16 bits" do
  let(:patterns) { [*0...(2**16)] }

  it "reads every half" do
    bytes = patterns.pack("S*")
    expect(SFloat.from_half(bytes)).to hold(SFloat, OpenCL::Half.unpack(bytes))
  end

  # A bfloat16 is the upper half of a single. A device may flush the denormals.
  it "reads every bfloat16" do
    normal = patterns.reject { (_1 & 0x7fff).between?(1, 0x7f) }
    expect(SFloat.from_bfloat16(normal.pack("S*"))).to hold(SFloat, normal.map { _1 << 16 }.pack("L*").unpack("f*"))
  end

  gives(SFloat, [[1], [-2]]) { SFloat.from_half([0x3c00, 0xc000].pack("S*"), [2, 1]) }
  gives(Bit, [0, 1]) { SFloat.from_bfloat16([0, 0x8000].pack("S*")).signbit }
  raises(ArgumentError) { SFloat.from_half("12", 2) }
end
