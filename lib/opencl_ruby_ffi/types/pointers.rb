# frozen_string_literal: true

require_relative "../opencl_types"

module OpenCL
  # An FFI pointer that also knows the cl_ type names.
  class Pointer < FFI::Pointer
    def initialize(*args)
      args.size == 2 ? super(OpenCL.find_type(args.first), args.last) : super
    end
  end

  class SVMPointer < Pointer; end
  class USMPointer < Pointer; end

  # FFI memory that also knows the cl_ type names.
  class MemoryPointer < FFI::MemoryPointer
    def initialize(size, count = 1, clear = true)
      super(size.is_a?(Symbol) ? OpenCL.find_type(size) : size, count, clear)
    end
  end

  # An FFI function that also knows the cl_ type names.
  class Function < FFI::Function
    def initialize(result, parameters, *rest, &)
      super(OpenCL.find_type(result), Array(parameters).map { OpenCL.find_type(_1) }, *rest, &)
    end
  end
end
