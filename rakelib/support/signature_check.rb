# frozen_string_literal: true

require "rbs"
require_relative "signature_surface"

# Finds what only one of sig/ and the loaded gem has.
module SignatureCheck
  class << self
    def environment
      @environment ||= RBS::Environment.from_loader(RBS::EnvironmentLoader.new.tap { _1.add(path: Pathname("sig")) })
                                       .resolve_type_names
    end

    def declared?(type) = environment.class_decls.key?(name_of(type))

    # Name => definition, for the methods that sig/ gives to a type or its singleton class.
    def signatures(type, singleton: false)
      @builder ||= RBS::DefinitionBuilder.new(env: environment)
      definition = singleton ? @builder.build_singleton(name_of(type)) : @builder.build_instance(name_of(type))
      definition.methods.select { |_, method| method.defs.any? { ours?(_1.member) } }
    end

    def keywords(method)
      method.method_types.flat_map { _1.type.optional_keywords.keys }.uniq
    end

    def problems
      constant_problems + Surface.owners.select { declared?(_1) }.flat_map { method_problems(_1) } + options
    end

    private

    def name_of(type) = RBS::Factory.new.type_name("::#{Surface.path(type)}")

    def ours?(node) = node.location&.buffer&.name.to_s.match?(%r{\Asig/(?!_)})

    def constant_problems
      declared = environment.class_decls.select { |_, entry| entry.decls.any? { ours?(_1.decl) } }.keys +
                 environment.constant_decls.select { |_, entry| ours?(entry.decl) }.keys
      hidden = (Surface.owners - Surface.types).map { "::#{Surface.path(_1)}" }
      differences(public_constants, declared.map(&:to_s) - hidden)
    end

    def public_constants
      Surface.types.flat_map do |type|
        [nil, *Surface.constants(type).keys].map { ["", Surface.path(type), *_1].join("::") }
      end.uniq
    end

    def method_problems(type)
      { "#" => type, "." => type.singleton_class }.flat_map do |mark, holder|
        # The hooks that Ruby calls on a private module are not for programs.
        next [] if mark == "." && !Surface.types.include?(type)

        real = Surface.methods_of(holder)
        declared = signatures(type, singleton: mark == ".").keys - [:initialize] - ([:new] - real)
        differences(real, declared).map { "#{Surface.path(type)}#{mark}#{_1}" }
      end
    end

    def differences(real, declared)
      (real - declared).map { "#{_1} has no signature" } + (declared - real).map { "#{_1} is only in sig/" }
    end

    # The extension declares the options that it reads as the fields of the structs in `options!`.
    def options
      blocks = Dir["ext/opencl_rust/src/**/*.rs"].flat_map { File.read(_1).scan(/^options! \{$(.*?)^\}/m) }
      read = blocks.join.gsub(%r{//.*}, "").scan(/(\w+)(?: \||: )/).flatten
      return ["no options were found in the extension's source"] if read.empty?

      declared = Surface.types.flat_map { signatures(_1).values }.flat_map { keywords(_1) }
      (read.uniq.map(&:to_sym) - declared).map { "the option :#{_1} is in no signature" }
    end
  end
end
