# frozen_string_literal: true

# Decodes captured structs with only the four type files required, as trace tools do: no OpenCL library is loaded.
require "opencl_ruby_ffi/opencl_types"
require "opencl_ruby_ffi/opencl_arithmetic_gen"
require "opencl_ruby_ffi/opencl_ruby_ffi_base_gen"
require "opencl_ruby_ffi/opencl_ruby_ffi_base"

captured = FFI::MemoryPointer.new(:uint32, 2).write_array_of_uint32([OpenCL::RGBA, OpenCL::FLOAT])
format = OpenCL::ImageFormat.new(captured).to_s
raise "format: #{format}" unless format == "{ channel_order: RGBA, channel_data_type: FLOAT }"
raise "flags" unless OpenCL::Mem::Flags.new(OpenCL::MEM_READ_ONLY).to_s == "READ_ONLY"
raise "error name" unless OpenCL::Error.name(-30) == "INVALID_VALUE"
raise "vector" unless OpenCL::Int2.new(1, 2).s1 == 2
raise "an OpenCL library was loaded" if File.read("/proc/self/maps").match?(/libOpenCL|libpocl/)

puts "ok"
