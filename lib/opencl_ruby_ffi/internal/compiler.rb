# frozen_string_literal: true

require_relative "build_log"
require_relative "mistakes"
require_relative "source_file"

module OpenCL
  # What building, compiling and linking have in common.
  module Compiler
    # Added to every build, since signatures are what lets arguments be checked and plain numbers be typed.
    SIGNATURES = "-cl-kernel-arg-info"
    BYTE_ORDER_MARK = "\uFEFF".b.freeze
    # The errors that come after the compiler has run, and so after a driver would have called back.
    ATTEMPTED = [Error::BUILD_PROGRAM_FAILURE, Error::COMPILE_PROGRAM_FAILURE].freeze

    OPTIONS = %i[options device_list user_data].freeze

    class << self
      # Compilers take UTF-8, and a byte order mark only at the very start, if there.
      def source(text)
        return text unless text.is_a?(String)

        (text.encoding.ascii_compatible? ? text : text.encode("UTF-8")).b.delete_prefix(BYTE_ORDER_MARK)
      end

      # A file's text with its headers, or any other source as it is.
      def load(source, flags = nil)
        source.respond_to?(:to_path) ? SourceFile.new(File.path(source), String.try_convert(flags) || "").text : source
      end

      # `options` are from Mistakes.options.
      def run(program, options, block, *headers)
        devices = in_order(program, options[:device_list])
        build(program, devices, flags(program, options[:options]), headers)
        show_warnings(program, devices) if $VERBOSE
        notify(program, options, block)
      rescue *ATTEMPTED => e
        notify(program, options, block)
        raise e.exception(explain(program, e.message)), cause: nil
      end

      def notify(program, options, block)
        Dispatcher.call(block, program, Callback.user_data(options.slice(:user_data))) if block
        program
      end

      # Drivers crash on a program of another context, and on a header that has no source.
      def inputs(context, programs, headers: false)
        [programs].flatten.map { Program.send(:coerce_handle, _1) }.each do |input|
          fault = "belongs to another context" unless input.context == context
          fault ||= "is a header, and has no source" if headers && source_of(input).empty?
          OpenCL.send(:refuse, INVALID_PROGRAM, :link_program, "an input program #{fault}") if fault
        end
      end

      # The options as the program gave them.
      def given(options) = options.sub(/ ?#{SIGNATURES}(?!.*#{SIGNATURES})/o, "")

      # Each device with its binary. PoCL 3.1 lists binaries only for the devices of the last build.
      def paired(program, binaries)
        by_place = Native.binary_owners(program).zip(binaries).to_h
        program.devices.each_with_index.map { |device, place| [device, by_place[place] || "".b] }
      end

      private

      def build(program, devices, flags, headers, collected: false)
        Native.build(program, devices, flags, *headers)
      rescue Error::INVALID_OPERATION
        raise if collected

        # Kernels that the program has dropped stand in the way until they are collected.
        Native.collect
        build(program, devices, flags, headers, collected: true)
      rescue Error::BUILD_PROGRAM_FAILURE => e
        # With SIGNATURES, NVIDIA's compiler writes PTX that it cannot parse for a kernel that has no parameters.
        e.message.b.match?(/^ptxas .* Parsing error/) ? Native.build(program, devices, given(flags), *headers) : raise
      end

      def flags(program, given)
        given = String.try_convert(given || "") or raise TypeError, ":options must be a String"
        given = given.b.sub(/\0[\0\s]*\z/n, "") # the terminator of text from C
        return given unless Features.met?(program, 1.2)

        # Apple's driver refuses two spaces in a row.
        [given.rstrip, SIGNATURES].reject(&:empty?).join(" ")
      end

      # PoCL 3.1 lists binaries in the order of the build's devices, and others in that of the program's.
      def in_order(program, devices)
        return devices unless devices.is_a?(Array) && devices.size > 1

        (program.devices & devices).then { _1.size == devices.size ? _1 : devices }
      end

      def explain(program, message)
        source = source_of(program)
        log = BuildLog.new(source).rewrite(message)
        [log, *("The source looks like the name of a file; to build that, pass a Pathname" if file_name?(source)),
         *("A line above has a no-break space (U+00A0); use a plain space" if log.include?("\u00A0"))].join("\n")
      end

      def file_name?(source) = source.match?(/\A[^\n;{]+\.(cl|ocl|c)\z/n)

      def show_warnings(program, devices)
        logs = program.build_log(devices).map(&:last).grep(/warning/in)
        return if logs.empty?

        reader = BuildLog.new(source_of(program))
        warn logs.map { reader.warnings(_1) }.uniq.reject(&:empty?)
      rescue Error
        nil # a driver that keeps no log has no warnings to show
      end

      def source_of(program)
        program.source.b
      rescue Error
        ""
      end
    end
  end
  private_constant :Compiler
end
