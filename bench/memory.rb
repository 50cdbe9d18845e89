# frozen_string_literal: true

# Measures memory over long runs, and how soon a wait ends when interrupted, and prints the figures and
# their limits. Each figure has a process of its own. ONLY names measurements, separated by commas.
require "opencl_ruby_ffi"
require "timeout"

# The measurements. Each gives its figure, and whether that is within its limit.
class Endurance
  ROWS = {
    churn: ["Peak over 10 GiB of dropped 16 MiB buffers", "512 MiB"],
    huge: ["200 dropped 1 GiB buffers, each filled", "No failure"],
    flat: ["Resident after 1 and 10 million launches", "10% more"],
    interrupt: ["Longest delay of `Timeout`, `Thread#kill` or SIGINT in a wait", "100 ms"]
  }.freeze

  def initialize
    @context = OpenCL.create_context(OpenCL.platforms.first.devices.first)
    @queue = @context.create_command_queue(@context.devices.first)
  end

  def churn
    drop(640, 16 << 20)
    ["#{mib("VmHWM")} MiB", mib("VmHWM") < 512]
  end

  def huge
    return ["Only for a GPU", nil] unless @queue.device.type.include?(OpenCL::Device::Type::GPU)

    ["#{drop(200, 1 << 30)} ran through", true]
  end

  def flat
    program = @context.create_program_with_source(File.read("#{__dir__}/kernel.cl")).build
    buffer = @context.create_buffer(256)
    early, late = [5000, 45_000].map do |batches|
      batches.times { 200.times { program.axpy(@queue, 64, 2.0, buffer, buffer) } && @queue.finish }
      mib("VmRSS")
    end
    ["#{early} and #{late} MiB", late < early * 1.1]
  end

  def interrupt
    gate = @context.create_user_event
    @queue.enqueue_marker(gate)
    ways = [-> { Timeout.timeout(0.2) { @queue.finish } },
            -> { Thread.new { @queue.finish }.tap { sleep 0.2 }.kill.join },
            -> { Thread.new { sleep(0.2) && Process.kill(:INT, Process.pid) } && @queue.finish }]
    worst = (ways * 5).map { seconds(&_1) - 0.2 }.max
    gate.set_status(OpenCL::COMPLETE)
    ["#{(worst * 1000).round(1)} ms", worst < 0.1]
  end

  private

  def drop(count, bytes)
    count.times { @queue.enqueue_fill_buffer(@context.create_buffer(bytes), OpenCL::Int1.new(1)) && @queue.finish }
  end

  def mib(field) = File.read("/proc/self/status")[/#{field}:\s*(\d+)/, 1].to_i / 1024
  def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

  def seconds
    start = now
    yield
    now - start
  rescue Timeout::Error, Interrupt
    now - start
  end
end

# A background job inherits an ignored SIGINT.
trap(:INT, "DEFAULT")
$stdout.sync = true
puts "| Memory and interrupts | This gem | Limit |", "| --- | --- | --- |"
Endurance::ROWS.each do |name, (title, limit)|
  next unless ENV.fetch("ONLY", name.to_s).split(",").include?(name.to_s)

  Process.wait(fork do
    figure, met = Endurance.new.public_send(name)
    puts "| #{title} | #{figure} | #{limit}#{{ true => ": met", false => ": missed" }[met]} |"
  end)
end
