# frozen_string_literal: true

# The autoload of `::Numo`, during which the real Numo's C code defines its classes. See real.rb.
OpenCL.const_get(:StandIn)::Real.require_narray_extension
