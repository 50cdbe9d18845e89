# frozen_string_literal: true

module OpenCL
  # Which methods need which version or extension.
  module Features
    # Class => method => an OpenCL version, or a Regexp for the name of an extension.
    NEEDS = Hash.new { |needs, type| needs[type] = {} }

    class << self
      def need(type, name) = type.ancestors.filter_map { NEEDS.fetch(_1, {})[name] }.first

      def met?(subject, need)
        handle = subject.is_a?(Kernel::Arg) ? subject.kernel : subject
        return Native.version(handle) >= (need * 10).round if need.is_a?(Numeric)

        lists_of(handle).any? { _1.extensions.any?(need) }
      end

      private

      def lists_of(handle)
        case handle
        when Platform then [handle]
        when Device then [handle, handle.platform]
        when Context then [*handle.devices, handle.platform]
        else lists_of(handle.context)
        end
      end
    end
  end
  private_constant :Features
end
