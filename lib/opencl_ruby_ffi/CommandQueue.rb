# frozen_string_literal: true

require_relative "Mem"
require_relative "compat/spellings"
require_relative "internal/mistakes"
require_relative "internal/queue_properties"

module OpenCL
  class Context
    # The queue properties that are followed by a value.
    QUEUE_PAIRS = [QUEUE_PRIORITY_KHR, QUEUE_THROTTLE_KHR, QUEUE_SIZE].freeze
    private_constant :QUEUE_PAIRS

    # @param device [Device] may be left out, also before options, if the context has one device or has
    #   {OpenCL.default_device}
    # @option options [Integer, Array<Integer>] :properties flags from {CommandQueue::Properties}; the list may also
    #   hold `PRIORITY_KHR` or `THROTTLE_KHR`, each followed by its value
    # @option options [Integer] :size of a device-side queue, in bytes
    # @return [CommandQueue]
    def create_command_queue(device = implied_device!, options = {})
      return new_queue!(implied_device!, device) if device.is_a?(Hash) && options == {}

      new_queue!(device, options)
    end

    private

    def implied_device!
      all = Queries.once(self, :object, DEVICES, [Device])
      return all.first if all.size == 1

      ([OpenCL.default_device] & all).first or
        raise ArgumentError, "the context has #{all.size} devices, and none is the default; pass one of its devices"
    end

    def new_queue!(device, options)
      options = Mistakes.options(options, %i[properties size])
      flags = options[:properties].respond_to?(:each) ? options[:properties].to_a.flatten : [options[:properties] || 0]
      pairs = options[:size] ? [QUEUE_SIZE, options[:size]] : []
      while (at = flags.index { QUEUE_PAIRS.include?(_1) })
        pairs.concat(flags.slice!(at, 2).values_at(0, 1))
      end
      flags = Native.flags(flags - [QUEUE_PROPERTIES])
      QueueProperties.check(Device.send(:coerce_handle, device), flags, pairs.each_slice(2).map(&:first))
      Native.create_queue(self, device, flags, pairs, true)
    end
  end

  # Where commands for one device wait their turn.
  #
  # Every `enqueue_` method returns at once with an {Event}, unless `:blocking` is true. Host memory is kept, in place,
  # until its command is done.
  class CommandQueue
    Queries.define(
      self, :object, "QUEUE_",
      nil => { Context => "context", Device => "device", Properties => "properties", integer: "reference_count" },
      2.0 => { integer: "size" },
      2.1 => { CommandQueue => "device_default" },
      3.0 => { ulongs: "properties_array" },
      /cl_khr_priority_hints/ => { PriorityKHR => "priority_khr" },
      /cl_khr_throttle_hints/ => { ThrottleKHR => "throttle_khr" }
    )

    # @return [Platform]
    def platform = memo!(:platform) { device.platform }

    # The transfers of rectangles and images, from the table of their options.
    Spellings::TRANSFERS.each do |direction, (rect, image)|
      define_method("enqueue_#{direction}_buffer_rect") do |buffer, ptr, region, options = {}|
        Native.transfer_rect(self, direction, buffer, ptr, region, Spellings.resolve(options, rect))
      end
      define_method("enqueue_#{direction}_image") do |mem, ptr, options = {}|
        Native.transfer_image(self, direction, mem, ptr, Spellings.resolve(options, image))
      end
    end

    # Makes part of a buffer readable or writable through a pointer, which keeps the buffer alive.
    # @param map_flags [Integer, Array<Integer>] from {MapFlags}
    # @option options [Integer] :offset (0)
    # @option options [Integer] :size (the rest)
    # @option options [Boolean] :blocking also `:blocking_map`
    # @option options [Array<Event>] :event_wait_list
    # @return [Array(Event, FFI::Pointer)]
    def enqueue_map_buffer(buffer, map_flags, options = {})
      mapping!(*Native.map(self, buffer, map_flags, options)).first(2)
    end

    # The same for an image.
    # @option options [Array<Integer>] :origin
    # @option options [Array<Integer>] :region (the rest)
    # @option options [Boolean] :blocking also `:blocking_map`
    # @option options [Array<Event>] :event_wait_list
    # @return [Array(Event, FFI::Pointer, Integer, Integer)] with the row pitch and the slice pitch
    def enqueue_map_image(image, map_flags, options = {}) = mapping!(*Native.map_image(self, image, map_flags, options))

    # @option options [Array<Event>] :event_wait_list
    # @return [Event]
    def enqueue_unmap_mem_object(mem, pointer, options = {})
      Native.unmap(self, mem, pointer, options).tap { mem.send(:unmapped!, Lease.of(pointer)) if mem.is_a?(Mem) }
    end

    # Runs the block as a command, on a device with native kernels.
    # @option options [Array] :args vectors, structs and buffers, packed end to end
    # @option options [Hash{Buffer => Integer}] :mem_list for each buffer, the index in `:args` that gets its address
    # @option options [Array<Event>] :event_wait_list
    # @yield [arguments] a pointer to the packed arguments
    # @return [Event]
    def enqueue_native_kernel(options = {}, &block)
      options = Mistakes.options(options, %i[args mem_list event_wait_list])
      parts = [options[:args] || []].flatten.map { _1.is_a?(Mem) ? "\0" * Mem.size : Native.bytes(_1) }
      places = Hash(options[:mem_list])
      offsets = places.values.map { |index| parts.fetch(index) && parts.first(index).sum(&:bytesize) }
      Dispatcher.register(:native, block, nil) do |id|
        Native.native_kernel(self, options.slice(:event_wait_list), id, parts.map(&:b).join, places.keys, offsets)
      end
    end

    private

    def mapping!(event, lease, address, size, *pitches)
      [event, lease.pointer(address, size).extend(Lease::Tracked), *pitches]
    end

    def summary! = "-> #{device.inspect}#{" (#{properties})" unless properties.to_i.zero?}"
  end
end
