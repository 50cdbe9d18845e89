# frozen_string_literal: true

module OpenCL
  module Arrays
    # Text that has been cut into matrices, rows and cells. A separator that is nil has its default.
    class TextTable
      # Stands for a separator while the text is cut. String#split would also give what a Regexp's groups captured.
      CUT = "\0"
      COMMENT = /^[ \t]*#+(?:[ \t].*)?$/

      # @return [Array<Array<String>>] the cells of each row, through all matrices
      attr_reader :cells

      def initialize(text, cell_separator, row_separator, matrix_separator)
        [cell_separator, row_separator, matrix_separator].each { check_separator(_1) }
        @text = normalize(text)
        @separator = cell_separator
        @spaced = @separator.nil? || separates?(" ")
        @matrices = matrices(matrix_separator || blank_line, row_separator || row_end)
        @rows = @matrices.flatten(1)
        @cells = @rows.map { cells_of(_1) }
        trim_columns unless spaced?
        check_semicolons unless row_separator
      end

      # @raise [ArgumentError] if the rows or the matrices differ in size
      def shape
        height = common_size(@matrices) do |odd, size, first|
          refuse(odd * first, "a new matrix starts, as after a blank line, with #{size} rows and not #{first}")
        end
        width = common_size(@cells) do |odd, size, first|
          refuse(odd, "the row has #{size} cells, and the first has #{first}")
        end
        @matrices.one? ? [height, width] : [@matrices.size, height, width]
      end

      # Whether white space separates the cells. More of it then only lines them up.
      def spaced? = @spaced

      def refuse(row, cause) = raise(ArgumentError, "line #{line_of(row)}: #{cause}")

      private

      # With one kind of line end, and with each comment shortened to its mark, so that the lines keep their numbers.
      def normalize(text)
        text = String.try_convert(text) or raise TypeError, "expected a String to parse"
        text = text.encoding.ascii_compatible? ? String.new(text, encoding: "UTF-8") : text.encode("UTF-8")
        raise ArgumentError, "the text has NUL bytes: if it is UTF-16, read it with that encoding" if text.include?(CUT)

        text.scrub.delete_prefix("\uFEFF").gsub(/\r+\n?/, "\n").gsub(COMMENT, "#")
      end

      def check_separator(separator)
        return if separator in String | Regexp | nil

        raise TypeError, "a separator is a String or a Regexp, not a #{separator.class}"
      end

      def separates?(mark) = @separator.is_a?(Regexp) ? @separator.match?(mark) : @separator == mark

      def blank_line = spaced? || !separates?("\t") ? /\n[ \t]*\n/ : /\n *\n/

      def row_end = separates?(";") || !@text.include?(";") ? "\n" : /[;\n]/

      def split(text, separator)
        return text.gsub(separator, CUT).split(CUT, -1) if separator.is_a?(Regexp)

        text.split(separator.start_with?("\r") ? separator.gsub(/\r\n?/, "\n") : separator, -1)
      end

      # Spreadsheets write rows of empty cells below a table.
      def matrices(separator, row_separator)
        split(@text, separator).filter_map do |matrix|
          rows = split(matrix, row_separator).grep_v(spaced? ? /\A\s*#?\z/ : /\A[ \n]*#?\z/)
          rows.pop while rows.any? && cells_of(rows.last).all? { empty?(_1) }
          rows if rows.any?
        end
      end

      def cells_of(row)
        return row.split unless @separator

        spaced? ? split(row, @separator).grep(/\S/) : split(row, @separator)
      end

      def empty?(cell) = NumberParser.bare(cell).empty?

      # Drops the empty cells that follow the last column, as after a separator at the end of each line.
      def trim_columns
        widest = width = @cells.map(&:size).max || 0
        width -= 1 while width > 1 && @cells.all? { _1.size < width || empty?(_1[width - 1]) }
        @cells.map! { _1.first(width) } if width < widest
      end

      # In MATLAB's notation such lines are one column, and in a spreadsheet's they are rows.
      def check_semicolons
        return unless @text.match?(/;[ \t]*\S/) && @cells.all?(&:one?) && @text.lines.grep(/;[ \t]*\S/).size > 1

        raise ArgumentError, "several lines have semicolons between single numbers: " \
                             'give split1d: ";" if each line is a row, or split2d: /[;\n]/ if each number is'
      end

      def common_size(lists)
        first = lists.first.size
        odd = lists.index { _1.size != first }
        odd ? yield(odd, lists[odd].size, first) : first
      end

      # The rows are parts of the text, in order.
      def line_of(row)
        bytes = @text.b
        finish = @rows.first(row + 1).inject(0) { |start, text| bytes.index(text.b, start) + text.bytesize }
        bytes[0, finish].sub(/\n+\z/, "").count("\n") + 1
      end
    end
    private_constant :TextTable
  end
end
