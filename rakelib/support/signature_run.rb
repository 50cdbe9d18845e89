# frozen_string_literal: true

require "tmpdir"
require "tempfile"
require_relative "signature_hooks"
require_relative "signature_queries"

# Runs programs and specs under the hooks. Each is a fork, since installing the hooks takes longer than most of them.
module SignatureRun
  # One program insists that no driver is loaded.
  PROGRAMS = Dir["examples/*.rb", "test/cases/programs/*.rb", "spec/support/signatures.rb"].grep_v(/without_a_driver/)
  # The other specs are about lifetimes, which the hooks lengthen, or about input that the signatures do not invite.
  DRIVER_SPECS = %w[device image program shared_memory types].map { "spec/driver/#{_1}_spec.rb" }.freeze
  RECORDED_SPECS = %w[calls queries].map { "spec/recorded/#{_1}_spec.rb" }.freeze

  class << self
    # This and `on_recorder` add their notes to `log`, and give the output of each program that failed.
    def on_driver(log)
      SignatureHooks.install(log)
      [*PROGRAMS.map { |program| failure(program) { load_elsewhere(File.expand_path(program)) } },
       specs(DRIVER_SPECS)].compact
    end

    def on_recorder(log)
      # These specs collect before each call, and a full collection would walk all of rbs's declarations each time.
      GC.singleton_class.prepend(Module.new { def start(**) = super(full_mark: false) })
      SignatureHooks.install(log)
      [specs(RECORDED_SPECS)].compact
    end

    # The mismatches of both runs, and the queries that neither had an answer to.
    def problems(log)
      notes = File.read(log).scrub.lines(chomp: true).uniq
      called, mismatches = %w[called mismatch].map { |kind| notes.filter_map { _1[/\A#{kind}\t(.*)/, 1] } }
      puts "#{called.size} methods were called under their signatures."
      mismatches + (QueryTypes.rows.map { "#{_1.owner}##{_1.name}" } - called).map { "#{_1} was never called" }
    end

    private

    # An example writes a picture where it runs.
    def load_elsewhere(path) = Dir.mktmpdir { |folder| Dir.chdir(folder) { load path } }

    def specs(files)
      failure("rspec") do
        require "rspec/core"
        exit RSpec::Core::Runner.run(files)
      end
    end

    def failure(name, &program)
      Tempfile.create("output") do |output|
        _, status = Process.wait2(fork { run(name, output, program) })
        "#{name} failed under the hooks:\n#{File.read(output.path)}" unless status.success?
      end
    end

    def run(name, output, program)
      [$stdout, $stderr].each { _1.reopen(output) }
      $PROGRAM_NAME = name
      program.call
    end
  end
end
