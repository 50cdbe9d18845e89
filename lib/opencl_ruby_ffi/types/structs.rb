# frozen_string_literal: true

require_relative "enums"
require_relative "version"

module OpenCL
  # The base of OpenCL's C structs.
  class Struct < FFI::Struct; end

  # The base of OpenCL's C unions.
  class Union < FFI::Union; end

  # A struct that is made from its fields in order, or over a pointer, and has a reader and a writer for each.
  module Fields
    def self.included(type)
      type.define_singleton_method(:accessor) do |name, field = name, enum = nil|
        define_method(name) { enum ? enum.send(:reported, self[field]) : self[field] }
        define_method("#{name}=") { |value| self[field] = value }
      end
      type.private_class_method :accessor
    end

    def initialize(*values)
      return super(values.first) if values.first.is_a?(FFI::Pointer)

      count = self.class.members.size
      raise ArgumentError, "#{self.class} has #{count} fields" if values.size > count

      super()
      values.zip(members) { |value, field| self[field] = value if value }
    end
  end

  # Hexadecimal text for an identifier. The last byte comes first, as 1.3.13 wrote it and programs have stored it.
  module Identifier
    def self.included(type) = type.define_singleton_method(:from_string) { |text| new.from_string(text) }

    def to_s = pointer.read_bytes(size).reverse.unpack(groups.map { "H#{_1}" }.join).join("-").encode("UTF-8")

    # Sets the bytes from the text that {#to_s} gives.
    # @return [self]
    def from_string(text)
      pattern = Regexp.new(groups.map { "\\h{#{_1}}" }.join("-"))
      digits = String(text)[pattern] or raise "invalid format: #{text.inspect}"
      pointer.write_bytes([digits.delete("-")].pack("H*").reverse)
      self
    end
  end
  private_constant :Fields, :Identifier

  # `ImageFormat.new(channel_order, channel_data_type)`
  class ImageFormat < Struct
    include Fields
    layout :image_channel_order, :uint32, :image_channel_data_type, :uint32
    accessor :channel_order, :image_channel_order, ChannelOrder
    accessor :channel_data_type, :image_channel_data_type, ChannelType

    # @return [ImageFormat] one over that memory
    def self.from_pointer(pointer) = new(pointer)

    def to_s = "{ channel_order: #{channel_order}, channel_data_type: #{channel_data_type} }"
    def inspect = "#<#{self.class.name}: #{channel_order} #{channel_data_type}>"
  end

  # `ImageDesc.new(image_type, image_width, image_height, image_depth, image_array_size, image_row_pitch,
  # image_slice_pitch, num_mip_levels, num_samples, buffer)`
  class ImageDesc < Struct
    include Fields
    layout image_type: :uint32, image_width: :size_t, image_height: :size_t, image_depth: :size_t,
           image_array_size: :size_t, image_row_pitch: :size_t, image_slice_pitch: :size_t,
           num_mip_levels: :uint32, num_samples: :uint32, buffer: :pointer
    accessor :image_type, :image_type, Mem::Type
    members.drop(1).each { accessor _1 }

    def to_s
      fields = members[0..-2].map { "#{_1}: #{public_send(_1)}" }
      "{ #{fields.join(", ")}, buffer: #{buffer.address.to_s(16)} }"
    end
  end

  # `BufferRegion.new(origin, size)`, in bytes. The size is read with `sz`, since `size` is that of the struct.
  class BufferRegion < Struct
    include Fields
    layout :origin, :size_t, :size, :size_t
    accessor :origin
    accessor :sz, :size

    def to_s = "{ origin: #{origin}, size: #{sz} }"
  end

  # An extension, language or built-in kernel, with its version.
  class NameVersion < Struct
    MAX_NAME_SIZE = NAME_VERSION_MAX_NAME_SIZE
    layout :version, :uint32, :name, [:char, MAX_NAME_SIZE]

    # @return [Version]
    def version = Version.from_int(self[:version])

    # @return [String]
    def name = self[:name].to_s

    def to_s = "{ name: #{name}, version: #{version} }"
  end

  # The UUID of a device or driver.
  class UUID < Struct
    include Identifier
    layout :id, [:uint8, UUID_SIZE]

    private

    def groups = [8, 4, 4, 4, 12]
  end

  # The LUID of a device.
  class LUID < Struct
    include Identifier
    layout :id, [:uint8, LUID_SIZE]

    private

    def groups = [16]
  end

  # Describes a motion estimation accelerator.
  class MotionEstimationDescINTEL < FFI::Struct
    layout mb_block_type: :uint32, subpixel_mode: :uint32, sad_adjust_mode: :uint32, search_path_type: :uint32
  end

  class Device
    # Where a device sits on the PCI bus.
    class PCIBusInfo < Struct
      include Fields
      layout pci_domain: :uint32, pci_bus: :uint32, pci_device: :uint32, pci_function: :uint32
      members.each { accessor _1 }

      # @return [String] as `lspci -D` writes it
      def to_s = format("%<pci_domain>04x:%<pci_bus>02x:%<pci_device>02x.%<pci_function>x", members.zip(values).to_h)
    end

    # Which integer dot products the hardware accelerates; each field is 0 or 1.
    class IntegerDotProductAcceleration < Struct
      include Fields
      kinds = %w[signed unsigned mixed_signedness]
      layout((kinds + kinds.map { "accumulating_saturating_#{_1}" }).to_h { [:"#{_1}_accelerated", :uint32] })
      members.each { accessor _1 }

      def to_s = "{ #{members.map { "#{_1}: #{self[_1]}" }.join(", ")} }"
    end

    # Where an AMD device sits.
    class AMDTopology < Union
      # Any topology.
      class Raw < Struct
        layout type: :uint32, data: [:uint32, 5]
      end

      # A place on the PCI bus.
      class PCIE < Struct
        layout type: :uint32, unused: [:int8, 17], bus: :int8, device: :int8, function: :int8
      end

      layout raw: Raw, pcie: PCIE
    end
  end
end
