# frozen_string_literal: true

require_relative "Mem"
require_relative "internal/mistakes"

module OpenCL
  class Context
    # @param format [ImageFormat]
    # @param desc [ImageDesc]
    # @option (see #create_buffer)
    # @return [Image]
    def create_image(format, desc, options = {})
      OpenCL.send(:refuse, INVALID_OPERATION, "clCreateImage", "it needs OpenCL 1.2") unless Features.met?(self, 1.2)
      image!(format, desc, options)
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
      flags = flags!(options).nonzero? || Mem::READ_WRITE
      Native.image_formats(self, flags, image_type).map { |order, data_type| ImageFormat.new(order, data_type) }
    end

    # @option options [Integer, Array<Integer>] :flags from {Mem::Flags}
    # @return [Image]
    def create_from_gl_renderbuffer(name, options = {})
      Native.create_from_gl_renderbuffer(self, flags!(options), name)
    end

    # @option options [Integer, Array<Integer>] :flags from {Mem::Flags}
    # @option options [Integer] :miplevel (0)
    # @return [Image]
    def create_from_gl_texture(target, name, options = {}) = gl_texture!(target, name, options)

    # The same, also before OpenCL 1.2.
    # @option (see #create_from_gl_texture)
    # @return [Image]
    def create_from_gl_texture_2d(target, name, options = {}) = gl_texture!(target, name, options, 2)

    # (see #create_from_gl_texture_2d)
    def create_from_gl_texture_3d(target, name, options = {}) = gl_texture!(target, name, options, 3)

    private

    def plain_image!(format, type, extent, options, pitches)
      options = Mistakes.options(options, STORAGE_OPTIONS + pitches)
      desc = ImageDesc.new(type, *extent.values_at(0..3), *options.values_at(*pitches))
      image!(format, desc, options.slice(*STORAGE_OPTIONS))
    end

    # Any memory with the right bytes may stand for either struct.
    def image!(format, desc, options)
      format_fields = Native.bytes(format, ImageFormat.size).unpack("L2")
      desc_fields = Native.bytes(desc, ImageDesc.size).unpack("L@#{FFI::Type::POINTER.size}J6L2J")
      Native.create_image(self, format_fields, desc_fields, storage!(options))
    end

    def gl_texture!(target, name, options, dimensions = nil)
      options = Mistakes.options(options, %i[flags miplevel])
      Native.create_from_gl_texture(self, options[:flags], target, options[:miplevel] || 0, name, dimensions)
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
