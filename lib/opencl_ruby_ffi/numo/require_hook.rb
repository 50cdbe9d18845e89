# frozen_string_literal: true

require_relative "linked_gems"

module OpenCL
  module StandIn
    # Shows each compiled extension to {LinkedGems} before it is loaded.
    #
    # It sits between Object and Kernel, so RubyGems, Bundler and Zeitwerk can still replace Kernel's own methods.
    module RequireHook
      class << self
        def around(feature, &)
          path = extension_path(File.path(feature))
          path && !$LOADED_FEATURES.include?(path) ? LinkedGems.load_extension(path, &) : yield
        end

        private

        def extension_path(feature)
          kind, path = $LOAD_PATH.resolve_feature_path(feature)
          return in_inactive_gem("#{feature.delete_suffix(".so")}#{LinkedGems::EXTENSION_SUFFIX}") unless kind

          path if kind == :so
        end

        def in_inactive_gem(file)
          spec = Gem::Specification.find_inactive_by_path(file) if defined?(Gem)
          spec&.full_require_paths&.map { File.join(_1, file) }&.find { File.file?(_1) }
        end
      end

      private

      def require(feature) = RequireHook.around(feature) { super }

      def require_relative(feature)
        location = caller_locations(1, 1).first
        path = File.expand_path(feature, File.dirname(location.absolute_path || location.path))
        RequireHook.around(path) { super(path) }
      end
    end
    Object.include(RequireHook)
  end
end
