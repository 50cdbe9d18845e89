# frozen_string_literal: true

require_relative "../types"

module OpenCL
  module Arrays
    # Copies from and to the arrays of the gems numo-narray and narray. Neither need be loaded.
    module ForeignArrays
      # By narray's typecode.
      NARRAY_TYPES = [nil, UInt8, Int16, Int32, SFloat, DFloat, SComplex, DComplex].freeze
      NUMO_TYPES = Types::TABLE.to_h { |type, row| ["Numo::#{row.name}", type] }.freeze

      class << self
        def array?(object)
          return false if object in Array | Numeric | NArray

          class_names(object).intersect?(%w[Numo::NArray NArray])
        end

        def type(array)
          found = narray?(array) ? NARRAY_TYPES[array.typecode] : numo_type(array)
          found || (Int32 if array.empty?) or raise TypeError, Types.left_out("this #{array.class}")
        end

        def copy(array)
          type = type(array)
          # narray lists its axes from the last to the first, and gives an empty array none.
          shape = narray?(array) ? array.shape.reverse : array.shape
          return type.zeros(shape.empty? ? 0 : shape) if array.empty?

          type.from_binary(narray?(array) ? array.to_s : numo_bytes(array, type), shape)
        end

        def to_numo(array)
          raise LoadError, 'to_numo needs Numo: require "numo/narray" first' unless defined?(::Numo::NArray)
          return array.dup if ::Numo::NArray.equal?(NArray)

          type = ::Numo.const_get(Types[array].name)
          result = (array.is_a?(Bit) ? ::Numo::UInt8 : type).new(array.shape).allocate
          type.cast(array.empty? ? result : Native.download(array, result))
        end

        private

        # By name, since a program may have made `Numo` or `NArray` stand for this library.
        def class_names(object) = object.class.ancestors.map(&:name)

        def numo_type(array) = NUMO_TYPES.values_at(*class_names(array)).compact.first

        def narray?(array) = class_names(array).include?("NArray")

        # The bits of a view may start inside a byte, and those of a copy do not.
        def numo_bytes(array, type) = (type == Bit ? array.dup : array).to_binary
      end
    end
    private_constant :ForeignArrays
  end
end
