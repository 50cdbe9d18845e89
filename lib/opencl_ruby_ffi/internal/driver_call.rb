# frozen_string_literal: true

require_relative "../info/features"

module OpenCL
  # Makes the calls that use no host memory afterwards, enqueue nothing and run no compiler, through FFI.
  # The extension finds each entry point for the platform, and keeps the objects alive during the call.
  module DriverCall
    GL = /cl_(khr|APPLE)_gl_sharing/
    ANSWER = %i[size_t pointer pointer].freeze
    SUB_GROUP = [:int32, Kernel, Device, :uint32, :size_t, :pointer, *ANSWER].freeze
    SUGGESTION = [:int32, CommandQueue, Kernel, :uint32, :pointer, :pointer, :pointer].freeze
    TEXTURE = [:size_t, Context, :uint64, :uint32, :int32, :uint32, :pointer].freeze

    # Name => the OpenCL version that exports it or nil, the extension that it needs, the result and the parameters.
    FUNCTIONS = {
      clUnloadCompiler: [1.0, nil, :int32],
      clUnloadPlatformCompiler: [1.2, nil, :int32, Platform],
      clGetExtensionFunctionAddress: [1.0, nil, :size_t, :pointer],
      clGetExtensionFunctionAddressForPlatform: [1.2, nil, :size_t, Platform, :pointer],
      clGetHostTimer: [2.1, nil, :int32, Device, :pointer],
      clGetDeviceAndHostTimer: [2.1, nil, :int32, Device, :pointer, :pointer],
      clSetDefaultDeviceCommandQueue: [2.1, nil, :int32, Context, Device, CommandQueue],
      clTerminateContextKHR: [nil, /cl_khr_terminate_context/, :int32, Context],
      clGetSupportedImageFormats: [1.0, nil, :int32, Context, :uint64, :uint32, :uint32, :pointer, :pointer],
      clCreatePipe: [2.0, nil, :size_t, Context, :uint64, :uint32, :uint32, :pointer, :pointer],
      clGetPipeInfo: [2.0, nil, :int32, Mem, :uint32, *ANSWER],
      clGetKernelSubGroupInfo: [2.1, nil, *SUB_GROUP],
      clGetKernelSubGroupInfoKHR: [nil, /cl_khr_subgroups/, *SUB_GROUP],
      clGetKernelSuggestedLocalWorkSize: [3.1, nil, *SUGGESTION],
      clGetKernelSuggestedLocalWorkSizeKHR: [nil, /cl_khr_suggested_local_work_size/, *SUGGESTION],
      clCreateFromGLBuffer: [1.0, GL, :size_t, Context, :uint64, :uint32, :pointer],
      clCreateFromGLRenderbuffer: [1.0, GL, :size_t, Context, :uint64, :uint32, :pointer],
      clCreateFromGLTexture: [1.2, GL, *TEXTURE],
      clCreateFromGLTexture2D: [1.0, GL, *TEXTURE],
      clCreateFromGLTexture3D: [1.0, GL, *TEXTURE],
      clGetGLObjectInfo: [1.0, GL, :int32, Mem, :pointer, :pointer],
      clGetGLTextureInfo: [1.0, GL, :int32, Mem, :uint32, *ANSWER],
      clGetGLContextInfoKHR: [nil, GL, :int32, :pointer, :uint32, *ANSWER],
      clCreateEventFromGLsyncKHR: [nil, /cl_khr_gl_event/, :size_t, Context, :size_t, :pointer],
      clCreateAcceleratorINTEL: [nil, /cl_intel_accelerator/, :size_t, Context, :uint32, :size_t, :pointer, :pointer],
      clGetMemAllocInfoINTEL: [nil, /cl_intel_unified_shared_memory/, :int32, Context, :size_t, :uint32, *ANSWER]
    }.freeze

    @attached = {}

    class << self
      # The function's result. `on` names the platform, for a function that takes no handle.
      def invoke(name, *arguments, on: nil)
        _, _, result, *types = FUNCTIONS.fetch(name)
        arguments = arguments.zip(types).map { |value, type| type.is_a?(Class) ? handle(type, value) : value }
        handles = types.each_index.select { types[_1].is_a?(Class) }
        address, lease = entry_point(name, [*on, *arguments.values_at(*handles)])
        handles.each { arguments[_1] = Native.address(arguments[_1]) }
        attach(address, result, types).call(*arguments)
      ensure
        Native.end_lease(lease) if lease
      end

      # Calls a function that returns a status.
      def call(name, ...) = check(name, invoke(name, ...))

      # Calls one whose last parameters are for numbers of these types, and gives those.
      def outputs(name, *arguments, types)
        outputs = types.map { FFI::MemoryPointer.new(_1) }
        call(name, *arguments, *outputs)
        outputs.zip(types).map { |output, type| output.read(type) }
      end

      # The bytes that a `clGet...Info` answers with. With no `size`, it is asked for that first.
      def info(name, *question, size: nil, on: nil)
        size ||= FFI::MemoryPointer.new(:size_t).tap { call(name, *question, 0, nil, _1, on:) }.read(:size_t)
        answer = FFI::MemoryPointer.new(size)
        call(name, *question, size, answer, nil, on:) unless size.zero?
        answer.read_bytes(size)
      end

      # Calls one that makes an object of the class `type`, and gives its status through one more parameter.
      def create(type, name, context, *arguments)
        Native.relieve
        status = FFI::MemoryPointer.new(:int32)
        address = invoke(name, context, *arguments, status)
        check(name, status.read_int32)
        type.allocate.tap { Native.adopt(_1, address, false, context) }
      end

      # The first of the functions that the subject's platform offers, or else the first.
      def offered(subject, *names)
        names.find do |name|
          Native.end_lease(entry_point(name, [subject]).last) || true
        rescue Error::INVALID_OPERATION
          false
        end || names.first
      end

      # The address of an extension function, of one platform or of the loader, or nil.
      def extension_function(platform, name)
        text = Native.memory((+"\0").prepend(name))
        invoke(platform ? :clGetExtensionFunctionAddressForPlatform : :clGetExtensionFunctionAddress, *platform, text)
          .nonzero?
      end

      def sizes(list) = Native.memory(list.pack("J*"))

      private

      def handle(type, value) = type.send(:coerce_handle, value)

      # Finding the entry point proves nothing: loaders hand out stubs that crash, and PoCL's exit the process.
      def entry_point(name, handles)
        since, extension = FUNCTIONS.fetch(name)
        Features.demand(handles.first, extension) if extension
        Native.entry_point(handles, name.name, since && (since * 10).round)
      end

      def attach(address, result, types)
        @attached[[address, types]] ||=
          FFI::Function.new(result, types.map { _1.is_a?(Class) ? :size_t : _1 }, FFI::Pointer.new(address))
      end

      def check(name, status) = (OpenCL.send(:refuse, status, name.name, "") unless status == SUCCESS)
    end
  end
  private_constant :DriverCall
end
