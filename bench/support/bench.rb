# frozen_string_literal: true

require_relative "comparison"

# What the benchmarks of the arrays share. Each is a script that needs no rake, and takes these variables, in which
# lists are separated by commas:
#
#   TABLES  the tables to print
#   ROWS    the rows to measure
#   PEERS   the libraries to compare with, from peer.rb; may be empty
#   PYTHON  the interpreter that has the Python ones (python3)
module Bench
  # The device is asked in another process, so that this one holds none of its memory.
  DEVICE_SCRIPT = <<~RUBY
    device = OpenCL.default_device
    puts "\#{device.name}, \#{device.platform.version}", device.type.include?(OpenCL::Device::Type::CPU) ? :cpu : :gpu
  RUBY
  private_constant :DEVICE_SCRIPT

  class << self
    # :cpu or :gpu
    def device_kind = device.last.to_sym

    def failures = @failures ||= []

    # The names in an environment variable, or else the `default` ones.
    def chosen(variable, all, default = all)
      names = ENV[variable]&.split(",") || default
      abort "#{variable} may hold only #{all.join(", ")}" if (names - all).any?
      names
    end

    # Those of the `names` that are chosen and present. Without PEERS, the `default` ones are chosen.
    def peers(names, default = names)
      wanted = names & chosen("PEERS", PEERS.keys, default)
      PEERS.values_at(*wanted).select(&:present?)
    end

    # Has the block print its tables, and fails if a library has failed or given a wrong result.
    def report(subject)
      $stdout.sync = true
      puts "#{device.first}; #{subject}"
      yield
      abort failures.uniq.join("\n") if failures.any?
    end

    private

    def device
      @device ||= IO.popen([*RUBY, "-ropencl_ruby_ffi", "-e", DEVICE_SCRIPT]) { _1.readlines(chomp: true) }
    end
  end
end
