# frozen_string_literal: true

require_relative "../generated/functions"

module OpenCL
  # The `OpenCL.clXxx` functions: plain FFI, with none of this gem's checks. Each is attached on first use.
  module Raw
    # These release the GVL, so that callbacks can run while they wait.
    BLOCKING = %i[clFinish clWaitForEvents].freeze
    # After these, the program may look at what commands did to its host memory.
    WAITS = /\Acl(Finish|WaitFor|GetEventInfo|Enqueue(Read|Map))/

    @functions = {}

    class << self
      def call(name, ...)
        # The command may use a String that the program has changed.
        Native.settle if name.start_with?("clEnqueue")
        (@functions[name] ||= attach(name, *RAW_FUNCTIONS[name])).call(...).tap { Native.settle if WAITS.match?(name) }
      end

      private

      def attach(name, exported, signature)
        address = exported ? OpenCL.ffi_libraries.first.find_function(name.name) : extension(name.name)
        OpenCL.send(:refuse, INVALID_OPERATION, name.name, "the OpenCL library does not offer it") unless address
        result, *parameters = signature.split.map { type(_1) }
        FFI::Function.new(result, parameters, address, blocking: BLOCKING.include?(name))
      end

      def extension(name)
        candidates = [nil, *Native.platforms.select { Native.version(_1) >= 12 }]
        candidates.lazy.filter_map { Native.extension_function(_1, name) }.map { FFI::Pointer.new(_1) }.first
      end

      def type(word)
        return FFI::CallbackInfo.new(FFI::Type::VOID, word[1..-2].split(",").map { type(_1) }) if word[0] == "("

        word.match?(/\A[A-Z]/) ? OpenCL.const_get(word).by_ref : FFI.find_type(word.to_sym)
      end
    end
  end
  private_constant :Raw

  RAW_FUNCTIONS.each_key do |name|
    body = proc { |*args, &block| Raw.call(name, *args, &block) }
    define_singleton_method(name, body)
    define_method(name, body)
  end
end
