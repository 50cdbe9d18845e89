# frozen_string_literal: true

module OpenCL
  module Arrays
    # Prepares the arguments of a computation for the extension.
    module Operands
      class << self
        # An array, an Integer or a Float, to combine with `array`. A Ruby Array gets that array's type.
        def for(array, other)
          case other
          when NArray, ::Float, Integer then other
          when Array then like(array, other)
          when Numeric then Elements.number(DFloat, other)
          else
            raise TypeError, "#{other.class} can't be coerced into #{array.class}" unless ForeignArrays.array?(other)

            like(array, other, NArray)
          end
        end

        # Casts anything, in the context of `array`.
        def like(array, other, type = array.class)
          other.is_a?(NArray) ? type.cast(other) : Queues.beside(array) { type.cast(other) }
        end

        # Casts each, in the context of the first that is an array already.
        def together(type, values)
          first = values.find { _1.is_a?(NArray) }
          values.map { first ? like(first, _1, type) : type.cast(_1) }
        end

        # The same values, such that no operation writes its result to them.
        def read_only(value) = value.is_a?(NArray) && value.inplace? ? value.view : value

        # What a method of several steps gives: the result, or an `inplace` receiver that now holds it.
        def result_for(array, result) = array.inplace? && array.shape == result.shape ? array.store(result) : result

        # 0, 1, 2 and so on, in the context of `array`.
        def positions(array, type, shape) = Queues.beside(array) { Native.positions(type, shape) }

        def unless_nan(tested, value, instead) = Native.apply(:select, tested.isnan, instead, value)
      end
    end
    private_constant :Operands
  end
end
