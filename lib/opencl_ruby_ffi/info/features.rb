# frozen_string_literal: true

module OpenCL
  # What the platform of an object offers.
  module Features
    class << self
      # `need` is an OpenCL version, or a Regexp for the name of an extension.
      def met?(subject, need)
        handle = subject.is_a?(Kernel::Arg) ? subject.kernel : subject
        return Native.version(handle) >= (need * 10).round if need.is_a?(Numeric)

        lists_of(handle).any? { _1.extensions.any?(need) }
      end

      # Raises unless the extension is offered.
      def demand(subject, extension)
        return if met?(subject, extension)

        OpenCL.send(:refuse, INVALID_OPERATION, :demand, "the device does not offer #{extension.source}")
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
