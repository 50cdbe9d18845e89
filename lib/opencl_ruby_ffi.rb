# frozen_string_literal: true

%w[Platform Device Context CommandQueue Mem Buffer Image Pipe Sampler Program Kernel Event SVM
   command_buffer buffer_pool default_device trace intel/accelerator intel/unified_shared_memory_preview
   support/module_functions].each { require_relative "opencl_ruby_ffi/#{_1}" }

require_relative "opencl_ruby_ffi/support/dynamic_extensions" if ENV["DYNAMIC_EXTENSIONS"]
