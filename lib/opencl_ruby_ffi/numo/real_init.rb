# frozen_string_literal: true

# The autoload of `::Numo` during which the real Numo's C code defines its classes. See Real.init_narray.
module OpenCL
  module StandIn
    Object.const_set(:Numo, Real::Numo)
    ::Kernel.require(Real.narray_extension)
    Object.const_set(:Numo, Real::STAND_IN)
  end
end
