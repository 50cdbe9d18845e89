# frozen_string_literal: true

require_relative "../types"

module OpenCL
  module Arrays
    # Copies from and to the host's arrays, those of the gems numo-narray and narray. Neither need be loaded.
    module ForeignArrays
      # By narray's typecode.
      NARRAY_TYPES = [nil, UInt8, Int16, Int32, SFloat, DFloat].freeze
      NUMO_TYPES = Types::DIRECTIVES.keys.to_h { [_1.name.sub(Arrays.name, "Numo"), _1] }.freeze

      class << self
        def array?(object) = below?(object, "Numo::NArray") || below?(object, "NArray")

        def type(array)
          found = below?(array, "NArray") ? NARRAY_TYPES[array.typecode] : NUMO_TYPES[array.class.name]
          found || (Int32 if array.empty?) or raise TypeError, Types.left_out("this #{array.class}")
        end

        def upload(array)
          type = type(array)
          # narray lists its axes from the last to the first, and gives an empty array none.
          shape = below?(array, "NArray") ? array.shape.reverse : array.shape
          return type.zeros(shape.empty? ? 0 : shape) if array.empty?

          Native.upload(type, shape, memory(array, type))
        end

        def to_numo(array)
          numo = ::Numo if defined?(::Numo::NArray) && ::Numo != Arrays
          raise LoadError, 'to_numo needs Numo: require "numo/narray" first' unless numo

          type = numo.const_get(array.class.name[/\w+\z/])
          result = (array.is_a?(Bit) ? numo::UInt8 : type).new(array.shape).allocate
          type.cast(array.empty? ? result : Native.download(array, result))
        end

        private

        # By name, since a program may have made `Numo` or `NArray` stand for this library.
        def below?(object, name) = object.class.ancestors.any? { _1.name == name }

        def memory(array, type)
          return ::Numo::UInt8.cast(array) if type == Bit

          below?(array, "NArray") || array.ndim.zero? || array.contiguous? ? array : array.dup
        end
      end
    end
    private_constant :ForeignArrays
  end
end
