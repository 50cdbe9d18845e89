# frozen_string_literal: true

# Stands in for the gem numo-narray-alt.
module OpenCL
  module StandIn
    # The latest release that all of that gem's known dependents accept.
    claim_version(Numo::NArray, "0.10.7")
    Numo::NArray.const_set(:ALTERNATIVE, true)
    Numo::NArray.define_singleton_method(:alternative?) { true }
  end
end
