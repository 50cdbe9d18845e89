# frozen_string_literal: true

desc "Write the reference to doc/, and check that it has every public method and option key"
task :doc do
  ruby "-Ilib", "-r./rakelib/support/yard_reference", "-e", <<~RUBY, verbose: false
    problems = YardReference.build
    abort problems.join("\\n") if problems.any?
  RUBY
end
