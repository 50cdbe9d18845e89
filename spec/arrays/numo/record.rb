# frozen_string_literal: true

# Writes what Numo gives to the JSON files of this folder, for the specs to compare with where Numo is not installed.
require "json"
require "numo/narray"
require_relative "../random_program"
require_relative "calls"
require_relative "interface"

# One entry on each line.
def write(name, entries)
  lines = entries.map { |key, value| "#{key.to_s.to_json}: #{value.to_json}" }
  File.write(File.join(__dir__, name), "{\n#{lines.join(",\n")}\n}\n")
end

programs = RandomProgram::RECORDED_SEEDS.to_h do |seed|
  program = RandomProgram.new(seed)
  [seed, { program: program.digest, **program.run_on(Numo).transform_values(&:summary) }]
end
write("programs.json", programs)

# What NArray has is listed only once.
inherited = NumoInterface.describe(Numo::NArray)
interface = NumoInterface::TYPES.to_h do |name|
  subjects = NumoInterface.describe(Numo.const_get(name))
  [name, subjects.to_h { |subject, words| [subject, (name == "NArray" ? words : words - inherited.fetch(subject, [])).join(" ")] }]
end
write("interface.json", interface)

# A digest for each type, or a dash where Numo does not have the method or refuses the call.
calls = NumoCalls::CALLS.to_h do |call|
  digests = NumoInterface::TYPES.drop(1).map do |type|
    NumoCalls.digest(NumoCalls.result(Numo, type, call))
  rescue StandardError
    "-"
  end
  [call, digests.join(" ")]
end
write("calls.json", calls)
