# frozen_string_literal: true

require_relative "types"

module OpenCL
  module Arrays
    module NMath
      # The type of an argument => the module that computes for it.
      DISPATCH = Types::TABLE.keys.select { _1 < Numbers }.to_h { [_1, (_1 < Inexact ? _1 : DFloat)::Math] }.freeze
    end
  end
end
