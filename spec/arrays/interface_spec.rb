# frozen_string_literal: true

require_relative "helper"
require_relative "numo/interface"

RSpec.describe "Numo's interface" do
  recorded = JSON.parse(File.read(File.join(__dir__, "numo/interface.json")))
  debugging = %w[debug= debug_info profile profile=]

  recorded.each do |name, subjects|
    subjects.each do |subject, words|
      it "has the #{subject} of #{name}" do
        expected = words.split - debugging
        expect(expected - NumoInterface.describe(Arrays.const_get(name)).fetch(subject)).to be_empty
      end
    end
  end

  it "has every function in NMath" do
    expect(recorded.dig("DFloat", "functions").split - NMath.methods.map(&:to_s)).to be_empty
  end
end
