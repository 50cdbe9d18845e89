# frozen_string_literal: true

require "ffi"
require_relative "recorder_library"

ENV["LIBOPENCL_SO"] = RecorderLibrary.build
require "opencl_ruby_ffi"

# Controls the recording driver.
module Recorder
  extend FFI::Library
  ffi_lib ENV.fetch("LIBOPENCL_SO")
  { take_log: [[], :string], live: [[], :int], misuses: [[], :int], failures_left: [[], :int],
    answer: [%i[int pointer size_t], :void], fail: [%i[string int int int], :void],
    report: [%i[string pointer size_t], :void] }.each do |name, (parameters, result)|
    attach_function name, :"recorder_#{name}", parameters, result
  end

  # The platforms, in order. `full` and `old` have every extension.
  PLATFORMS = %i[full bare old oldest hinting].freeze
  BOOKKEEPING = /\Acl(Retain|Release|GetExtension|GetDeviceIDs\(|Get(?!KernelSubGroup|GLContext|GLObject)\w+Info(INTEL)?\()/

  # What the gem asks of any object.
  DEFAULTS = {
    PLATFORM_NAME: "Recorder", PLATFORM_VENDOR: "Specs", DEVICE_NAME: "Recorder", DEVICE_LOCAL_MEM_SIZE: [1024].pack("Q"),
    DEVICE_GLOBAL_MEM_SIZE: [1 << 30].pack("Q"), DEVICE_HOST_UNIFIED_MEMORY: [0].pack("L"),
    DEVICE_QUEUE_ON_DEVICE_PROPERTIES: [3].pack("Q"), DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR: [4].pack("Q"),
    DEVICE_EXTENSIONS_WITH_VERSION: [0x9006, "cl_khr_command_buffer"].pack("La64"), QUEUE_PROPERTIES: [0].pack("Q"),
    MEM_FLAGS: [0].pack("Q"), IMAGE_ELEMENT_SIZE: [4].pack("J"), IMAGE_WIDTH: [8].pack("J"), IMAGE_HEIGHT: [8].pack("J"),
    IMAGE_DEPTH: [2].pack("J"), IMAGE_ARRAY_SIZE: [0].pack("J"), IMAGE_NUM_MIP_LEVELS: [0].pack("L"),
    PROGRAM_SOURCE: "source", PROGRAM_BINARY_SIZES: [4].pack("J"), KERNEL_FUNCTION_NAME: "k", KERNEL_NUM_ARGS: [1].pack("L"),
    EVENT_COMMAND_TYPE: [OpenCL::COMMAND_MARKER].pack("L"), EVENT_COMMAND_EXECUTION_STATUS: [0].pack("l")
  }.transform_keys { OpenCL.const_get(_1) }.freeze

  @scripted = []

  def self.script(param, bytes)
    @scripted << param
    answer(param, bytes, bytes.bytesize)
  end

  def self.reset
    @scripted.shift(@scripted.size).each { answer(_1, nil, 0) }
    DEFAULTS.each { |param, bytes| script(param, bytes) }
    self.fail("", 0, 0, 0)
  end

  # The calls that the block makes, less the bookkeeping unless `all`.
  def self.calls(all: false)
    # What earlier specs dropped would otherwise be released in the middle of this one.
    GC.start
    OpenCL.platforms.first.dup.release
    take_log
    yield
    take_log.lines(chomp: true).reject { !all && _1.match?(BOOKKEEPING) }
  end
end
