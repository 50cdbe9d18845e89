# frozen_string_literal: true

module OpenCL
  # Refuses the properties of a queue on which PoCL ends the process, instead of returning an error.
  module QueueProperties
    ON_DEVICE = QUEUE_ON_DEVICE | QUEUE_ON_DEVICE_DEFAULT
    FLAGS = QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | QUEUE_PROFILING_ENABLE | ON_DEVICE
    HINTS = { QUEUE_PRIORITY_KHR => /cl_khr_priority_hints/, QUEUE_THROTTLE_KHR => /cl_khr_throttle_hints/ }.freeze

    class << self
      # `names` are those of the properties that have a value.
      def check(device, flags, names)
        check_flags(device, flags)
        HINTS.each { |name, extension| Features.demand(device, extension) if names.include?(name) }
        on_device = flags.anybits?(ON_DEVICE) || (names.include?(QUEUE_SIZE) && Features.met?(device, 2.0))
        return unless on_device && offered(device, DEVICE_QUEUE_ON_DEVICE_PROPERTIES).zero?

        refuse(INVALID_QUEUE_PROPERTIES, "the device has no device-side queues")
      end

      private

      def check_flags(device, flags)
        return if FLAGS.allbits?(flags) || (FLAGS | offered(device, DEVICE_QUEUE_PROPERTIES)).allbits?(flags)

        refuse(INVALID_VALUE, "0x#{flags.to_s(16)} holds an unknown queue property")
      end

      def offered(device, param)
        Queries.once(device, :object, param, :integer)
      rescue Error
        0
      end

      def refuse(code, reason) = OpenCL.send(:refuse, code, :create_command_queue, reason)
    end
  end
  private_constant :QueueProperties
end
