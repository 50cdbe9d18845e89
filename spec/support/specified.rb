# frozen_string_literal: true

# Reads the tables in spec/recorded that were written from the OpenCL specification.
module Specified
  # For each line, the words of its [heading] and then its own.
  def self.rows(name)
    lines = File.readlines(File.expand_path("../recorded/specified_#{name}.txt", __dir__)).grep(/\A[\[\w]/)
    lines.slice_before(/\A\[/).flat_map { |heading, *rows| rows.map { heading.scan(/\w+/) + _1.split } }
  end
end
