# frozen_string_literal: true

require_relative "helper"
require_relative "random_program"

# SEED chooses other programs, and PROGRAMS how many.
RSpec.describe "A random program" do
  def expect_same(program, actual, expected)
    index = actual.each_index.find { !ArraySpecs.like?(actual[_1], expected[_1], 0) }
    expect(index).to be_nil, -> { "v[#{index}] is #{actual[index].to_s[0, 400]}, not #{expected[index].to_s[0, 400]}, in\n#{program}" }
  end

  Integer(ENV.fetch("PROGRAMS", 8)).times do |number|
    seed = (RSpec.configuration.seed * 10_000) + number

    describe "from seed #{seed}" do
      let(:program) { RandomProgram.new(seed, 10) }
      let(:fused) { program.run_on(Arrays).results }

      it("gives the results of computing each step at once") { expect_same(program, fused, program.stepwise.results) }
      it("gives Numo's results", needs: :numo) { expect_same(program, fused, program.run_on(Numo).results) }
    end
  end
end
