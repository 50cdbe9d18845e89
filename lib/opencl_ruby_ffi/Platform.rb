# frozen_string_literal: true

require_relative "internal/handle"
require_relative "internal/mistakes"

module OpenCL
  class << self
    # @return [Array<Platform>] the same Array on every call
    # @raise [Error::PLATFORM_NOT_FOUND_KHR] saying what to install, if there is none
    def get_platforms
      @platforms = nil if @platforms&.any? { _1.is_a?(Platform) && _1.released? }
      @platforms ||= Native.platforms
    rescue Error::PLATFORM_NOT_FOUND_KHR => e
      raise e.exception("#{e.message}: #{Loader.no_platform}"), cause: nil
    end
    alias platforms get_platforms

    # Lets every platform free its compiler.
    # @return [nil]
    def unload_compiler = Native.unload_compiler(nil)

    # Looks an extension function up through the loader.
    # @param options [Hash] for `FFI::Function.new`
    # @return [Function, nil]
    def get_extension_function(name, return_type, param_types, options = {})
      function_at(Native.extension_function(nil, name), return_type, param_types, options)
    end

    # Makes an extension function a method of this module, or warns that there is none.
    # @param options [Hash] for `FFI::Function.new`
    # @return [Function, nil]
    def attach_extension_function(name, return_type, param_types, options = {})
      function = get_extension_function(name, return_type, param_types, options)
      function ? function.attach(OpenCL, name) : warn("Warning: could not find extension function #{name}!")
    end

    # @param properties [Array] context properties that name a GL context
    # @param param_name [Integer] a {GLContextInfo}
    # @return [Array<Device>] those that can share with it
    def get_gl_context_info_khr(properties, param_name)
      Answer.read([Device], Native.gl_context_info(Native.words(properties) || [], param_name))
    end

    private

    def function_at(address, result, parameters, options)
      address && Function.new(result, parameters, FFI::Pointer.new(address), Native.options(options).to_h)
    end
  end

  # One installed driver.
  class Platform
    Queries.define(
      self, :object, "PLATFORM_",
      nil => { string: "profile version name vendor", words: "extensions" },
      2.1 => { integer: "host_timer_resolution" },
      3.0 => { Version => "numeric_version", [NameVersion] => "extensions_with_version" },
      /cl_khr_icd/ => { string: "icd_suffix_khr" },
      /cl_khr_extended_versioning/ => { Version => "numeric_version_khr",
                                        [NameVersion] => "extensions_with_version_khr" }
    )

    # @return [::Float] such as 3.0
    def version_number = version[/OpenCL (\d+\.\d+)/, 1].to_f

    # @param type [Integer] a {Device::Type}
    # @return [Array<Device>]
    # @raise [Error::DEVICE_NOT_FOUND] if there is none
    def devices(type = Device::Type::ALL) = Native.devices(self, type)

    # {OpenCL.create_context_from_type} on this platform.
    # @option (see OpenCL.create_context)
    # @return [Context]
    def create_context_from_type(type, options = {}, &)
      options = Mistakes.options(options, %i[properties user_data])
      properties = [Context::PLATFORM, self, *options[:properties]]
      OpenCL.create_context_from_type(type, options.merge(properties:), &)
    end

    # Looks up one of this platform's extension functions.
    # @param options [Hash] for `FFI::Function.new`
    # @return [Function, nil]
    def get_extension_function(name, return_type, param_types, options = {})
      OpenCL.send(:function_at, Native.extension_function(self, name), return_type, param_types, options)
    end

    # Lets the platform free its compiler.
    # @return [self]
    def unload_compiler = tap { Native.unload_compiler(self) }

    def to_s = name

    private

    def summary! = name
  end
end
