# frozen_string_literal: true

desc "List the queries that opencl_ruby_ffi 1.3.13, given the path of a copy, answers differently"
task :differential, [:original] => :compile do |_task, args|
  abort "usage: rake differential[PATH_OF_ORIGINAL]" unless args[:original]
  ruby "test/scripts/differential.rb", args[:original]
end
