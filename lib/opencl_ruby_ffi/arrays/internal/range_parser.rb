# frozen_string_literal: true

module OpenCL
  module Arrays
    # Reads a Range, with or without a step, as positions on an axis.
    module RangeParser
      # An Enumerator shows what it enumerates in no other way.
      RANGE_EACH = /\A#<Enumerator: (-?\d+)?\.\.(\.)?(-?\d+)?:each>\z/

      class << self
        def range?(index) = index.is_a?(Range) || index.is_a?(Enumerator)

        # The first position, the count and the step.
        def steps(range, length)
          first, last, step = resolve(*parts(range), length)
          unless first >= 0 && last >= 0 && first < length && last < length
            raise RangeError, "#{range.inspect} is out of range for size #{length}"
          end

          count = [((last - first) / step) + 1, 0].max
          [first, count, count > 1 ? step : 1]
        end

        def from_start(number, length)
          number = Elements.integer(number)
          number.negative? ? number + length : number
        end

        private

        def parts(range)
          case range
          when Range then [range.begin, range.end, range.exclude_end?, 1]
          when Enumerator::ArithmeticSequence then [range.begin, range.end, range.exclude_end?, whole_step(range)]
          else
            found = RANGE_EACH.match(range.inspect) or raise TypeError, "#{range.inspect[0, 40]} is not a Range"
            [found[1]&.to_i, found[3]&.to_i, found[2], 1]
          end
        end

        def whole_step(range) = Elements.integer(range.step).nonzero? || raise(ArgumentError, "the step can't be 0")

        # Both ends, included and counted from the start.
        def resolve(first, last, exclusive, step, length)
          start, finish = step.positive? ? [0, length - 1] : [length - 1, 0]
          start = from_start(first, length) if first
          finish = from_start(last, length) - (exclusive ? step <=> 0 : 0) if last
          [start, finish, step]
        end
      end
    end
    private_constant :RangeParser
  end
end
