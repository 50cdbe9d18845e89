# frozen_string_literal: true

require_relative "support/specs"

vendors = File.expand_path("../tmp/drivers/vendors", __dir__)

# Two chains of about the same length, for two cores. Those that build the recording driver are in one.
namespace :ci do
  task(:coverage) { Rake::Task[:coverage].invoke(*Dir["#{vendors}/*"]) }

  task :intel do
    settings = Specs.environment(:device).merge("OCL_ICD_VENDORS" => "#{vendors}/intel")
    sh(settings, *Specs::RSPEC, "spec/arrays") if File.exist?("#{vendors}/intel")
  end

  task first: %w[ci:coverage test:arrays:mixed test:kernels rbs doc test:rust]
  task second: %w[test:arrays:laptop ci:intel test:process memcheck]
  multitask both: %w[first second]
end

# The debug build replaces the extension, so nothing may run beside it.
desc "Run every test, also on the drivers that .ci/drivers has installed"
task ci: %w[compile ci:both test:debug]
