# frozen_string_literal: true

require_relative "internal/handle"
require_relative "internal/mistakes"

module OpenCL
  class << self
    # @param devices [Device, Array<Device>] {default_device} if left out, also before options
    # @option options [Array] :properties names from {Context::Properties}, each followed by its value
    # @option options [Object] :user_data for the block
    # @yield [message, private_info, size, user_data] for each error that the driver reports
    # @return [Context]
    def create_context(devices = default_device, options = {}, &block)
      return new_context(:create_context, default_device, devices, block) if devices.is_a?(Hash) && options == {}

      new_context(:create_context, devices, options, block)
    end

    # @param type [Integer] a {Device::Type}
    # @option (see create_context)
    # @yield (see create_context)
    # @return [Context] one of every device of that type on one platform
    def create_context_from_type(type, options = {}, &block)
      new_context(:create_context_from_type, type, options, block)
    end

    private

    def new_context(function, source, options, block)
      options = Mistakes.options(options, %i[properties user_data])
      create = ->(id) { Native.public_send(function, source, Native.words(options[:properties]), id) }
      block ? Dispatcher.register(:report, block, options.slice(:user_data), &create) : create.call(nil)
    end
  end

  # The devices that share queues, memory and programs. It makes all of those.
  class Context
    Queries.define(self, :object, "CONTEXT_",
                   nil => { integer: "reference_count", [Device] => "devices", context_properties: "properties" })

    # @return [Integer]
    def num_devices = Native.info(self, :object, DEVICES, nil).bytesize / Device.size

    # @return [Platform]
    def platform = memo!(:platform) { Queries.once(self, :object, DEVICES, [Device]).first.platform }

    # @!method create_user_event
    #   @return [Event] one that holds commands back until its {Event#set_status}

    # @return [self]
    def set_default_device_command_queue(device, command_queue)
      tap { Native.set_default_device_queue(self, device, command_queue) }
    end

    # @option options [Object] :user_data for the block
    # @yield [context, user_data] once the driver has destroyed the context. The block must not refer to it.
    # @return [self]
    def set_destructor_callback(options = {}, &block)
      Dispatcher.on_destruction(self, Mistakes.options(options, %i[user_data]), block)
    end

    # Abandons every command (`cl_khr_terminate_context`).
    # @return [nil]
    def terminate_context_khr = Native.terminate(self)

    # @param param_name [Integer] a {GLContextInfo}
    # @return [Array<Device>] those that can share with this context's GL context
    def get_gl_info_khr(param_name) = OpenCL.get_gl_context_info_khr(properties, param_name)

    # @param sync [GLsync, FFI::Pointer]
    # @return [Event]
    def create_event_from_glsync_khr(sync) = Native.create_from_gl_sync(self, Native.words(sync)&.first || 0)

    private

    def summary! = devices.inspect
  end
end
