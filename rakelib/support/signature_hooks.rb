# frozen_string_literal: true

require "logger"
require "rbs"
require "rbs/test"
require "securerandom"
require "set"
require_relative "signature_check"

# Puts rbs's runtime type checks on the gem's methods.
#
# rbs/test/setup hooks a class at the `end` of its body, which is before the tables and the extension have filled it.
module SignatureHooks
  # Mismatches are noted and not raised, since a callback's thread or a spec's `raise_error` would swallow them.
  module Noting
    def call(receiver, trace)
      # A call that the gem refuses may have wrong types on purpose.
      return unless trace.method_call.return?

      SignatureHooks.note("called", "#{definition.type_name.relative!}#{format_method_name(trace.method_name)}")
      super
    rescue RBS::Test::Tester::TypeError => e
      given = trace.method_call.arguments.map { _1.is_a?(Hash) ? _1.transform_values(&:class) : _1.class }
      SignatureHooks.note("mismatch", "#{e.message.tr("\n", " ")[0, 300]}, given #{given}")
    end
  end

  # rbs repeats a method's parameter names in its hook, which is a syntax error for `_1`.
  module Unnamed
    def hook_method_source(*method, params:, **rest) = super(*method, params: params.map { _1.first(1) }, **rest)
  end

  class << self
    # `log` gets a line for each method that is called and for each mismatch, from this process and its forks.
    def install(log)
      @log = log
      @noted = Set.new
      RBS.logger_level = "error"
      RBS::Test::Tester::MethodCallTester.prepend(Noting)
      RBS::Test::Hook.singleton_class.prepend(Unnamed)
      RBS::Test::Hook::OPERATORS[:**] ||= "power"
      tester = RBS::Test::Tester.new(env: SignatureCheck.environment)
      targets.each { tester.install!(_1, sample_size: 100, unchecked_classes: []) }
    end

    def note(kind, text) = @noted.add?(text) && File.write(@log, "#{kind}\t#{text}\n", mode: "a")

    private

    def targets
      Surface.below(Surface[:Vector]).each { own_accessors(_1) }
      (Surface.owners - Surface.below(OpenCL::Error)).select { SignatureCheck.declared?(_1) }
    end

    # rbs hooks only what a class has itself, and vectors get theirs from unnamed modules.
    def own_accessors(type)
      Surface.methods_of(type).grep(/\As\h=?\z|to_floats/).each { type.define_method(_1, type.instance_method(_1)) }
    end
  end
end
