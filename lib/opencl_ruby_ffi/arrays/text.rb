# frozen_string_literal: true

module OpenCL
  module Arrays
    class NArray
      class << self
        # @return [Integer, nil] the most characters in a line of {#inspect}, or nil for no limit
        def inspect_cols = Formatter.columns

        # @return [Integer, nil] the most rows in {#inspect}, or nil for no limit
        def inspect_rows = Formatter.rows

        # Sets {inspect_cols}.
        def inspect_cols=(count)
          Formatter.columns = Formatter.limit(count)
        end

        # Sets {inspect_rows}.
        def inspect_rows=(count)
          Formatter.rows = Formatter.limit(count)
        end
      end

      # The type, the shape and the first rows and columns.
      # @return [String]
      def inspect
        title = "#{self.class}#{"(view)" if Native.view?(self)}#shape=[#{shape.join(",")}]"
        return "#{title}#{Native.view?(self) ? "[]" : "(empty)"}" if empty?
        return "#{title}(empty)" unless Native.allocated?(self)

        "#{title}\n#{ndim.zero? ? Formatter.element(extract) : Formatter.table(self)}"
      end

      # The elements as Strings, nested as in {#to_a}.
      # @param template [String, nil] for `String#%`
      # @return [Array]
      def format_to_a(template = nil)
        raise TypeError, "expected a String or nil, got #{template.class}" unless template in String | nil

        convert = lambda do |item|
          next item.map(&convert) if item.is_a?(Array)

          template ? template % item : Formatter.element(item)
        end
        convert.call(to_a)
      end
      alias format format_to_a
    end
  end
end
