# frozen_string_literal: true

require_relative "Mem"
require_relative "internal/mistakes"

module OpenCL
  class Context
    IMAGE_OPTIONS = %i[flags host_ptr properties].freeze
    private_constant :IMAGE_OPTIONS

    # @param format [ImageFormat]
    # @param desc [ImageDesc]
    # @option (see #create_buffer)
    # @return [Image]
    def create_image(format, desc, options = {})
      OpenCL.send(:refuse, INVALID_OPERATION, "clCreateImage", "it needs OpenCL 1.2") unless Features.met?(self, 1.2)
      Native.create_image(self, format, desc, Mistakes.options(options, IMAGE_OPTIONS))
    end

    # @option (see #create_buffer)
    # @return [Image]
    def create_image_1d(format, width, options = {}) = plain_image!(format, Mem::IMAGE1D, [width], options, [])

    # @option (see #create_buffer)
    # @option options [Integer] :row_pitch of the host memory
    # @return [Image]
    def create_image_2d(format, width, height, options = {})
      plain_image!(format, Mem::IMAGE2D, [width, height], options, %i[row_pitch])
    end

    # @option (see #create_image_2d)
    # @option options [Integer] :slice_pitch of the host memory
    # @return [Image]
    def create_image_3d(format, width, height, depth, options = {})
      plain_image!(format, Mem::IMAGE3D, [width, height, depth], options, %i[row_pitch slice_pitch])
    end

    # @param image_type [Integer] a {Mem::Type}
    # @option options [Integer, Array<Integer>] :flags (READ_WRITE)
    # @return [Array<ImageFormat>]
    def supported_image_formats(image_type, options = {})
      # Some drivers list nothing for no flags.
      flags = Native.flags(Mistakes.options(options, %i[flags])[:flags]).nonzero? || Mem::READ_WRITE
      Native.image_formats(self, image_type, flags).map { ImageFormat.new(*_1) }
    end

    # @!method create_from_gl_renderbuffer(name, options = {})
    #   @option options [Integer, Array<Integer>] :flags from {Mem::Flags}
    #   @return [Image]

    # @!method create_from_gl_texture(target, name, options = {})
    #   `create_from_gl_texture_2d` and `_3d` are the same, and also work before OpenCL 1.2.
    #   @option options [Integer, Array<Integer>] :flags from {Mem::Flags}
    #   @option options [Integer] :miplevel (0)
    #   @return [Image]

    private

    def plain_image!(format, type, extent, options, pitches)
      options = Mistakes.options(options, IMAGE_OPTIONS + pitches)
      desc = ImageDesc.new(type, *extent.values_at(0..3), *options.values_at(*pitches))
      Native.create_image(self, format, desc, options.slice(*IMAGE_OPTIONS))
    end
  end

  # Pixels in device memory, which kernels read through a {Sampler}.
  class Image
    Queries.define(
      self, :image, "IMAGE_",
      nil => { ImageFormat => "format",
               integer: "element_size pixel_size=IMAGE_ELEMENT_SIZE row_pitch slice_pitch width height depth" },
      1.2 => { Buffer => "buffer", integer: "array_size num_mip_levels num_samples" }
    )

    # @return [ImageDesc]
    def desc
      ImageDesc.new(type, width, height, depth, array_size, row_pitch, slice_pitch, num_mip_levels, num_samples, buffer)
    end

    private

    def summary!
      extent = [width, height, depth].reject(&:zero?).join("x")
      "#{format.channel_order}, #{format.channel_data_type}, #{extent} (#{size})#{flags_note!}"
    end
  end
end
