# frozen_string_literal: true

require_relative "../internal/handle"
require_relative "../internal/mistakes"

module OpenCL
  class Context
    # @param descriptor [FFI::Struct] such as a {MotionEstimationDescINTEL}
    # @param options [Hash] there are none
    # @return [AcceleratorINTEL]
    def create_accelerator_intel(type, descriptor, options = {})
      Mistakes.check_options(options, [])
      Native.create_accelerator(self, type, descriptor)
    end
  end

  # Fixed-function hardware, given to built-in kernels as an argument (`cl_intel_accelerator`).
  class AcceleratorINTEL
    Queries.define(self, :object, "ACCELERATOR_",
                   nil => { integer: "reference_count_intel type_intel", memory: "descriptor_intel",
                            Context => "context_intel" })

    # @param context [Context] the one that made it, which the driver cannot be asked for from the address alone
    def initialize(pointer, context = nil, retain = true)
      adopt!(pointer, retain, context)
    end

    # @return [Platform]
    def platform = context_intel.platform
  end
end
