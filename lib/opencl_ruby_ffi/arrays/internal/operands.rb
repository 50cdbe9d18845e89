# frozen_string_literal: true

module OpenCL
  module Arrays
    # Makes arrays and numbers of the rarer arguments. The extension reads the common ones itself, and calls these.
    module Operands
      class << self
        # An array or a number, to combine with `array`. A Ruby Array gets that array's type.
        def for(array, other)
          case other
          when NArray, ::Float, Integer then other
          when Array then like(array, other)
          when Numeric then other.real? ? Elements.real(other) : Elements.complex(other)
          else
            raise TypeError, "#{other.class} can't be coerced into #{array.class}" unless ForeignArrays.array?(other)

            like(array, other, NArray)
          end
        end

        # What `type.cast` gives for anything but an array.
        def cast(type, object)
          case object
          when Array then NestedList.new(object).then { _1.to_array(type.equal?(NArray) ? _1.type : type) }
          when Numeric then Native.pack(type.equal?(NArray) ? NArray.array_type(object) : type, [], [object])
          else type.cast(ForeignArrays.array?(object) ? ForeignArrays.copy(object) : listed(type, object))
          end
        end

        # An array for `array.store` to write.
        def source(array, source)
          type = Native.type_of(array)
          case source
          when Array then Queues.beside(array) { NestedList.new(source).to_array(type, Axes.pad(array.shape, 1)) }
          when Numeric then like(array, source, type)
          else
            return like(array, source, NArray) if ForeignArrays.array?(source)

            raise NArray::CastError, "cannot store #{source.class} in #{array.class}"
          end
        end

        # A number, or an array with no dimensions, for one element of `array`.
        def single(array, value)
          return Elements.number(Native.type_of(array), value) if value in Numeric | true | false | nil

          values = self.for(array, value)
          raise NArray::ShapeError, "cannot store #{values.size} elements in one" if values.size != 1

          Native.reshape(values, [])
        end

        # Casts anything, in the context of `array`.
        def like(array, other, type = Native.type_of(array))
          return type.cast(other) if other in NArray | Integer | ::Float

          Queues.beside(array) { type.cast(other) }
        end

        # Casts each, in the context of the first that is an array already.
        def together(type, values)
          first = values.find { _1.is_a?(NArray) }
          values.map { first ? like(first, _1, type) : type.cast(_1) }
        end

        # What a public method of several steps gives: the result, or an `inplace` receiver that now holds it.
        def result_for(array, result) = array.inplace? && array.shape == result.shape ? array.store(result) : result

        # 0, 1, 2 and so on, in the context of `array`.
        def positions(array, type, shape) = Queues.beside(array) { Native.positions(type, shape) }

        private

        def listed(type, object)
          unless object.respond_to?(:to_a)
            raise type.equal?(NArray) ? TypeError : NArray::CastError, "cannot cast #{object.class} to #{type}"
          end
          return [object] if object.is_a?(Range) || object.is_a?(Enumerator::ArithmeticSequence)

          Array.try_convert(object.to_a) or raise TypeError, "#{object.class}#to_a did not give an Array"
        end
      end
    end
    private_constant :Operands
  end
end
