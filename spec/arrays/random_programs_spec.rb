# frozen_string_literal: true

require_relative "helper"
require_relative "random_program"

# SEED is the seed of the first program, and PROGRAMS says how many there are.
RSpec.describe "A random program" do
  recorded = JSON.parse(File.read(File.join(__dir__, "numo/programs.json")))
  first = RSpec.configuration.seed

  # The host computes each step at the call, and shares no code with the generated kernels.
  def results_on_host(seed)
    output = run_script(<<~RUBY, host_limit: 2**40)
      require #{File.join(__dir__, "random_program").dump}
      print [Marshal.dump(RandomProgram.new(#{seed}).run_on(OpenCL::Arrays))].pack("m")
    RUBY
    Marshal.load(output.unpack1("m")) # rubocop:disable Security/MarshalLoad
  end

  def results_of(program)
    program.run_on(Arrays)
  rescue StandardError => e
    raise e, "#{e.message}, in\n#{program}"
  end

  # The block says how one result differs from what it should be.
  def expect_no_difference(program, results, reference)
    differences = results.filter_map { |name, result| yield(name, result)&.then { "#{name} #{_1}" } }
    expect(differences).to be_empty, -> { "Against #{reference}:\n#{differences.join("\n")}\nin\n#{program}" }
  end

  (first...first + Integer(ENV.fetch("PROGRAMS", 12))).each do |seed|
    it "from seed #{seed} gives the results of the host and of Numo" do
      program = RandomProgram.new(seed)
      results = results_of(program)
      expected = ArraySpecs::NUMO ? program.run_on(Numo) : results_on_host(seed)
      expect_no_difference(program, results, ArraySpecs::NUMO ? "Numo" : "the host") { _2.difference_from(expected.fetch(_1)) }
      next unless RandomProgram::RECORDED_SEEDS.cover?(seed)

      record = recorded.fetch(seed.to_s)
      expect(program.digest).to eq(record.fetch("program")), "the programs have changed: run `rake numo:record`"
      expect_no_difference(program, results, "Numo's record") { _2.difference_from_summary(record.fetch(_1)) }
    end
  end
end
