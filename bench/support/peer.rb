# frozen_string_literal: true

require "json"
require "open3"
require "rbconfig"

module Bench
  RUBY = [RbConfig.ruby, "-I", File.expand_path("../../lib", __dir__)].freeze
  PYTHON = [ENV.fetch("PYTHON", "python3"), "-B"].freeze

  # A library that a benchmark times. Each benchmark has a worker.rb and a worker.py, which are given the library's
  # name and a JSON list of jobs, and print a line of JSON for each job.
  class Peer
    attr_reader :name, :title

    # `imports` are the modules that a Python library needs.
    def initialize(name, title, imports = nil)
      @name = name
      @title = title
      @imports = imports
    end

    def present?
      return @present if defined?(@present)

      @present = system(*probe, out: File::NULL, err: File::NULL)
    end

    # A Hash for each job, empty where the library cannot express it or has failed.
    def run(folder, jobs, env: {})
      warn "measuring #{title}"
      worker = @imports ? [*PYTHON, "#{folder}/worker.py"] : [*RUBY, "#{folder}/worker.rb"]
      env = { "PYTHONPATH" => [__dir__, *ENV.fetch("PYTHONPATH", nil)].join(File::PATH_SEPARATOR), **env }
      output, status = Open3.capture2(env, *worker, name, stdin_data: JSON.generate(jobs))
      Bench.failures << "#{title} failed" unless status.success?
      results = output.lines.map { JSON.parse(_1, symbolize_names: true) }
      jobs.each_index.map { results.fetch(_1, {}) }
    end

    private

    def probe
      return [*RUBY, "-e", "require 'numo/narray'"] unless @imports

      [*PYTHON, "-c", "import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, #{@imports})))"]
    end
  end

  OURS = Peer.new("ours", "This gem")
  PEERS = [
    Peer.new("numo", "Numo"),
    Peer.new("numpy", "NumPy", %w[numpy]),
    Peer.new("cupy", "CuPy", %w[cupy]),
    Peer.new("torch", "PyTorch", %w[torch]),
    Peer.new("compile", "torch.compile", %w[torch]),
    Peer.new("pyopencl", "PyOpenCL", %w[pyopencl mako])
  ].to_h { [_1.name, _1] }.freeze
end
