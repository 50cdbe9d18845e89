# frozen_string_literal: true

require_relative "signature_queries"

# Describes a row of the query tables, for YARD.
module YardQuery
  class << self
    def text(row)
      need = row.need.is_a?(Regexp) ? "`#{row.need.source.gsub("|", "` or `")}`" : "OpenCL #{row.need}"
      type = QueryTypes.result(row).gsub(/\[(Device, .*)\](?=\])/, 'Array(\1)').tr("[]", "<>").gsub(" |", ",")
      "Asks the driver for `CL_#{constant_name(row)}`.#{" Needs #{need}." if row.need}\n" \
        "@return [#{type.sub("?", ", nil")}]"
    end

    private

    # Vendors have given some numbers several names, so the one most like the method's is taken.
    def constant_name(row)
      @names ||= Surface.constants(OpenCL).group_by(&:last).transform_values { _1.map(&:first) }
      @names.fetch(row.param).min_by { [_1.end_with?(row.name.name.upcase) ? 0 : 1, _1.size] }
    end
  end
end
