# frozen_string_literal: true

require_relative "helper"

RSpec.describe "A name from NumPy" do
  let(:array) { SFloat[1] }

  raises(NoMethodError, /`T' .*SFloat: here it is a.transpose/) { array.T }
  raises(NoMethodError, /stddev\(ddof: 0\)/) { array.std(axis: 0) }
  raises(NoMethodError, /cast_to/) { array.astype(:float32) }
  raises(NoMethodError, /NMath.exp\(a\)/) { array.exp }
  raises(NoMethodError, /NMath.hypot\(a, b\)/) { array.hypot(array) }
  raises(NoMethodError, /seq/) { Int32.arange(3) }
  raises(NoMethodError, /undefined method .unheard_of'(?!.*here it is)/) { array.unheard_of }
  raises(NoMethodError, /undefined method .unheard_of'(?!.*here it is)/) { SFloat.unheard_of }
  gives([false, false]) { [array.respond_to?(:exp), SFloat.respond_to?(:arange)] }

  it "is reported at the line of the call" do
    expect { array.T }.to raise_error { expect(_1.backtrace.first).to start_with("#{__FILE__}:#{__LINE__}") }
  end
end
