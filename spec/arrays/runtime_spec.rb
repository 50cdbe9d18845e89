# frozen_string_literal: true

require "tmpdir"
require_relative "helper"

RSpec.describe "The arrays' runtime" do
  it "moves arrays of several megabytes to the device and back", needs: :device do
    bytes = Random.new(1).bytes((3 << 20) + 5)
    expect((UInt8.from_binary(bytes) ^ 1).evaluate.to_a.pack("C*")).to eq bytes.bytes.map { _1 ^ 1 }.pack("C*")
  end

  it "forces no collection for small results", needs: :device do
    values = Int32[1, 2].evaluate
    allow(GC).to receive(:start).and_call_original
    GC.start
    5000.times { (values + 1).evaluate }
    expect(GC).to have_received(:start).at_most(:twice)
  end

  describe "with all work on the host" do
    def on_host(code, **env) = run_script(code, host_limit: 2**40, env:)

    it "has the collector free the results of a loop" do
      expect(on_host(<<~RUBY)).to eq "true\n"
        values = UInt8.zeros(1 << 20).fill(1).tap { _1[0] = 2 }
        GC.start
        before = GC.count
        200.times { values.dup[1] = 3 }
        p GC.count >= before + 3
      RUBY
    end

    it "goes on through a signal that is trapped, and stops at an exception" do
      expect(on_host(<<~RUBY)).to eq "true\nstopped\n"
        require "timeout"
        values = DFloat.new(1 << 20).seq
        expected = NMath.sin(values).to_binary
        trap("USR1") { nil }
        signals = Thread.new { loop { Process.kill("USR1", Process.pid) && sleep(0.001) } }
        p NMath.sin(values).to_binary == expected
        signals.kill.join
        begin
          Timeout.timeout(0.05) { loop { NMath.sin(values) } }
        rescue Timeout::Error
          puts "stopped"
        end
      RUBY
    end
  end

  it "computes on the host on a machine with no driver", if: RUBY_PLATFORM.include?("linux") do
    Dir.mktmpdir do |empty|
      env = { "OCL_ICD_VENDORS" => "#{empty}/", "OCL_ICD_FILENAMES" => nil, "OPENCL_DEVICE" => nil }
      expect(run_script("p (Int32.new(1000).seq * 2).sum", env:)).to eq "999000\n"
    end
  end
end
