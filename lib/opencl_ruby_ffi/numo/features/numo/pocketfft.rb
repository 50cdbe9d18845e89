# frozen_string_literal: true

# Stands in for the gem numo-pocketfft.
module OpenCL
  module StandIn
    adopt(:Pocketfft, version: "0.6.0")
  end
end
