# frozen_string_literal: true

module OpenCL
  module Arrays
    class NArray
      # Reads a matrix, or several, from text. Only numbers are taken: nothing is evaluated.
      #
      # A number may have leading zeros, quotes around it, or Fortran's exponent `D`. An empty cell, `nil`, `NA` and
      # `null` are NaN. A line that starts with `# ` is a comment. A last column that is wholly empty is dropped.
      # @example
      #   OpenCL::Arrays::DFloat.parse("1 2; 3 4.5")
      #   OpenCL::Arrays::SFloat.parse(File.read("table.csv"), split1d: ",")
      # @param split1d [Regexp, String, nil] what separates numbers: by default, white space
      # @param split2d [Regexp, String, nil] what separates rows: by default, a line end or a semicolon
      # @param split3d [Regexp, String, nil] what separates matrices: by default, a blank line
      # @return [NArray] of this type or, when called on NArray itself, of the type that holds the numbers
      # @raise [ArgumentError] with the line, if a cell is no number of this type, or rows or matrices differ in size
      def self.parse(text, split1d: nil, split2d: nil, split3d: nil)
        TableParser.new(TextTable.new(text, split1d, split2d, split3d)).to_array(self)
      end
    end
  end
end
