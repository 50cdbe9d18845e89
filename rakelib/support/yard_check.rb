# frozen_string_literal: true

require "yard"
require_relative "signature_check"

# Finds where the reference differs from the loaded gem, and the option keys of sig/ that it lacks.
module YardCheck
  class << self
    def problems
      Surface.types.product(%i[instance class]).flat_map { missing(*_1) } + strays + introductions
    end

    def repeated = @repeated ||= []

    private

    def introductions
      paths = Surface.types.map { Surface.path(_1) }
      (paths & repeated).map { "#{_1} is introduced by several comments" } +
        paths.select { YARD::Registry.at(_1).docstring.empty? }.map { "#{_1} has no text" }
    end

    # YARD gives a directive at the end of a class to the enclosing module, if another statement follows there.
    def strays
      Surface.owners.filter_map { |type| YARD::Registry.at(Surface.path(type))&.then { [type, _1] } }
             .flat_map { |type, page| page.children.select { stray?(type, _1) } }.map { "#{_1.path} does not exist" }
    end

    def stray?(type, object)
      return false unless object.type == :method && object.visibility == :public && object.name != :initialize

      holders = object.scope == :class ? [type.singleton_class] : [type, *Surface.below(type)]
      holders.none? { _1.method_defined?(object.name) }
    end

    def missing(type, scope)
      signatures = SignatureCheck.signatures(type, singleton: scope == :class)
      Surface.methods_of(scope == :class ? type.singleton_class : type).flat_map do |name|
        title = "#{Surface.path(type)}#{scope == :class ? "." : "#"}#{name}"
        method = documented(type, scope, name) or next "#{title} is not in the reference"
        options(method, SignatureCheck.keywords(signatures.fetch(name))).map { "#{title} does not document :#{_1}" }
      end
    end

    def documented(type, scope, name)
      @methods ||= {}
      @methods[[type, scope]] ||= YARD::Registry.at(Surface.path(type)).meths(scope:, visibility: :public)
      @methods[[type, scope]].find { _1.name == name }
    end

    # A key counts if it has a tag, or if the text gives it as another name of one.
    def options(method, keys)
      tags = method.tags(:option).map(&:pair)
      text = [method.docstring, *tags.map(&:name), *tags.map(&:text)].join(" ")
      keys.map(&:name) - method.tags(:param).map(&:name) - text.scan(/:(\w+)/).flatten
    end
  end
end
