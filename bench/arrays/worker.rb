# frozen_string_literal: true

# Times jobs in this gem or in Numo. Reads a JSON list of jobs (see variants.rb), and prints a line of JSON for each.
#
#   worker.rb ours|numo [probe]
require "json"
require_relative "reference"

module ArrayBench
  # One row of one variant, in Numo.
  class HostJob
    def initialize(row:, shapes:, seconds:, **variant)
      @row = row.to_sym
      @shapes = shapes
      @seconds = seconds
      @variant = variant
      @type = library.const_get(variant.fetch(:type, "SFloat"))
      @reference = Reference.new(shapes)
    end

    # A mean after a warm-up of the same length, so that the collection of dropped results counts.
    def time
      @live = Array.new(@variant.fetch(:live_objects, 0)) { Object.new }
      work = workloads { @type.new(*@shapes[_1]).rand }
      evaluate(work.public_send(@row))
      warm_up = mean_time(work)
      { seconds: warm_up > @seconds ? warm_up : mean_time(work) }
    ensure
      @live = nil
    end

    def check = nil

    private

    def library = Numo
    def evaluate(result) = result
    def finish = nil
    def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

    def mean_time(work)
      repeats = @row == :small_axpy ? 500 : 1
      finish
      start = now
      runs = (1..).find do
        repeats.times { evaluate(work.public_send(@row)) }
        finish
        now - start > @seconds
      end
      (now - start) / runs / repeats
    end

    def host_bytes(name) = @reference.period(name).pack("f*") * (@shapes[name][0] / Reference::PERIOD)

    def workloads
      Workloads.new(library, @type, @shapes) do |name|
        next host_bytes(name) unless Workloads::INPUTS.include?(name)

        array = yield name
        @variant[:transposed] ? evaluate(array.transpose.dup).transpose : evaluate(array)
      end
    end
  end

  # The same in this gem.
  class DeviceJob < HostJob
    def time = super.merge(@variant[:memory] ? { bytes: memory } : {})

    def check
      work = workloads do |name|
        size = @shapes[name].inject(:*)
        period = @type.cast(@reference.period(name))
        @type.new((size / period.size) + 1, period.size).store(period).flatten[0...size].reshape(*@shapes[name])
      end
      @reference.check(@row, evaluate(work.public_send(@row)))
    end

    private

    def library = OpenCL::Arrays
    def evaluate(result) = result.is_a?(library::NArray) ? result.evaluate : result
    def finish = library.finish

    # OpenCL has no query for the memory in use.
    def memory
      if library.queue.device.vendor.include?("NVIDIA")
        Integer(`nvidia-smi --id=0 --query-gpu=memory.used --format=csv,noheader,nounits`) << 20
      else
        Integer(File.read("/proc/self/status")[/VmHWM:\s*(\d+)/, 1]) << 10
      end
    end
  end
end

ours = ARGV.fetch(0) == "ours"
require ours ? "opencl_ruby_ffi/arrays" : "numo/narray"
exit if ARGV[1] == "probe"
kind = ours ? ArrayBench::DeviceJob : ArrayBench::HostJob
jobs = JSON.parse($stdin.read, symbolize_names: true).map { kind.new(**_1) }
# The checks come last, so that their memory is not counted.
%i[time check].each do |step|
  jobs.each do |job|
    job.public_send(step).then { puts JSON.generate(_1) if step == :time }
    GC.start
  end
end
