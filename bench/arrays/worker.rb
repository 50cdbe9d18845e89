# frozen_string_literal: true

# Times single expressions in this gem or in Numo. variants.rb says what a job holds.
require_relative "../support/worker"
require_relative "reference"

module ArrayBench
  # One row of one variant, in Numo.
  class HostJob
    include Bench::Worker

    def initialize(row:, shapes:, seconds:, **variant)
      @row = row.to_sym
      @shapes = shapes
      @seconds = seconds
      @variant = variant
      @type = LIBRARY.const_get(variant.fetch(:type, "SFloat"))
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
      Workloads.new(LIBRARY, @type, @shapes) do |name|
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

    # OpenCL has no query for the memory in use.
    def memory
      if LIBRARY.queue.device.vendor.include?("NVIDIA")
        Integer(`nvidia-smi --id=0 --query-gpu=memory.used --format=csv,noheader,nounits`) << 20
      else
        Integer(File.read("/proc/self/status")[/VmHWM:\s*(\d+)/, 1]) << 10
      end
    end
  end
end

jobs = []
Bench::Worker.serve do |job|
  GC.start
  jobs << (Bench::Worker::OURS ? ArrayBench::DeviceJob : ArrayBench::HostJob).new(**job)
  jobs.last.time
end
# The checks come last, so that their memory is not counted.
jobs.each do |job|
  GC.start
  job.check
end
