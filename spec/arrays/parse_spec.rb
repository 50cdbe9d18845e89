# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Parsing a table" do
  nan = Float::NAN
  inf = Float::INFINITY
  let(:any) { Arrays::NArray }

  describe "numbers" do
    gives(Int32, [[7, 8, 10, -12, 4]]) { any.parse("007 008 010 -012 +4") }
    gives(Int32, [[31, -5, 15, 1000]]) { any.parse("0x1F -0b101 0o17 1_000") }
    gives(Int64, [[(2**53) + 1]]) { any.parse("9007199254740993") }
    gives(DFloat, [[3, 0.5, -0.5, 300, 10.5]]) { any.parse("3. .5 -.5 3.e2 010.5") }
    gives(DFloat, [[1500, 0.015, -2, 0.75]]) { any.parse("1.5D+03 1.5E-2 \u22122 0x1.8p-1") }
    gives(DFloat, [[inf, -inf, inf, nan, nan]]) { any.parse("Inf -Infinity +inf NaN -nan") }
    gives(DFloat, [[1, nan, nan, nan, nan, nan]]) { any.parse("1 nil NA #N/A NULL None") }
    gives([[2i, 2 + 3i, -1.5i, 0.01 - 20i]]) { any.parse("2i 2+3i -1.5i (1e-2-2e+1j)").to_a }
    gives(Bit, [[1, 0, 0]]) { any.parse("true FALSE nil") }
    gives(UInt8, [[1, 200]]) { UInt8.parse("1.0 2e2") }
    gives(Int32, [[1, 2]]) { Int32.parse(%("1",\u00a02 ), split1d: ",") }

    %w[exit 1+1 3/4 1e 1..2 . - 1_ 0x 12% $3 --1 1.2.3].each do |word|
      it("refuses #{word}") {
        expect do
          DFloat.parse("1\n#{word}")
        end.to raise_error(ArgumentError, /\Aline 2: "#{Regexp.escape(word)}" is not/)
      }
    end
  end

  describe "what the type cannot hold" do
    raises(ArgumentError, /line 2: .*Int32 cannot hold "1.5"/) { Int32.parse("1\n1.5") }
    raises(ArgumentError, /cannot hold "256"/) { UInt8.parse("255 256") }
    raises(ArgumentError, /cannot hold "-1"/) { UInt64.parse("-1") }
    raises(ArgumentError, /cannot hold "nil"/) { Int32.parse("1 nil") }
    raises(ArgumentError, /the empty cell in column 2/) { Int32.parse("1,,3", split1d: ",") }
    raises(ArgumentError, /cannot hold "2"/) { Bit.parse("0 1 2") }
    raises(ArgumentError, /cannot hold "true"/) { any.parse("1.5 true") }
    raises(ArgumentError, /cannot hold "1\+2i"/) { DFloat.parse("1+2i") }
  end

  describe "rows" do
    {
      "semicolons" => ["1 2; 3 4;"], "semicolons and line ends" => ["\n  1  2;\n  3\t4;\n\n"], "CR" => ["1 2\r3 4\r"],
      "a BOM and CRLF" => ["\uFEFF1, 2\r\n3, 4\r\n", { split1d: "," }], "a doubled CR" => ["1 2\r\r\n3 4\r\r\n"],
      "a BOM in binary" => ["\uFEFF1 2\n3 4".b], "UTF-16" => ["\uFEFF1 2\n3 4".encode("UTF-16LE")],
      "comments" => ["# x; y\n1 2\n# \xB5m\n3 4"], "semicolons between cells" => ["1;2\n3;4\n", { split1d: ";" }],
      "a separator after each row" => ["1,2,\n3,4,\n", { split1d: "," }], "empty rows below" => ["1,2\n3,4\n,\n,\n", { split1d: "," }],
      "groups in a Regexp" => ["1,2|3;4", { split1d: /(,|;)/, split2d: /(\|)/ }], "aligned columns" => [" 1  2\n 3  4", { split1d: / / }],
      "CRLF as the separator" => ["1 2\r\n3 4", { split2d: "\r\n" }], "no separator" => ["12\n34", { split1d: "" }],
      "Numo's separators" => ["1 2;\n3 4\n", { split1d: /\s+/, split2d: /;?$|;/, split3d: /\s*\n(\s*\n)+/m }]
    }.each do |form, (text, options)|
      it("are read with #{form}") { expect(Int32.parse(text, **options.to_h)).to hold(Int32, [[1, 2], [3, 4]]) }
    end

    gives(Int32, [[1], [2], [3]]) { any.parse("1; 2; 3") }
    gives([0]) { SFloat.parse(" \n").shape }
    gives(SFloat, [[1, nan, 3], [nan, 5, nan]]) { SFloat.parse("1,,3\n,5,\n", split1d: ",") }
    gives(SFloat, [[nan, 2], [nan, nan], [3, nan]]) { SFloat.parse("\t2\n\t\n3\t\n", split1d: "\t") }
    raises(ArgumentError, /line 3: the row has 1 cells, and the first has 2/) { DFloat.parse("1 2\r\n1 2\r\n1\r\n") }
    raises(ArgumentError, /line 1: "x" is not a number/) { DFloat.parse("x,y\n1,2", split1d: ",") }
    raises(ArgumentError, /give split1d: ","/) { DFloat.parse("1,2\n3,4") }
    raises(ArgumentError, /give split1d: ";"/) { DFloat.parse("1;2\n3;4") }
    raises(ArgumentError, /give split1d: ";"/) { DFloat.parse("1;2\n3;4", split1d: ",") }
    raises(ArgumentError, /decimal point/) { DFloat.parse("1,5;2", split1d: ";") }
    raises(ArgumentError, /UTF-16/) { DFloat.parse("1 2".encode("UTF-16LE").b) }
    raises(TypeError) { DFloat.parse(nil) }
    raises(TypeError) { DFloat.parse("1", split1d: 1) }
  end

  describe "matrices" do
    gives(SFloat, [[[1, 2.5]], [[300, nan]]]) { SFloat.parse("1 2.5\r\n \r\n\r\n3e2 NaN\r\n") }
    gives(Int32, [[[1], [2]], [[3], [4]]]) { Int32.parse("1; 2 & 3; 4", split3d: "&") }
    raises(ArgumentError, /line 4: a new matrix starts, .* with 1 rows and not 2/) { Int32.parse("1\n2\n\n3") }
  end
end
