# frozen_string_literal: true

require_relative "../../lib/opencl_ruby_ffi/arrays"
require_relative "../../lib/narray_ffi"

# The public interface as it is at run time. The signatures and the reference are both held against it.
module Surface
  LIB = File.expand_path("../../lib", __dir__)

  class << self
    # A constant of OpenCL, even a private one.
    def [](name) = OpenCL.const_get(name)

    # The subclasses of Error answer `name` with that of their code.
    def path(type) = Module.instance_method(:name).bind_call(type)

    # Every public class and module, each before those inside it.
    def types = @types ||= [*nested(OpenCL), NArray, ANArray]

    # With the private ones through which programs get methods.
    def owners = @owners ||= (types + [OpenCL::Half.class] + types.flat_map { inherited_by(_1) }).uniq

    def below(base) = types.select { _1 < base }

    def enums = below(OpenCL::Enum) + below(OpenCL::Bitfield) - [OpenCL::EnumInt]

    def constants(type) = type == NArray ? {} : type.constants(false).sort.to_h { [_1, type.const_get(_1)] }

    # Ruby has no constants that start in lower case, so names such as sRGB are methods.
    def lower_case(type) = type.singleton_methods(false).grep(/\As[A-Z]/).sort

    # The public methods that this gem gives to a type, or to its singleton class.
    def methods_of(type) = type.public_instance_methods.sort.select { ours?(type.instance_method(_1)) }

    # Other name => method.
    def aliases(type)
      type.public_instance_methods(false).sort.to_h { [_1, type.instance_method(_1).original_name] }
          .select { |name, original| name != original && ours?(type.instance_method(name)) }
    end

    # Function => the class and method that it calls.
    def module_functions
      self[:MODULE_FUNCTIONS].flat_map do |type, entries|
        entries.map { _1.split("=") }.map { [_1.first, [type, type.instance_method(_1.last).original_name]] }
      end.sort_by(&:first).to_h
    end

    # Reader => what it gives for a new struct.
    def fields(type)
      writers = methods_of(type).grep(/\w=\z/).map { _1.name.chop }
      writers.to_h { [_1, type.new.public_send(_1).class] }
    end

    private

    def nested(type)
      inner = constants(type).select { |name, value| value.is_a?(Module) && path(value) == "#{path(type)}::#{name}" }
      [type, *inner.values.flat_map { nested(_1) }]
    end

    def inherited_by(type)
      (type.ancestors + type.singleton_class.ancestors).select { path(_1)&.match?(/\AOpenCL::(?!Native)/) }
    end

    def ours?(method)
      # Native only patches methods that FFI has already.
      return false if path(method.owner)&.start_with?("OpenCL::Native")

      # A method that is written in Rust has no source location.
      file, = method.source_location
      return file.start_with?(LIB) if file

      path(method.owner)&.start_with?("OpenCL") || method.owner.to_s.start_with?("#<Class:OpenCL::Arrays")
    end
  end
end
