# frozen_string_literal: true

desc "Rewrite the generated tables from a copy of the Khronos cl.xml"
task :generate, [:cl_xml] do |_task, args|
  require_relative "support/generator"
  path = args.fetch(:cl_xml) { abort "usage: rake generate[PATH/cl.xml]" }
  Generator.new(Registry.new(path)).files.each { |file, text| File.write(file, text) }
end
