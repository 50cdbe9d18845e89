# frozen_string_literal: true

module OpenCL
  # The gem's Ruby files as the build compiled them, which saves a third of the time of `require`.
  #
  # Each is filed under all that it was made from, so a file that has changed or moved is compiled as usual.
  module Bytecode
    ROOT = File.dirname(__dir__)
    PATH = File.join(ROOT, "bytecode.bin")
    COMPILER = RubyVM::InstructionSequence

    class << self
      def save
        paths = Dir.glob("**/*.rb", base: ROOT).map { File.join(ROOT, _1) }
        File.binwrite("#{PATH}.new", Marshal.dump(paths.to_h { [key(_1), COMPILER.compile_file(_1).to_binary] }))
        File.rename("#{PATH}.new", PATH)
      end

      # Requires those files of the gem.
      def require_all(names)
        hooked = wanted? && hook
        names.each { require_relative "../#{_1}" }
      ensure
        COMPILER.singleton_class.remove_method(:load_iseq) if hooked
      end

      def key(path) = [RUBY_VERSION, RUBY_REVISION, RUBY_PLATFORM, path.b, File.binread(path)]

      private

      # A cache such as Bootsnap may have taken Ruby's hook, and coverage needs the source.
      def wanted? = !COMPILER.respond_to?(:load_iseq) && !(defined?(::Coverage.running?) && ::Coverage.running?)

      def hook
        saved = Marshal.load(File.binread(PATH)) # rubocop:disable Security/MarshalLoad -- as trusted as lib/ itself
        COMPILER.define_singleton_method(:load_iseq) do |path|
          saved[Bytecode.key(path)]&.then { load_from_binary(_1) } if path.b.start_with?(ROOT.b)
        end
      rescue SystemCallError, ArgumentError
        # A precompiled gem has no such file, and one that is cut short is no reason to fail.
        nil
      end
    end
  end
  private_constant :Bytecode
end
