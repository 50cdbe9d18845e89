# frozen_string_literal: true

require "open3"
require_relative "helper"

RSpec.describe "Arrays and other libraries" do
  def output_of(script)
    Open3.capture2e(RbConfig.ruby, *$LOAD_PATH.map { "-I#{_1}" }, "-e", script).first
  end

  it "loads no arrays with the gem alone, and neither Numo nor narray with the arrays" do
    expect(output_of(<<~RUBY)).to eq "[]\n[3, nil, nil]\n"
      require "opencl_ruby_ffi"
      p $LOADED_FEATURES.grep(%r{opencl_ruby_ffi/arrays})
      require "opencl_ruby_ffi/arrays"
      p [OpenCL::Arrays::Int32[1, 2].sum, defined?(Numo), defined?(NArray)]
    RUBY
  end

  it "casts an NArray, whose axes are in the opposite order" do
    output = output_of(<<~RUBY)
      begin require "narray"; rescue LoadError; abort "absent"; end
      require "opencl_ruby_ffi/arrays"
      array = OpenCL::Arrays::NArray.cast(NArray.sint(3, 2).indgen!)
      p [array.class, array.to_a, OpenCL::Arrays::SFloat.cast(NArray.byte(2).fill!(200)).to_a]
      p OpenCL::Arrays::NArray.cast(NArray.scomplex(1).fill!(2i)).to_a
    RUBY
    skip "narray is not installed" if output == "absent\n"
    expect(output).to include("[OpenCL::Arrays::Int16, [[0, 1, 2], [3, 4, 5]], [200.0, 200.0]]").and include("[(0.0+2.0i)]")
  end

  it "says what to_numo needs, where Numo is not loaded" do
    hide_const("Numo")
    expect { Int32[1].to_numo }.to raise_error(LoadError, %r{require "numo/narray"})
  end

  gives(nil) { Int32[1].coerce_cast(SFloat) }

  describe "Numo", needs: :numo do
    gives(Int16, [[1, 3], [2, 4]]) { Arrays::NArray.cast(Numo::Int16[[1, 2], [3, 4]].transpose) }
    gives(SFloat, [1.5, 2]) { SFloat.cast(Numo::DFloat[1.5, 2]) }
    gives(Bit, [0, 1, 1]) { Arrays::NArray.cast(Numo::Bit[1, 0, 1, 1][1..]) }
    gives([0, 2]) { Int8.cast(Numo::Int8.zeros(0, 2)).shape }
    gives(SFloat, [4, 6]) { Int32[1, 2] + Numo::SFloat[3, 4] }
    gives(Int32, [7, 5]) { Int32[5, 6, 7][Numo::Int64[2, 0]] }
    gives(Int32, [5, 7]) { Int32[5, 6, 7][Numo::Bit[1, 0, 1]] }
    gives(Int32, [8, 9, 7]) { after(Int32[5, 6, 7]) { _1[0..1] = Numo::UInt8[8, 9] } }
    gives(11) { Int32[1, 2].dot(Numo::Int32[3, 4]) }
    gives(true) { Int32[1, 2] == Numo::Int32[1, 2] }
    gives(Int32, [1, 2, 3]) { Int32[1].concatenate(Numo::Int32[2, 3]) }
    gives(["Numo::UInt16", [[1], [2]]]) { UInt16[[1, 2]].transpose.to_numo.then { [_1.class.name, _1.to_a] } }
    gives([[1, 0, 1], [0, 2]]) { [Bit[1, 0, 1].to_numo.to_a, Int8.zeros(0, 2).to_numo.shape] }
    gives(SComplex, [1 + 2i]) { Arrays::NArray.cast(Numo::SComplex[1 + 2i]) }
    gives([1 + 2i]) { SComplex[1 + 2i].to_numo.to_a }
    raises(CastError) { SFloat.cast(Numo::SComplex[1]) }
    raises(TypeError, /object/i) { Arrays::NArray.cast(Numo::RObject[1]) }

    it "keeps its own methods, but for those that could free its memory during a transfer" do
      Int32.cast(Numo::Int32[1]).to_numo
      ours = Numo::Int32.instance_methods.select { Numo::Int32.instance_method(_1).source_location&.first&.include?("opencl_ruby_ffi") }
      expect(ours - %i[free marshal_load store_binary]).to be_empty
    end
  end
end
