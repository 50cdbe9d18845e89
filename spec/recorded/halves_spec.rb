# frozen_string_literal: true

require_relative "helper"

# Few drivers have half parameters, so the recorder stands in for one.
RSpec.describe "a Float given for a half parameter" do
  before do
    Recorder.script(OpenCL::KERNEL_ARG_TYPE_NAME, "half\0")
    Recorder.script(OpenCL::KERNEL_ARG_ADDRESS_QUALIFIER, [OpenCL::KERNEL_ARG_ADDRESS_PRIVATE].pack("L"))
    Recorder.script(OpenCL::KERNEL_ARG_ACCESS_QUALIFIER, [OpenCL::KERNEL_ARG_ACCESS_NONE].pack("L"))
    Recorder.script(OpenCL::KERNEL_ARG_TYPE_QUALIFIER, [0].pack("Q"))
  end

  tie = 1 + (2.0**-11)
  { 1.0 => 0x3C00, -2.5 => 0xC100, 65_519.999 => 0x7BFF, 2.0**-24 => 0x0001, Float::INFINITY => 0x7C00,
    tie => 0x3C00, tie.next_float => 0x3C01, (tie + (2.0**-10)).prev_float => 0x3C01 }.each do |number, bits|
    it "is rounded once, to the nearest: #{number}" do
      kernel
      expect(Recorder.calls { kernel.set_arg(0, number) }).to eq(["clSetKernelArg(kernel, 0, 2, #{[bits].pack("S").unpack1("H*")})"])
    end
  end

  it "is refused if it would become infinite" do
    expect { kernel.set_arg(0, 65_520.0) }.to raise_error(RangeError, /65520.0 does not fit half/)
  end
end
