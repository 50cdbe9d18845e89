# frozen_string_literal: true

# Puts the same queries to this gem and to a copy of 1.3.13, on the first device, and lists the answers that differ.
require "io/wait"
require "json"
require "rbconfig"
require "tempfile"

# One gem, in a child process.
class Side
  PROBE = File.join(__dir__, "differential_probe.rb")
  PATIENCE = 60

  def initialize(root)
    @lib = File.expand_path("lib", root)
    abort "#{root} has no lib/opencl_ruby_ffi.rb" unless File.exist?("#{@lib}/opencl_ruby_ffi.rb")
  end

  def queries = probe("list").first || abort("#{@lib} does not run:\n#{@errors}")

  # A query that ends its process has that for an answer, and a new process takes the rest.
  def answers(queries)
    found = []
    while found.size < queries.size
      found.concat(probe("answer", queries.drop(found.size)))
      found << { "ends" => "the process" } if found.size < queries.size
    end
    found
  end

  private

  def probe(mode, input = nil)
    Tempfile.create do |log|
      IO.popen([RbConfig.ruby, "-I", @lib, PROBE, mode], "r+", err: log) do |child|
        child.puts(JSON.generate(input))
        receive(child).tap { @errors = File.read(log) }
      end
    end
  end

  def receive(child)
    replies = []
    while child.wait_readable(PATIENCE) && (line = child.gets)
      replies << JSON.parse(line)
    end
    Process.kill(:KILL, child.pid)
    replies
  end
end

original = Side.new(ARGV.fetch(0))
queries = original.queries
results = queries.zip(original.answers(queries), Side.new(File.join(__dir__, "../..")).answers(queries))
differences = results.reject { |_, old, new| old == new }

differences.group_by { |_, old, new| [old.to_a - new.to_a, new.to_a - old.to_a] }.each do |(old, new), alike|
  puts alike.map(&:first)
  { "1.3.13" => old, "here" => new }.each do |side, facts|
    puts "  #{side.ljust(6)}  #{facts.map { _1.join(" ") }.join("; ")[0, 300]}"
  end
end
failures = results.count { |_, old, new| old == new && (old.key?("raises") || old.key?("ends")) }
puts "#{queries.size} queries: #{differences.size} differ, #{failures} fail alike under both gems"
