# frozen_string_literal: true

module OpenCL
  module Arrays
    # A Ruby Array of numbers, ranges, arrays and further Arrays, on its way to becoming one array. The extension reads
    # those that hold only numbers in rows of equal length, or only arrays of one shape, without this.
    class NestedList
      def initialize(list)
        @list = list
        @leaves = list.flatten
        others = @leaves.grep_v(Numeric)
        return initialize(expand(list)) if others.any? { sequence?(_1) || lone?(_1) || ForeignArrays.array?(_1) }

        @arrays = others.grep(NArray)
      end

      # The longest list at each depth gives the length of that axis.
      def shape
        return [0] if @leaves.empty?

        lengths = []
        items = [@list]
        (0..).each do |depth|
          rows = items.grep(Array)
          items.grep(NArray) { widen(lengths, depth, _1.shape) } unless @arrays.empty?
          return lengths if rows.empty?

          widen(lengths, depth, [rows.map(&:size).max])
          items = rows.flatten(1)
        end
      end

      # The type that holds every element.
      def type
        return Int32 if @leaves.empty?

        [*@arrays.map { Native.type_of(_1) }, *type_of_numbers].inject(:upcast) or
          raise NArray::CastError, "an Array of nils has no element type"
      end

      # What is missing from the shape is zero, and what lies outside it is dropped.
      def to_array(type, wanted = nil)
        own = shape
        wanted ||= own
        return assemble(type.zeros(wanted)) unless @arrays.empty? || wanted.size < 2
        raise NArray::ShapeError, "the arrays in the list do not fit shape #{wanted}" unless @arrays.empty?

        regular = wanted == own && @leaves.size == own.inject(:*)
        Native.pack(type, wanted, regular ? @leaves : fit(@list, wanted))
      end

      private

      def sequence?(item) = item.is_a?(Range) || item.is_a?(Enumerator::ArithmeticSequence)

      def lone?(item) = item.is_a?(NArray) && item.ndim.zero?

      def expand(list)
        list.flat_map do |item|
          next [expand(item)] if item.is_a?(Array)
          next numbers_of(item) if sequence?(item)
          next [ForeignArrays.copy(item)] if ForeignArrays.array?(item)

          [lone?(item) ? item.extract : item]
        end
      end

      def numbers_of(sequence)
        ends = [sequence.begin, sequence.end].compact.map { Elements.real(_1) }
        raise ArgumentError, "#{sequence.inspect} has no end" unless ends.count(&:finite?) == 2

        (sequence.is_a?(Range) ? sequence.step(1) : sequence).to_a
      end

      def listed(item) = item.is_a?(Array) ? item : [item]

      def widen(lengths, depth, shape)
        shape.each.with_index(depth) { |length, axis| lengths[axis] = [lengths[axis] || 0, length].max }
      end

      def type_of_numbers
        numbers = @leaves.grep_v(NArray).compact
        odd = numbers.find { !(_1 in Integer | ::Float | Complex | true | false) }
        raise TypeError, Types.left_out(Elements.describe(odd)) if odd
        return DComplex if numbers.any?(Complex)
        return DFloat if numbers.any?(::Float)

        low, high = numbers.grep(Integer).minmax
        return Types.index_for([~low, high].max) if low

        Bit unless numbers.empty?
      end

      def fit(item, shape)
        length, *inner = shape
        return item.is_a?(Array) ? raise(NArray::ShapeError, "the Array is nested too deeply") : [item] unless length

        cells = listed(item).first(length).flat_map { fit(_1, inner) }
        cells.fill(0, cells.size...shape.inject(:*))
      end

      # Arrays in the list stay where they are.
      def assemble(whole)
        @list.first(whole.empty? ? 0 : whole.shape.first).each_with_index do |item, index|
          row = whole[index, false]
          item.is_a?(NArray) ? store_corner(row, item) : row.store(listed(item))
        end
        whole
      end

      def store_corner(row, array)
        raise NArray::ShapeError, "shape #{array.shape} is not like #{row.shape}" if array.ndim != row.ndim
        return if array.empty?

        corner = array.shape.zip(row.shape).map { 0..._1.min }
        row[*corner] = array[*corner]
      end
    end
    private_constant :NestedList
  end
end
