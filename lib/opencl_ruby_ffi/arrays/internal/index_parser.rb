# frozen_string_literal: true

module OpenCL
  module Arrays
    # Turns the arguments of `[]` into a view.
    module IndexParser
      WHOLE = [true, nil, :*, :all].freeze
      # These keep an axis whole too, and make it the default for a reduction of the view.
      MARKS = %i[sum + reduce].freeze
      NEW = %i[new -].freeze
      REST = [false, :rest, :~].freeze
      WORDS = [*WHOLE, *MARKS, *NEW, :reverse].freeze

      class << self
        # @param keep [Boolean] whether a number leaves its axis in, at length one
        def view(array, indexes, keep: false)
          raise NArray::ShapeError, "cannot index an empty array" if array.empty?
          return flat(array, indexes.first, keep) if lone?(indexes)

          grid(array, spelled_out(indexes, array.ndim), keep)
        end

        # A view of the one element that these numbers name.
        def element(array, numbers)
          raise NArray::ShapeError, "cannot index an empty array" if array.empty?

          array = Native.reshape(array, [array.size]) if numbers.size == 1 && array.ndim != 1
          check_count(numbers.size, array.ndim)
          Native.slice(array, array.shape.zip(numbers).map { |length, number| position(number, length, IndexError) })
        end

        def marked_axes(array) = array.instance_variable_get(:@marked_axes)

        def lone?(indexes) = indexes.size == 1 && !NEW.include?(indexes.first) && !rest?(indexes.first)

        # An Array of Integers, or an integer or Bit array of one dimension.
        def list(array, index)
          return index.all?(Integer) ? index : index.map { Elements.integer(_1) } if index.is_a?(Array)
          raise IndexError, "#{index.inspect[0, 40]} is not an index" unless array?(index)

          index = Operands.like(array, index, NArray)
          raise IndexError, "an index for one axis must have 1 dimension, not #{index.ndim}" if index.ndim != 1

          index.is_a?(Floats) ? Int64.cast(index) : index
        end

        private

        def array?(index) = index.is_a?(NArray) || ForeignArrays.array?(index)

        def rest?(index) = REST.include?(index)

        # A lone index counts through all elements. One with several dimensions gives its shape to the result.
        def flat(array, index, keep)
          whole = array.ndim == 1 ? array : Native.reshape(array, [array.size])
          case index
          when Range, Symbol, Numeric, true then return grid(whole, [index], keep)
          when Array then return grid(whole, [index], keep) if index.none?(Array)
          else return grid(whole, [index], keep) unless array?(index)
          end
          shaped(array, whole, Operands.like(array, index, NArray))
        end

        def shaped(array, whole, index)
          return index.mask(array) if index.is_a?(Bit)
          return Native.take(whole, 0, list(array, index)) if index.ndim < 2

          Native.reshape(Native.take(whole, 0, list(array, index.flatten)), index.shape)
        end

        def spelled_out(indexes, ndim)
          others = indexes - REST
          rests = indexes.size - others.size
          raise IndexError, "only one index may stand for the rest of the axes" if rests > 1

          given = (others - NEW).size
          check_count(given, ndim) if rests.zero? || given > ndim
          rests.zero? ? indexes : others.insert(indexes.index { rest?(_1) }, *[true] * (ndim - given))
        end

        def check_count(given, ndim)
          raise IndexError, "#{given} indexes for #{ndim} dimensions: give one for each, or one in all" if given != ndim
        end

        def grid(array, indexes, keep)
          lengths = array.shape
          view = Native.slice(array, indexes.map { NEW.include?(_1) ? nil : part(_1, lengths.shift, keep) })
          staying = keep ? indexes : indexes.grep_v(Numeric)
          staying.each_with_index { |index, axis| view = take(view, axis, list(array, index)) if listed?(index) }
          staying.intersect?(MARKS) ? mark(view, staying) : view
        end

        # A list is applied afterwards, so its axis stays whole here.
        def part(index, length, keep)
          return RangeParser.steps(index, length) if RangeParser.range?(index)
          return position(index, length, RangeError).then { keep ? [_1, 1, 1] : _1 } if index.is_a?(Numeric)

          :reverse.equal?(index) ? [length - 1, length, -1] : [0, length, 1]
        end

        def listed?(index) = !(RangeParser.range?(index) || index.is_a?(Numeric) || WORDS.include?(index))

        def take(array, axis, list)
          length = array.shape[axis]
          raise IndexError, "#{list.size} bits for an axis of #{length}" if list.is_a?(Bit) && list.size != length

          Native.take(array, axis, list)
        end

        def mark(view, indexes)
          view.instance_variable_set(:@marked_axes, indexes.each_index.select { MARKS.include?(indexes[_1]) })
          view
        end

        def position(number, length, error)
          place = RangeParser.from_start(number, length)
          place >= 0 && place < length ? place : raise(error, "index #{number} is out of range for size #{length}")
        end
      end
    end
    private_constant :IndexParser
  end
end
