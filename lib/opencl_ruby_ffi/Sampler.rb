# frozen_string_literal: true

require_relative "internal/handle"
require_relative "internal/mistakes"

module OpenCL
  class Context
    # @option options [Boolean, Integer] :normalized_coords (true)
    # @option options [Integer] :addressing_mode (CLAMP) an {AddressingMode}
    # @option options [Integer] :filter_mode (NEAREST) a {FilterMode}
    # @option options [Integer] :mip_filter_mode a {FilterMode}, with `cl_khr_mipmap_image`
    # @option options [::Float] :lod_min likewise
    # @option options [::Float] :lod_max likewise
    # @return [Sampler]
    def create_sampler(options = {})
      options = Mistakes.options(options, %i[normalized_coords addressing_mode filter_mode mip_filter_mode
                                             lod_min lod_max])
      mipmap = %i[mip_filter_mode lod_min lod_max].select { options[_1] }.map do |key|
        [Sampler.const_get(key.upcase), key == :mip_filter_mode ? options[key] : [options[key]].pack("f").unpack1("L")]
      end
      Native.create_sampler(self, Native.boolean(options.fetch(:normalized_coords, true)),
                            options[:addressing_mode] || AddressingMode::CLAMP,
                            options[:filter_mode] || FilterMode::NEAREST, mipmap)
    end
  end

  # How a kernel reads an {Image} between and beyond its pixels.
  class Sampler
    Queries.define(
      self, :object, "SAMPLER_",
      nil => { Context => "context", integer: "reference_count", boolean: "normalized_coords",
               AddressingMode => "addressing_mode", FilterMode => "filter_mode" },
      3.0 => { ulongs: "properties" },
      /cl_khr_mipmap_image/ => { FilterMode => "mip_filter_mode", float: "lod_min lod_max" }
    )

    private

    def summary! = "#{addressing_mode} #{filter_mode} normalized: #{normalized_coords}"
  end
end
