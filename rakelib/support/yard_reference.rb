# frozen_string_literal: true

require_relative "yard_check"
require_relative "yard_tables"

# Builds the reference: what YARD reads in the files of .yardopts, less the gem's insides, plus the tables.
module YardReference
  # YARD's handlers fail on a receiver that they have not seen declared. No such statement has anything to document.
  module UnknownReceivers
    def process
      super unless statement.source.start_with?("FFI::", "def INVALID_OPERATION.", "Mem::AllocFlagsINTEL::")
    end
  end

  # YARD drops the directives that come just before `private`.
  module DirectivesBeforeVisibility
    def process
      register_docstring(nil)
      super
    end
  end

  # A comment on `module OpenCL` is about its file, except in the one that introduces the module.
  # Of several comments on a class, the first is kept and the rest are reported.
  module OneText
    def register_docstring(object, *)
      return super unless object.is_a?(YARD::CodeObjects::NamespaceObject) && statement.comments
      return if object.path == "OpenCL" && !parser.file.end_with?("opencl_types.rb")
      return if statement.comments.start_with?("rubocop:")

      object.docstring.empty? ? super : YardCheck.repeated << object.path
    end
  end

  class << self
    # @return [Array<String>] what is missing from it
    def build
      { UnknownReceivers => %w[Mixin Method Constant], DirectivesBeforeVisibility => %w[Visibility],
        OneText => %w[Class Module] }.each do |patch, handlers|
        handlers.each { YARD::Handlers::Ruby.const_get("#{_1}Handler").prepend(patch) }
      end
      YARD::Parser::SourceParser.after_parse_list { complete }
      YARD::CLI::Yardoc.run("--no-save", "--no-stats", "--no-progress")
      YardCheck.problems
    end

    private

    def complete
      hide_insides
      resolve_references
      YardTables.add
      recorded_commands
      kernel_named_release
    end

    # In a `@!method` directive, YARD reads `(see ...)` before it knows which class the name is relative to.
    def resolve_references
      YARD::Registry.all(:method).each { _1.docstring = _1.base_docstring.all if _1.base_docstring.ref_tags.any? }
    end

    def kernel_named_release
      release, launch = %w[release method_missing].map { YARD::Registry.at("OpenCL::Program##{_1}") }
      release.parameters += launch.parameters.last(1)
      release.add_tag(*launch.tags(:option))
    end

    # A private class or module stays if programs get methods from it.
    def hide_insides
      shown = (Surface.types | Surface.owners.select { Surface.methods_of(_1).any? }).map { Surface.path(_1) }
      YARD::Registry.all(:class, :module).each { shown.include?(_1.path) ? _1.visibility = :public : remove(_1) }
      YARD::Registry.all(:constant).each { remove(_1) if _1.visibility == :private }
    end

    def remove(object)
      object.children.dup.each { remove(_1) } if object.respond_to?(:children)
      object.namespace.children.delete(object) unless object.namespace.is_a?(YARD::CodeObjects::Proxy)
      YARD::Registry.delete(object)
    end

    # They take the options of the queue's methods, but no events.
    def recorded_commands
      YARD::Registry.at("OpenCL::CommandBuffer").children.select { _1.name.start_with?("enqueue_") }.each do |method|
        options = YARD::Registry.at("OpenCL::CommandQueue##{method.name}").tags(:option)
        method.add_tag(*options.reject { _1.pair.name == ":event_wait_list" })
      end
    end
  end
end
