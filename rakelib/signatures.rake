# frozen_string_literal: true

require "tempfile"

# Each step is a process of its own, since the hooks change the classes, and a process has only one OpenCL library.
run = lambda do |file, code, *arguments, before: []|
  ruby("-Ilib", *before, "-r./rakelib/support/signature_#{file}", "-e", code, *arguments, verbose: false)
end
check = lambda do |file, problems, *arguments, **options|
  run.call(file, "#{problems}.then { abort _1.join(%(\n)) if _1.any? }", *arguments, **options)
end

namespace :rbs do
  desc "Rewrite sig/generated from the gem's tables"
  task(:generate) { run.call("generator", "SignatureGenerator.files.each { |path, text| File.write(path, text) }") }

  desc "Check that sig/ is current and valid, and declares exactly what the gem defines"
  task :validate do
    check.call("generator", "SignatureGenerator.stale")
    ruby "-rrbs", "-rrbs/cli", "-e", "RBS::CLI.new(stdout: $stdout, stderr: $stderr).run(%w[-I sig validate --silent])"
    check.call("check", "SignatureCheck.problems")
  end

  desc "Check the calls of the examples, programs and specs against sig/"
  task :test do
    Tempfile.create("calls") do |log|
      check.call("run", "SignatureRun.on_driver(ARGV.shift)", log.path)
      check.call("run", "SignatureRun.on_recorder(ARGV.shift)", log.path, before: "-r./spec/support/recorder")
      check.call("run", "SignatureRun.problems(ARGV.shift)", log.path)
    end
  end
end

desc "Check the RBS signatures"
task rbs: %w[rbs:validate rbs:test]
