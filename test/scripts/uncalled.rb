# frozen_string_literal: true

# Lists the public methods that are in none of the logs given as arguments (see spec/support/coverage.rb).
require "set"
require_relative "../../rakelib/support/signature_surface"

called = ARGV.flat_map { File.readlines(_1, chomp: true) }.to_set
owners = Surface.types.flat_map { _1.ancestors + _1.singleton_class.ancestors }.uniq
methods = owners.select { _1.to_s.match?(/OpenCL|ANArray/) }.flat_map do |owner|
  owner.public_instance_methods(false).map { owner.instance_method(_1) }
end
uncalled = methods.reject { |method| [method.name, method.original_name].any? { called.include?("#{method.owner} #{_1}") } }
puts uncalled.map { "#{_1.owner} #{_1.name}" }, "#{methods.size} public methods, #{uncalled.size} never called"
exit uncalled.empty?
