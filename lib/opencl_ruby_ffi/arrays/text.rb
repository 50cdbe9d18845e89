# frozen_string_literal: true

module OpenCL
  module Arrays
    # Arrays as text.
    module Text
      # The width of the shortest element with its separator, and of the mark for those left out.
      NARROWEST = 3

      @columns = 80
      @rows = 20

      class << self
        attr_accessor :columns, :rows

        def limit(count)
          return unless count

          Integer.try_convert(count) or raise TypeError, "a limit must be an Integer or nil, not a #{count.class}"
        end

        # As C's printf writes it.
        def element(number) = number.is_a?(::Float) ? format("%g", number).downcase : number.to_s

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
    private_constant :Text

    class NArray
      class << self
        # @return [Integer, nil] the most characters in a line of {#inspect}, or nil for no limit
        def inspect_cols = Text.columns

        # @return [Integer, nil] the most rows in {#inspect}, or nil for no limit
        def inspect_rows = Text.rows

        # Sets {inspect_cols}.
        def inspect_cols=(count)
          Text.columns = Text.limit(count)
        end

        # Sets {inspect_rows}.
        def inspect_rows=(count)
          Text.rows = Text.limit(count)
        end
      end

      # The type, the shape and the first rows and columns.
      # @return [String]
      def inspect
        title = "#{self.class}#{"(view)" if Native.view?(self)}#shape=[#{shape.join(",")}]"
        return "#{title}#{Native.view?(self) ? "[]" : "(empty)"}" if empty?
        return "#{title}(empty)" unless Native.allocated?(self)

        "#{title}\n#{ndim.zero? ? Text.element(extract) : Text.table(self)}"
      end

      # The elements as Strings, nested as in {#to_a}.
      # @param template [String, nil] for `String#%`
      # @return [Array]
      def format_to_a(template = nil)
        convert = lambda do |item|
          next item.map(&convert) if item.is_a?(Array)

          template ? template % item : Text.element(item)
        end
        convert.call(to_a)
      end
      alias format format_to_a
    end
  end
end
