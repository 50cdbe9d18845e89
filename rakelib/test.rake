# frozen_string_literal: true

require "tempfile"
require_relative "support/extension"
require_relative "support/specs"

rspec = Specs::RSPEC

desc "Run the specs, the whole-process tests and the Rust tests"
task test: %w[test:driver test:arrays test:kernels test:recorded test:process test:rust]

# The two kinds of spec load different OpenCL libraries, so each has its own process.
namespace :test do
  desc "Run the specs on the first device"
  task(driver: :compile) { sh(*rspec, "spec/driver") }

  desc "Run the arrays' specs in each way"
  task arrays: Specs::WAYS.keys.map { "test:arrays:#{_1}" }

  desc "Run each kind of array kernel on Oclgrind, and fail if it finds an invalid access or a race"
  task kernels: :compile do
    Tempfile.create("oclgrind") do |log|
      settings = Specs.environment(:device).merge("OPENCL_DEVICE" => nil)
      sh(settings, "oclgrind", "--data-races", "--log", log.path, *rspec, "--tag", "oclgrind", "spec/arrays")
      abort "Oclgrind reported:\n#{log.read(8000)}" if log.size.positive?
    end
  end

  desc "Run the specs that use the recording driver"
  task(recorded: :compile) { sh(*rspec, "spec/recorded") }

  desc "Run the whole-process tests"
  task(process: :compile) { ruby "-e", "Dir['test/*_test.rb'].each { require File.expand_path(_1) }" }

  desc "Run the tests of the Rust crates that need no Ruby"
  task(:rust) { sh "cargo", "test", "--locked", "--workspace", "--exclude", "opencl_rust" }

  desc "Run the specs on a debug build, in which Rust checks assertions and the preconditions of unsafe calls"
  task :debug do
    Extension.build(RbConfig.ruby, "lib/opencl_ruby_ffi", Extension::DEBUG)
    %w[spec/driver spec/recorded].each { sh(*rspec, _1) }
  ensure
    Rake::Task[:compile].execute
  end
end

namespace "test:arrays" do
  Specs::WAYS.each do |way, (_limit, description)|
    desc "Run the arrays' specs #{description}"
    task(way => :compile) { sh(Specs.environment(way), *rspec, "spec/arrays") }
  end
end

desc "Run the specs on the default driver and those in the given ICD folders, and list the methods that none called"
task coverage: :compile do |_task, args|
  require "tmpdir"
  Dir.mktmpdir do |folder|
    log = { "METHOD_LOG" => folder }
    sh log, *rspec, "spec/recorded"
    [{}, *args.extras.map { { "OCL_ICD_VENDORS" => _1 } }].each { sh log.merge(_1), *rspec, "spec/driver" }
    %i[default device].each { sh log.merge(Specs.environment(_1)), *rspec, "spec/arrays" }
    ruby "-Ilib", "test/scripts/uncalled.rb", *Dir["#{folder}/*"]
  end
end

desc "Look for invalid memory accesses in the extension with valgrind"
task(memcheck: :compile) { ruby "test/scripts/memcheck.rb" }
