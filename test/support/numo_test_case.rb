# frozen_string_literal: true

require_relative "helper"

# The base of the tests of opencl_ruby_ffi/numo, which changes a whole process.
class NumoTestCase < ProcessTest
  STAND_IN = [*RUBY, "-w", "-ropencl_ruby_ffi/numo"].freeze
  FAILURE = "def failure = begin; yield; rescue StandardError, LoadError => e; \"\#{e.class}: \#{e.message}\"; end\n"
  # Hides the gems that are installed.
  NO_GEMS = "Gem::Specification.all = []; $LOAD_PATH.reject! { Dir.glob('numo/{*/*,*}.so', base: _1).any? }\n"
  # Prints results with the names of their classes, and without the last digits, which may differ.
  SHOW = <<~RUBY
    def plain(value)
      case value
      when Numo::NArray then [value.class.name, value.shape, plain(value.to_a)]
      when Array then value.map { plain(_1) }
      when Hash then value.transform_values { plain(_1) }
      when Float, Complex then value.rect.map { _1.round(6) + 0.0 }
      else value
      end
    end
    def show(*values) = values.each { p plain(_1) }
  RUBY

  # Gives the lines that the code prints. In it, `failure { ... }` gives the class and message of an error.
  def lines(command, code, **options)
    output = succeed(*command, "-e", FAILURE + code, **options).lines(chomp: true)
    warnings, printed = output.partition { _1.include?(": warning: ") }
    assert_empty warnings.grep(%r{#{ROOT}/lib}o)
    printed
  end

  def with_stand_in(code, **options) = lines(STAND_IN, code, **options)
  def without_stand_in(code, **options) = lines(RUBY, code, **options)

  # Skips the test unless the real gems are installed. With REAL_GEMS=required, their absence fails it.
  def needs(*features)
    return if system(RbConfig.ruby, *features.map { "-r#{_1}" }, "-e", "", err: File::NULL)

    absent("#{features.join(" and ")} cannot be loaded")
  end

  def absent(message) = ENV.fetch("REAL_GEMS", nil) == "required" ? flunk(message) : skip(message)
end
