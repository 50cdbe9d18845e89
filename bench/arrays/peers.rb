# frozen_string_literal: true

require "json"
require "open3"
require "rbconfig"

module ArrayBench
  # A library that runs the rows, in a process of its own.
  Peer = Struct.new(:name, :title, :command) do
    def present? = system(*command, "probe", in: File::NULL, out: File::NULL, err: File::NULL)

    # A Hash for each job, empty where the library cannot express it.
    def run(jobs)
      warn "measuring #{title}"
      output, status = Open3.capture2(*command, stdin_data: JSON.generate(jobs))
      Peer.failures << title unless status.success?
      results = output.lines.map { JSON.parse(_1) }
      jobs.each_index.map { results.fetch(_1, {}) }
    end

    def self.failures = @failures ||= []
  end

  RUBY = [RbConfig.ruby, "-I", File.expand_path("../../lib", __dir__)].freeze
  PYTHON = [ENV.fetch("PYTHON", "python3"), "#{__dir__}/peers.py"].freeze
  PYTHON_PEERS = { numpy: "NumPy", cupy: "CuPy", torch: "PyTorch", compile: "torch.compile",
                   pyopencl: "PyOpenCL" }.freeze
  OURS = Peer.new("ours", "This gem", [*RUBY, "#{__dir__}/worker.rb", "ours"])
  PEERS = [
    Peer.new("numo", "Numo", [*RUBY, "#{__dir__}/worker.rb", "numo"]),
    *PYTHON_PEERS.map { |name, title| Peer.new(name.to_s, title, [*PYTHON, name.to_s]) }
  ].freeze
end
