# frozen_string_literal: true

require_relative "helper"
require_relative "numo/calls"
require_relative "numo/interface"

# On the device, each of these thousands of calls would compile a kernel.
RSpec.describe "Numo's result", needs: :host do
  recorded = JSON.parse(File.read(File.join(__dir__, "numo/calls.json")))

  NumoCalls::CALLS.each do |call|
    it "is that of `#{call}`, for every type" do
      expected = NumoInterface::TYPES.drop(1).zip(recorded.fetch(call).split).reject { |_, digest| digest == "-" }
      results = expected.to_h { |type, _| [type, NumoCalls.result(Arrays, type, call)] }
      wrong = expected.reject { |type, digest| NumoCalls.digest(results[type]) == digest }.map(&:first)
      expect(results.slice(*wrong)).to be_empty
    end
  end
end
