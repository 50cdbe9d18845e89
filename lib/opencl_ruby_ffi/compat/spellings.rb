# frozen_string_literal: true

require_relative "../internal/mistakes"

module OpenCL
  # The options of reading and of writing a rectangle or an image, which are the same but for their names.
  module Spellings
    layout = %w[origin row_pitch slice_pitch]

    # Direction => for a rectangle and for an image, each of the extension's keys => its spellings.
    TRANSFERS = { read: [%w[src dst], ""], write: [%w[dst src], "input_"] }.to_h do |direction, (ends, input)|
      common = { blocking: [:blocking, :"blocking_#{direction}"], event_wait_list: [:event_wait_list] }
      rect = %w[buffer host].zip(ends).product(layout).to_h do |(side, role), part|
        [:"#{side}_#{part}", [:"#{role}_#{part}", :"#{side}_#{part}"]]
      end
      image = { origin: [:origin], region: [:region],
                row_pitch: [:"#{input}row_pitch"], slice_pitch: [:"#{input}slice_pitch"] }
      [direction, [rect.merge(common), image.merge(common)]]
    end.freeze

    # The first spelling that has a true value counts.
    def self.resolve(options, table)
      options = Mistakes.options(options, table.values.flatten)
      table.transform_values { |names| options.values_at(*names).find(&:itself) }.compact
    end
  end
  private_constant :Spellings
end
