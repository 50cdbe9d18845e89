# frozen_string_literal: true

module OpenCL
  module StandIn
    # Copies between our arrays and those of the real Numo, which must have been loaded.
    module Conversion
      class << self
        def real?(value) = value.is_a?(Real::Numo::NArray)

        # An array that is only to be filled has no data yet, and gets zeros.
        def bytes(array) = array.empty? ? "" : array.allocate.to_binary

        def to_real(array, bytes = bytes(array)) = store(real_type(array.class).new(*array.shape), bytes)

        def from_real(real)
          type = types.fetch(real.class, Numo::RObject)
          real.empty? ? type.zeros(real.shape) : type.from_binary(real.to_binary, real.shape)
        end

        # Numo would keep a frozen String in place of the memory that C code may be pointing to.
        def store(real, bytes)
          real.store_binary(+bytes) unless bytes.empty?
          real
        end

        # A copy of the value in which the block has replaced each instance of `type`, also in Arrays and Hashes.
        def replace(value, type, &block)
          case value
          when type then yield value
          when Array then value.map { replace(_1, type, &block) }
          when Hash then value.transform_values { replace(_1, type, &block) }
          else value
          end
        end

        private

        def real_type(type) = real_types[type] || real_type(type.superclass)
        def real_types = @real_types ||= types.invert
        def types = @types ||= TYPE_NAMES.to_h { [Real::Numo.const_get(_1), Arrays.const_get(_1)] }
      end
    end
  end
end
