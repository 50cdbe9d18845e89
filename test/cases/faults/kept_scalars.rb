# frozen_string_literal: true

# Scalars share their storage with neighbours that are collected, and must outlast them.
require_relative "../../support/case"

kept = Array.new(3000) { OpenCL::Long1.new(_1) }.each_slice(30).map(&:first)
pointer = apart { OpenCL::Double1.new(0.5).to_ptr }
GC.stress = true
kept += Array.new(25) { OpenCL::Long1.new(3000 + (30 * _1)) }
GC.stress = false
4.times do |round|
  GC.start(full_mark: round.odd?)
  5000.times { OpenCL::Long1.new(-1) && ("x" * 960) }
end
GC.compact
same "the kept ones", kept.map(&:s0), Array.new(125) { 30 * _1 }
same "a pointer into one", pointer.read_double, 0.5
puts "ok"
