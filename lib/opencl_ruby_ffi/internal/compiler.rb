# frozen_string_literal: true

module OpenCL
  # What building, compiling and linking have in common.
  module Compiler
    # Added to every build, since signatures are what lets arguments be checked and plain numbers be typed.
    SIGNATURES = "-cl-kernel-arg-info"
    BYTE_ORDER_MARK = "\uFEFF".b.freeze
    # The errors that come after the compiler has run, and so after a driver would have called back.
    ATTEMPTED = [Error::BUILD_PROGRAM_FAILURE, Error::COMPILE_PROGRAM_FAILURE].freeze

    class << self
      # Compilers take UTF-8, and a byte order mark only at the very start, if there.
      def source(text)
        return text unless text.is_a?(String)

        (text.encoding.ascii_compatible? ? text : text.encode("UTF-8")).b.delete_prefix(BYTE_ORDER_MARK)
      end

      def run(program, options, block, *headers)
        options = Native.options(options)
        given = String.try_convert(options[:options] || "") or raise TypeError, ":options must be a String"
        flags = Features.met?(program, 1.2) ? [*(given unless given.empty?), SIGNATURES].join(" ") : given
        Native.build(program, options[:device_list], flags, *headers)
        notify(program, options, block)
      rescue *ATTEMPTED
        notify(program, options, block)
        raise
      end

      def notify(program, options, block)
        Callbacks.call(block, program, Callbacks.user_data(options)) if block
        program
      end

      # The options as the program gave them.
      def given(options) = options.sub(/ ?#{SIGNATURES}(?!.*#{SIGNATURES})/o, "")
    end
  end
  private_constant :Compiler
end
