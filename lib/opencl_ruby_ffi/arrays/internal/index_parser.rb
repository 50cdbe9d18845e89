# frozen_string_literal: true

module OpenCL
  module Arrays
    # Turns the rarer kinds of index into the common ones, which the extension reads itself.
    module IndexParser
      # An Enumerator shows what it enumerates in no other way.
      RANGE_EACH = /\A#<Enumerator: (-?\d+)?\.\.(\.)?(-?\d+)?:each>\z/

      class << self
        # An Integer or an array.
        def convert(array, index)
          return Elements.integer(index) if index.is_a?(Numeric)
          return Operands.like(array, index, NArray) if index.is_a?(Array) || ForeignArrays.array?(index)

          raise IndexError, "#{Elements.describe(index)} is not an index"
        end

        # The Range of `range.each`.
        def range(enumerator)
          found = RANGE_EACH.match(enumerator.inspect) or
            raise TypeError, "#{Elements.describe(enumerator)} is not a Range"
          Range.new(found[1]&.to_i, found[3]&.to_i, !found[2].nil?)
        end
      end
    end
    private_constant :IndexParser
  end
end
