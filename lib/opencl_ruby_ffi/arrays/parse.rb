# frozen_string_literal: true

module OpenCL
  module Arrays
    # Numbers from text.
    module Parser
      WORDS = { "true" => true, "false" => false, "nan" => ::Float::NAN, "inf" => ::Float::INFINITY,
                "infinity" => ::Float::INFINITY, "-inf" => -::Float::INFINITY,
                "-infinity" => -::Float::INFINITY }.freeze

      class << self
        def number(word)
          WORDS.fetch(word.downcase) do
            Integer(word, exception: false) || Float(word, exception: false) ||
              raise(ArgumentError, "#{word.inspect} is not a number")
          end
        end

        def pieces(text, separator) = text.split(separator).map(&:strip).reject(&:empty?)
      end
    end
    private_constant :Parser

    class NArray
      class << self
        # Reads a matrix, or several, from text. Only numbers are taken: nothing is evaluated.
        # @example
        #   OpenCL::Arrays::DFloat.parse("1 2; 3 4.5")
        # @param split1d [Regexp, String] what separates numbers: by default, white space
        # @param split2d [Regexp, String] what separates rows: a semicolon or a line end
        # @param split3d [Regexp, String] what separates matrices: a blank line
        # @return [NArray]
        def parse(text, split1d: /\s+/, split2d: /[;\n]/, split3d: /\n\s*\n/)
          text = String.new(text, encoding: "UTF-8").delete_prefix("\uFEFF")
          matrices = Parser.pieces(text, split3d).map do |matrix|
            Parser.pieces(matrix, split2d).map { |row| Parser.pieces(row, split1d).map { Parser.number(_1) } }
          end
          cast(matrices.one? ? matrices.first : matrices)
        end
      end
    end
  end
end
