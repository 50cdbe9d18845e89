# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Arrays on a device that fails", needs: :pocl do
  describe "a kernel" do
    # Runs code after the kernel that computes `bad` has failed. `outcome` prints a value, or that it raised.
    def after_failure(code)
      run_script(<<~RUBY, pretend: "fail=2").lines(chomp: true)
        def outcome
          p yield
        rescue OpenCL::Error => e
          puts e.message[/failed with status -5/] ? "failed" : e.message
        end
        values = Int32[1, 2, 3]
        good = (values + 100).evaluate
        bad = (values + 1).evaluate
        #{code}
      RUBY
    end

    it "raises at every read of its result, and of what was computed from that, on any queue" do
      expect(after_failure(<<~RUBY)).to eq ["failed"] * 5
        later = ((bad + 1).evaluate + 1).evaluate
        elsewhere = OpenCL::Arrays.on(OpenCL::Arrays.context.create_command_queue) { (later + 1).evaluate }
        200.times { later = (later + 1).evaluate }
        outcome { elsewhere.to_a }
        outcome { later.to_a }
        outcome { bad.to_a }
        outcome { bad[0] }
        outcome { bad.to_binary }
      RUBY
    end

    it "raises once at finish" do
      expect(after_failure("2.times { outcome { OpenCL::Arrays.finish } }")).to eq %w[failed nil]
    end

    it "leaves other arrays right, also those that get its memory" do
      expect(after_failure(<<~RUBY)).to eq ["[101, 102, 103]", "[3, 4, 5]"]
        bad.free
        outcome { good.to_a }
        outcome { (values + 2).to_a }
      RUBY
    end

    it "spoils what a kernel of the program's makes of its result" do
      expect(after_failure(<<~RUBY)).to eq ["failed"]
        program = OpenCL::Arrays.context.build_program("kernel void first(global const int *a, global int *b) { *b = *a; }")
        program.first(OpenCL::Arrays.queue, 1, bad, good)
        outcome { good.to_a }
      RUBY
    end
  end

  it "plans for smaller work-groups when a kernel allows fewer work-items than the device" do
    code = "values = SFloat.new(300).seq; p [(values + 1).sum, values.cumsum[-1], values.reverse.sort[7]]"
    expect(run_script(code, pretend: "gpu,group=256,kernelgroup=48")).to eq "[45150.0, 44850.0, 7.0]\n"
  end

  it "keeps work-groups within the device's item sizes" do
    expect(run_script("p((SFloat.new(300).seq + 1).sum)", pretend: "gpu,group=256,width=32")).to eq "45150.0\n"
  end

  it "raises when memory runs out, and goes on once there is some" do
    skip "this takes Linux and a CPU" unless File.exist?("/proc/self/status") && ArraySpecs::DEVICE.type == OpenCL::Device::Type::CPU
    expect(run_script(<<~'RUBY')).to eq "refused\n4.0\n"
      base = SFloat.new(16 << 20).seq.evaluate
      (base + 1).evaluate[0]
      mapped = File.read("/proc/self/status")[/VmSize:\s+(\d+)/, 1].to_i * 1024
      Process.setrlimit(:AS, mapped + (500 << 20), Process::RLIM_INFINITY)
      kept = []
      begin
        30.times { kept << (base + _1).evaluate }
      rescue OpenCL::Error
        puts "refused"
        kept.each(&:free)
      end
      p (base + 1).evaluate[3]
    RUBY
  end
end
