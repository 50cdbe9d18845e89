# frozen_string_literal: true

module OpenCL
  module Arrays
    # Arrays as text.
    module Formatter
      # The width of the shortest element with its separator, and of the mark for those left out.
      NARROWEST = 3

      @columns = 80
      @rows = 20

      class << self
        attr_accessor :columns, :rows

        def limit(count)
          Elements.integer(count) if count
        end

        # As C's printf writes it.
        def element(number)
          case number
          when ::Float then format("%g", number).downcase
          when Complex then format("%<real>g%<imag>+gi", real: number.real, imag: number.imag).downcase
          else number.to_s
          end
        end

        # The first rows and columns, in nested brackets. Only those are read from the device.
        def table(array)
          *outer, length = array.shape
          count = outer.inject(1, :*)
          shown = rows&.positive? ? [rows, count].min : count
          lines = corner(array, shown).first(shown).each_with_index.map do |values, index|
            line(cells(values, length, array.ndim), index, outer)
          end
          (shown < count ? lines << " ..." : lines).join(", \n")
        end

        private

        def corner(array, count)
          *outer, length = array.shape
          length = [length, (columns / NARROWEST) + 1].min if columns&.positive?
          ranges = outer.reverse.map { |extent| (0...[extent, count].min).tap { count = count.fdiv(extent).ceil } }
          array[*ranges.reverse, 0...length].to_a.flatten.each_slice(length)
        end

        def cells(values, length, ndim)
          texts = values.map { element(_1) }
          room = columns&.positive? ? columns - NARROWEST - (2 * ndim) : ::Float::INFINITY
          fitting = texts.take_while do |text|
            room -= text.size + 2
            room >= 0
          end
          (fitting.size < length ? fitting << "..." : fitting).join(", ")
        end

        # A bracket opens for each axis on which this row is the first, and closes for each on which it is the last.
        def line(cells, index, outer)
          spans = (0..outer.size).map { outer.last(_1).inject(1, :*) }
          opening, closing = [index, index + 1].map { |row| spans.count { (row % _1).zero? } }
          "#{("[" * opening).rjust(spans.size)}#{cells}#{"]" * closing}"
        end
      end
    end
    private_constant :Formatter
  end
end
