# frozen_string_literal: true

require_relative "opencl_ruby_ffi/support/bytecode"

# Nearly all that loading allocates stays, so collecting meanwhile is time lost.
was_disabled = GC.disable
begin
  OpenCL.const_get(:Bytecode).require_all(
    %w[Platform Device Context CommandQueue Mem Buffer Image Pipe Sampler Program Kernel Event SVM
       command_buffer buffer_pool tools intel/accelerator intel/unified_shared_memory_preview support/module_functions]
  )
  require_relative "opencl_ruby_ffi/support/dynamic_extensions" if ENV["DYNAMIC_EXTENSIONS"]
ensure
  GC.enable unless was_disabled
end
