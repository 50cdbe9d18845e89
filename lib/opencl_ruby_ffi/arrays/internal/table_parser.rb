# frozen_string_literal: true

module OpenCL
  module Arrays
    # Reads the cells of a TextTable as the elements of an array.
    class TableParser
      def initialize(table)
        @table = table
        @cells = table.cells.flatten(1)
      end

      def to_array(type)
        return type.cast([]) if @cells.empty?

        values = values_for(type)
        shape = @table.shape
        type = type_of(values) if type.equal?(NArray)
        misfit = first_misfit(type, values)
        refuse_misfit(type, misfit, shape.last) if misfit
        type.cast(values).reshape!(*shape)
      end

      private

      # Ruby's own conversions read nearly every cell, and far faster than NumberParser.
      def values_for(type)
        return @cells.map { Float(_1, exception: false) || value_of(_1) } if type < Floats

        @cells.map do |cell|
          quick = cell.include?(".") ? Float(cell, exception: false) : Integer(cell, 10, exception: false)
          quick || value_of(cell)
        end
      end

      def value_of(cell)
        NumberParser.parse(cell) do
          row = @table.cells.index { |cells| cells.include?(cell) }
          @table.refuse(row, "#{quote(cell)} is not a number#{advice(cell)}")
        end
      end

      def advice(cell)
        return unless cell.match?(/\d"?,/)

        @table.spaced? ? ': give split1d: "," if commas separate the cells' : ": write a decimal point, and no commas"
      end

      def type_of(values)
        numbers = values.grep(Numeric)
        return Bit if numbers.empty? && !values.all?(nil)

        NArray.array_type(values.any?(nil) ? numbers << ::Float::NAN : numbers)
      end

      # A cast would wrap or truncate what the type cannot hold.
      def first_misfit(type, values)
        return values.index { !(_1 in 0 | 1 | true | false | nil) } if type <= Bit
        return first_non_integer(values, type::MIN..type::MAX) if type < Integers
        return if values.all?(::Float)

        type < Floats ? values.index { _1 in true | false | Complex } : values.index { _1 in true | false }
      end

      def first_non_integer(values, held)
        return if values.all?(Integer) && values.minmax.all?(held)

        values.index { !((_1 in Integer | ::Float) && held.cover?(_1) && _1 == _1.to_i) }
      end

      def refuse_misfit(type, index, width)
        row, column = index.divmod(width)
        what = NumberParser.bare(@cells[index]).empty? ? "the empty cell in column #{column + 1}" : quote(@cells[index])
        @table.refuse(row, "#{type} cannot hold #{what}")
      end

      def quote(cell) = NumberParser.bare(cell)[0, 40].inspect
    end
    private_constant :TableParser
  end
end
