# frozen_string_literal: true

require_relative "support/numo_test_case"

# The arrays and the real Numo in one process, without opencl_ruby_ffi/numo.
class NumoBesideTest < NumoTestCase
  ORDERS = [%w[opencl_ruby_ffi/arrays numo/narray], %w[numo/narray opencl_ruby_ffi/arrays]].freeze

  def setup = needs("numo/narray")

  def test_a_later_require_of_numo_is_refused_and_damages_nothing
    code = "require 'opencl_ruby_ffi/arrays'; Numo = OpenCL::Arrays
            def state = [Numo.constants, Numo::NArray::VERSION, Numo::NArray.methods.to_h { [_1, Numo::NArray.method(_1)] }]
            before = state; earlier = Numo::SFloat[1, 2]; $VERBOSE = nil
            2.times { puts failure { require 'numo/narray' } }
            p state == before, earlier.sum, (Numo::Int32.new(2).seq + 1).evaluate.to_a"
    printed = without_stand_in(code)
    assert_equal 2, printed.grep(%r{\ALoadError: .*require "opencl_ruby_ffi/numo"}).size
    assert_equal ["true", "3.0", "[1, 2]"], printed.last(3)
  end

  def test_a_numo_array_can_be_the_left_operand_whichever_is_loaded_first
    ORDERS.each do |features|
      code = "#{features}.each { require _1 }
              host = Numo::Int32[6, 8]; device = OpenCL::Arrays::DFloat[4, 16]
              p (host + device).class, %i[+ - * / % > eq].map { host.send(_1, device).to_a }, host.dot(device).to_i
              p (host + Numo::SFloat[1, 1]).class"
      assert_equal ["OpenCL::Arrays::DFloat",
                    "[[10.0, 24.0], [2.0, -8.0], [24.0, 128.0], [1.5, 0.5], [2.0, 8.0], [1, 0], [0, 0]]", "152",
                    "Numo::SFloat"], without_stand_in(code)
    end
  end

  def test_an_inplace_numo_array_is_not_left_unchanged_in_silence
    code = "#{ORDERS.first}.each { require _1 }; puts failure { Numo::DFloat[1].inplace + OpenCL::Arrays::DFloat[1] }"
    assert_match(/\ATypeError: an inplace Numo::DFloat .*to_numo/, without_stand_in(code).first)
  end
end
