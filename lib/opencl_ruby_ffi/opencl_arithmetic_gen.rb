# frozen_string_literal: true

require_relative "types/half"

module OpenCL
  # What the vector types share: `Char1` to `Double16`, in widths 1, 2, 3, 4, 8 and 16.
  #
  # `Float4.new(x, y)` takes leading components and zeros the rest; given a pointer, it lies over that memory.
  # The components are `s0` to `sf`. A vector of three takes the room of four.
  module Vector
    # @return [Array<Numeric>]
    def to_a = values

    # @return [Boolean] whether the type and every component are the same
    def ==(other) = other.instance_of?(self.class) && values == other.values

    def to_s = "#{self.class.name.split("::").last}{ #{values.join(", ")} }"
    def inspect = "#<#{self.class.name}: #{values.join(", ")}>"

    private

    # The number is the version of the format.
    def marshal_dump = [1, values]

    def marshal_load((version, components))
      raise TypeError, "this #{self.class} has format #{version.inspect}, which needs a later gem" unless version == 1

      # A subclass's constructor may take anything.
      FFI::Struct.instance_method(:initialize).bind_call(self)
      members.zip(components) { |name, value| self[name] = value }
    end
  end

  # The constructor of the vectors of several components.
  module WideVector
    def initialize(*components)
      return super(components.first) if components.first.is_a?(FFI::Pointer)

      super()
      names = members
      if components.size > names.size
        raise ArgumentError, "wrong number of arguments (given #{components.size}, expected 0..#{names.size})"
      end

      components.each_with_index { |value, at| self[names[at]] = value }
    end
  end

  # The constructor of scalar classes such as `Int1`, which programs call for each launch.
  module Scalar
    def initialize(value = 0)
      return super if value.is_a?(FFI::Pointer)

      super()
      self[:s0] = value
    end
  end

  # Marks the vectors of `Char` to `ULong`, so that one given for a floating parameter is noticed.
  module IntegerVector; end

  # Marks the vectors of `Float` and `Double`, so that one given for an integer parameter is noticed.
  module FloatingVector; end

  # The components of a half vector are bit patterns; `from_floats` and `to_floats` convert them.
  module HalfVector
    def self.included(type) = type.define_singleton_method(:from_floats) { new(*Half.pack(_1).unpack("S*")) }

    # @return [Array<::Float>]
    def to_floats = Half.unpack(values.pack("S*"))
  end

  # Types such as `OpenCL::Int` are FFI's own, so that they serve in layouts. Releases up to 1.1 also made values
  # with `Int.new`; FFI freezes its types, so the method goes on their class.
  module ScalarType
    VECTORS = {}.compare_by_identity

    def new(*value) = VECTORS.key?(self) ? VECTORS[self].new(*value) : super
  end
  private_constant :Vector, :WideVector, :Scalar, :IntegerVector, :FloatingVector, :HalfVector, :ScalarType
  FFI::Type::Builtin.include(ScalarType)

  components = Array.new(16) { :"s#{_1.to_s(16)}" }
  accessors = [1, 2, 3, 4, 8, 16].to_h do |width|
    [width, Module.new do
      include Vector, width == 1 ? Scalar : WideVector
      components.first(width).each do |name|
        define_method(name) { self[name] }
        define_method("#{name}=") { |value| self[name] = value }
      end
    end]
  end

  %w[Char UChar Short UShort Int UInt Long ULong Float Double Half].each do |element|
    type = find_type(:"cl_#{element.downcase}")
    kind = { "Half" => HalfVector, "Float" => FloatingVector, "Double" => FloatingVector }.fetch(element, IntegerVector)
    fields = components.each_with_index.map { |name, at| FFI::StructLayout::Number.new(name, at * type.size, type) }
    accessors.each do |width, shared|
      vector = const_set("#{element}#{width}", Class.new(FFI::Struct).include(shared))
      vector.include(kind)
      # `layout` could only align the whole by aligning each component.
      size = type.size * (width == 3 ? 4 : width)
      vector.instance_variable_set(:@layout, FFI::StructLayout.new(fields.first(width), size, size))
    end
    ScalarType::VECTORS[const_set(element, type)] = const_get("#{element}1") unless element == "Half"
  end
end
