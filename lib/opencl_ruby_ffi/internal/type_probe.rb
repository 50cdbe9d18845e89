# frozen_string_literal: true

module OpenCL
  # Asks the compiler what a type of a program is.
  #
  # The program's source is built again with some empty kernels after it. Each has one number as its required
  # work-group size, which is read back with a query. So nothing is launched, and no queue is needed.
  module TypeProbe
    # A scalar's name => the C types that are it.
    SCALARS = {
      "char" => ["char", "signed char"], "uchar" => ["unsigned char"], "short" => ["short"],
      "ushort" => ["unsigned short"], "int" => ["int"], "uint" => ["unsigned int"], "long" => ["long"],
      "ulong" => ["unsigned long"], "float" => ["float"], "double" => ["opencl_ruby_double"],
      "half" => ["opencl_ruby_half"]
    }.freeze
    # The scalars whose vectors are told apart => the start of their C names.
    VECTORS = SCALARS.keys.to_h { [_1, _1] }.except("half").merge("double" => "opencl_ruby_double").freeze
    WIDTHS = [2, 3, 4, 8, 16].freeze
    # A size is given in digits, since a compiler may refuse a large work-group.
    BASE = 32
    DIGITS = 4

    # PoCL reports some of a build's options in Clang's spelling, which it then refuses.
    CLANG_OPTIONS = /(?:\A|\s+)-(?:f|dwarf|debug)\S*/
    # A pragma ends with its source. The option -w is state of the compiler, which a driver may keep for later builds.
    NO_WARNINGS = "#pragma clang diagnostic ignored \"-Weverything\"\n#line 1\n"
    # `double` and `half` can only be named on a device that has them.
    PREAMBLE = { "double" => "cl_khr_fp64", "half" => "cl_khr_fp16" }.map do |type, extension|
      <<~C
        #undef #{type}
        #ifdef #{extension}
        #pragma OPENCL EXTENSION #{extension} : enable
        typedef #{type} opencl_ruby_#{type};
        #{WIDTHS.map { "typedef #{type}#{_1} opencl_ruby_#{type}#{_1};" }.join(" ")}
        #else
        typedef struct { char unused; } opencl_ruby_#{type}, #{WIDTHS.map { "opencl_ruby_#{type}#{_1}" }.join(", ")};
        #endif
      C
    end.join + %w[char short int long float].map { "#undef #{_1}\n" }.join

    class << self
      # The size in bytes, and the name of the scalar or vector, which any other type lacks. Nil if there is no answer.
      def measure(program, type_name)
        source = program.source
        device, = program.build_status.find { |_, status| status == BuildStatus::SUCCESS }
        return if source.empty? || !device

        scalar, width, *digits = evaluate(program, device, source, questions(type_name.b))
        [digits.reverse.inject { |size, digit| (size * BASE) + digit }, name_of(scalar, width)] if digits.min >= 0
      rescue Error
        nil
      end

      private

      def questions(type)
        scalar = SCALARS.each.with_index(1).map do |(name, c_names), number|
          vectors = VECTORS.key?(name) ? WIDTHS.map { "#{VECTORS[name]}#{_1}" } : []
          "#{number} * #{one_of(type, c_names + vectors)}"
        end
        width = WIDTHS.map { |count| "#{count} * #{one_of(type, VECTORS.values.map { "#{_1}#{count}" })}" }
        [scalar.join(" + "), width.join(" + "), *Array.new(DIGITS) { "sizeof(#{type}) / #{BASE**_1} % #{BASE}" }]
      end

      def one_of(type, others) = "(#{others.map { "__builtin_types_compatible_p(#{type}, #{_1})" }.join(" + ")})"

      def name_of(scalar, width) = ("#{SCALARS.keys[scalar - 1]}#{width if width.positive?}" if scalar.positive?)

      # The value of each constant expression, from 0 to BASE - 1.
      def evaluate(program, device, source, expressions)
        names = Array.new(expressions.size) { "opencl_ruby_probe#{_1}" }
        kernels = names.zip(expressions).map do |name, expression|
          "__kernel __attribute__((reqd_work_group_size(1 + #{expression}, 1, 1))) void #{name}(__global int *_p) {}\n"
        end
        probe = Native.program_from_source(program.context, ["#{NO_WARNINGS}#{source}\n\n#{PREAMBLE}#{kernels.join}"])
        reported_options = program.build_options(device).first.last
        Native.build(probe, [device], reported_options.gsub(CLANG_OPTIONS, ""))
        names.map { required_size(probe, _1, device) - 1 }
      ensure
        probe&.release
      end

      def required_size(probe, name, device)
        kernel = Native.create_kernel(probe, name)
        kernel.compile_work_group_size(device).first
      ensure
        kernel&.release
      end
    end
  end
  private_constant :TypeProbe
end
