# frozen_string_literal: true

require_relative "../Device"
require_relative "../Platform"

module OpenCL
  # Chooses a device.
  module Selection
    PREFERENCE = [Device::Type::GPU, Device::Type::ACCELERATOR, Device::Type::CPU].freeze

    class << self
      # "platform:device" => device. The indexes are the driver's, whatever a program did to `OpenCL.platforms`.
      def devices
        OpenCL.platforms
        Native.platforms.each_with_index.flat_map do |platform, outer|
          devices_of(platform).each_with_index.map { |device, inner| ["#{outer}:#{inner}", device] }
        end.to_h
      end

      def devices_of(platform)
        platform.devices
      rescue Error::DEVICE_NOT_FOUND
        []
      end

      def choose(wanted)
        all = devices
        candidates = wanted.empty? ? all.values : matching(all, wanted)
        candidates.select(&:available?).max_by { merit(_1) } ||
          OpenCL.send(:refuse, DEVICE_NOT_FOUND, :default_device, complaint(wanted, all))
      end

      private

      def matching(all, wanted)
        return [*all[wanted.split(":").map(&:to_i).join(":")]] if wanted.match?(/\A\d+\s*:\s*\d+\z/)

        part = wanted.b.downcase
        named = all.values.select { _1.name.downcase.include?(part) }
        named.empty? ? all.values.select { _1.platform.name.downcase.include?(part) } : named
      end

      # Compute units are not comparable between vendors, so a card with its own memory comes before an integrated one.
      def merit(device)
        rank = PREFERENCE.index { device.type.include?(_1) } || PREFERENCE.size
        discrete = Features.met?(device, 1.1) && !device.host_unified_memory?
        [-rank, discrete ? 1 : 0, device.max_compute_units * device.max_clock_frequency]
      end

      def complaint(wanted, all)
        return "no platform has a device. #{Loader::ADVICE}" if all.empty?

        list = all.map { |index, device| "\n  #{index}  #{device.name} (#{device.platform.name})".b }.join
        "#{wanted.empty? ? "none is available" : "OPENCL_DEVICE=#{wanted.inspect} matches none"} of these devices:" \
          "#{list.force_encoding("UTF-8")}"
      end
    end
  end
  private_constant :Selection
end
