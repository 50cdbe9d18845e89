# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Linalg and Pocketfft in a process" do
  it "load on first use, and start neither the driver nor a thread for small arrays" do
    expect(run_script(<<~RUBY, host_limit: nil)).to eq "0\n[2.0]\n[3.0, -1.0]\n"
      puts $LOADED_FEATURES.grep(%r{arrays/(linalg|pocketfft)}).size
      threads = Dir.glob("/proc/self/task/*")
      p Linalg.solve([[2]], [4]).to_a, Pocketfft.fft(DFloat[1, 2]).real.to_a
      abort "a thread was started" unless Dir.glob("/proc/self/task/*") == threads
      abort "the driver was started" if File.read("/proc/self/maps").include?("libpocl")
    RUBY
  end

  it "work in a child that is forked after threads were used" do
    expect(run_script(<<~RUBY, host_limit: 2**40)).to eq "2.0\n2.0\n4.0\n"
      require "timeout"
      matrix = DFloat.eye(420) * 4
      p Linalg.cholesky(matrix)[419, 419]
      child = fork { p Linalg.cholesky(matrix)[419, 419], Pocketfft.fft(matrix, axis: 1)[0, 1].real }
      Timeout.timeout(60) { Process.wait(child) }
    RUBY
  end

  it "let another thread run, and interrupt a long factorisation" do
    expect(run_script(<<~RUBY, host_limit: 2**40)).to eq "interrupted\n"
      matrix = DFloat.new(1500, 1500).rand
      Linalg.eigvals([[1]])
      worker = Thread.new do
        Linalg.eig(matrix)
      rescue Interrupt
        puts "interrupted"
      end
      Thread.pass until worker.backtrace&.first&.include?("eig") && worker.stop?
      worker.raise(Interrupt)
      worker.join
    RUBY
  end

  it "fit in a fiber's stack" do
    expect(run_script(<<~RUBY, host_limit: nil)).to eq "done\n"
      matrix = DComplex.new(64, 64).rand + (DComplex.eye(64) * 100)
      Fiber.new { %i[inv cholesky qr svd eigh eig].each { Linalg.public_send(_1, matrix) } }.resume
      puts :done
    RUBY
  end

  it "use their own kernels on a GPU" do
    names = run_script(<<~RUBY, pretend: Pretend::LAPTOP).split
      require "json"
      require "tempfile"
      Tempfile.create do |file|
        OpenCL.trace(file.path) do
          abort "wrong solution" unless Linalg.solve(SFloat[[0, 2], [4, 0]], SFloat[2, 8]) == [2, 1]
          abort "wrong spectrum" unless Pocketfft.fft(SFloat[1, 2], type: SComplex) == [3, -1]
          abort "wrong in doubles" unless Linalg.solve([[2]], [4]) == [2] && Pocketfft.fft(DFloat[1, 2]) == [3, -1]
        end
        puts JSON.load_file(file.path)["traceEvents"].select { _1["cat"] == "kernel" }.map { _1["name"] }
      end
    RUBY
    expect(names.grep(/lu_panel|fft_pass/)).to eq %w[lu_panel fft_pass]
  end
end
