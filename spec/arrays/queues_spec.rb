# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Arrays and queues" do
  let(:device) { ArraySpecs::DEVICE }
  let(:own) { Arrays.context.create_command_queue(device) }
  let(:foreign) { OpenCL.create_context(device).create_command_queue }
  let(:gate) { Arrays.context.create_user_event }

  def hold_back(queue) = queue.enqueue_barrier(gate)

  def open_gate = gate.set_status(OpenCL::COMPLETE)

  describe "choosing one" do
    it "starts on the default device" do
      expect([Arrays.device, Arrays.queue.context]).to eq [OpenCL.default_device, Arrays.context]
    end

    it "is not needed to finish, which so leaves a child free to start the driver" do
      code = "OpenCL::Arrays.finish; Process.wait(fork { p OpenCL.platforms.any? })"
      expect(run_script(code)).to eq "true\n"
    end

    it "holds for a block, and ends with it even if it raises" do
      before = Arrays.queue
      expect(Arrays.on(own) { [Arrays.queue, (Int32[1] + 1).to_a] }).to eq [own, [2]]
      expect { Arrays.on(own) { raise "no" } }.to raise_error("no")
      expect(Arrays.queue).to eq before
    end

    it "holds for the block's own thread" do
      before = Arrays.queue
      expect(Arrays.on(own) { apart { Arrays.queue } }).to eq before
    end

    it "holds for every thread as the default" do
      before = Arrays.queue
      Arrays.queue = foreign
      expect(apart { [Arrays.queue, Arrays.context, Int32[1, 2].sum] }).to eq [foreign, foreign.context, 3]
    ensure
      Arrays.queue = before
    end

    it "gives a device the same context each time" do
      first = Arrays.on(device) { Int32[1] }
      expect(Arrays.on(device) { first + Int32[2] } + Int32[4]).to hold(Int32, [7])
    end

    it "refuses an out-of-order queue" do
      loose = Arrays.context.create_command_queue(device, properties: OpenCL::QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
      expect { Arrays.on(loose) { nil } }.to raise_error(ArgumentError, /order/)
    end

    raises(TypeError) { Arrays.queue = "gpu" }

    it "refuses to mix contexts" do
      other = Arrays.on(foreign) { Int32[1] }
      ours = Arrays.on(own) { Int32[1] }
      [-> { ours + other }, -> { ours.store(other) }, -> { ours[other - 1] }, -> { ours[:new, true].dot(other[:new, true]) }]
        .each { expect(&_1).to raise_error(/context/) }
    end
  end

  describe "work on two queues", needs: :gates do
    let!(:values) { Int32[1, 2].evaluate.tap { Arrays.finish } }

    it "reads after an earlier write" do
      hold_back(own)
      Arrays.on(own) { (values.inplace + 10).evaluate }
      result = (values + 1).evaluate
      sleep 0.05
      open_gate
      expect(result).to hold(Int32, [12, 13])
    end

    it "writes after an earlier read" do
      hold_back(own)
      result = Arrays.on(own) { (values + 1).evaluate }
      values.fill(0).evaluate
      sleep 0.05
      open_gate
      expect([result, values].map(&:to_a)).to eq [[2, 3], [0, 0]]
    end

    it "does not reuse a dropped array that another queue has yet to read" do
      hold_back(own)
      result = apart { Int32[5, 6].evaluate.then { |dropped| Arrays.on(own) { (dropped + 1).evaluate } } }
      collect
      Array.new(20) { (values + 1).evaluate }
      sleep 0.05
      open_gate
      expect(result).to hold(Int32, [6, 7])
    end
  end

  it "does not give a new array memory that another queue has yet to use", needs: %i[gates device] do
    values = Int32.new(777).seq.evaluate
    hold_back(own)
    Arrays.on(own) { (values + 1).evaluate.free }
    expect(Timeout.timeout(20) { (values + 2).evaluate[5] }).to eq 7
  ensure
    open_gate
  end

  describe "a wait", needs: %i[gates device] do
    {
      "to_a" => :to_a.to_proc, "an element" => -> { _1[0] }, "a sum" => :sum.to_proc, "inspect" => :inspect.to_proc,
      "a mask" => -> { _1[_1 > 0] }, "the check of a divisor" => -> { 1 / _1 }, "finish" => -> { _1.evaluate && Arrays.finish }
    }.each do |name, wait|
      it "for #{name} lets other threads run, ends at a timeout, and leaves the work valid" do
        Arrays.on(own) do
          values = Int32[1, 2].evaluate
          wait.call(values + 1)
          hold_back(own)
          result = (values.inplace + 1).evaluate
          expect { Timeout.timeout(0.2) { wait.call(result) } }.to raise_error(Timeout::Error)
          open_gate
          expect(values).to hold(Int32, [2, 3])
        end
      end
    end

    it "holds up no thread that computes on another queue" do
      hold_back(own)
      waiter = Thread.new { Arrays.on(own) { (Int32.new(2).seq + 1).sum } }
      Thread.pass until waiter.stop?
      expect((Int32[1, 2] + 1).sum).to eq 5
      open_gate
      expect(waiter.value).to eq 3
    end
  end

  describe "threads" do
    it "share a pending result" do
      shared = (counting(1000) * 3) + 1
      expect(Array.new(6) { |n| Thread.new { (shared + n).sum } }.map(&:value)).to eq((0..5).map { 1_499_500 + (1000 * _1) })
    end

    it "write their own rows of one array, each on its own queue" do
      table = Int32.zeros(4, 300)
      Array.new(4) do |row|
        queue = Arrays.context.create_command_queue(device)
        Thread.new { Arrays.on(queue) { 50.times { (table[row, true].inplace + (row + 1)) && Thread.pass } } }
      end.each(&:join)
      expect(table).to hold(Int32, (1..4).map { [50 * _1] * 300 })
    end

    it "never see half of a write" do
      values = Int32.zeros(5000)
      writer = Thread.new { 200.times { (values.inplace + 1) && Thread.pass } }
      spreads = Array.new(50) { (values + 0).ptp }
      writer.join
      expect([spreads.uniq, values[0]]).to eq [[0], 200]
    end

    it "may be killed at any point" do
      values = counting(1000)
      20.times do |round|
        worker = Thread.new { loop { (values + round).cumsum.sort[values > 5].sum } }
        sleep 0.003
        worker.kill.join
      end
      expect((values + 1).sum).to eq 500_500
    end
  end

  describe "a trace" do
    let(:program) { Arrays.context.build_program("kernel void step_up(global int *v, int by) { *v = *v * 10 + by; }") }
    let(:buffer) { Arrays.context.create_buffer([0].pack("l")) }

    it "shows array kernels, also when arrays were used before", needs: :device do
      values = Int32[1, 2].evaluate
      expect(kernels_of { (values + 1).evaluate }.size).to eq 1
    end

    it "is all that pays for profiling" do
      event = program.step_up(Arrays.queue, 1, buffer, 1).tap { Arrays.finish }
      expect { event.profiling_command_end }.to raise_cl(:PROFILING_INFO_NOT_AVAILABLE)
    end

    it "keeps the order of the queue's commands from before it to after it", needs: :gates do
      queue = Arrays.queue
      later = Arrays.context.create_user_event
      program.step_up(queue, 1, buffer, 1, event_wait_list: gate)
      kernels_of { program.step_up(queue, 1, buffer, 2) && program.step_up(queue, 1, buffer, 3, event_wait_list: later) }
      program.step_up(queue, 1, buffer, 4)
      [gate, later].each { sleep(0.05) && _1.set_status(OpenCL::COMPLETE) }
      expect(Int32.wrap(buffer)[0]).to eq 1234
    end

    it "shows the arrays' queue also once other code has its handle" do
      expect(run_script(<<~RUBY)).to eq %(["kernel"]\n)
        require "json"
        require "tempfile"
        values = Int32[1, 2].evaluate
        OpenCL::Arrays.queue.to_ptr
        Tempfile.create do |file|
          OpenCL.trace(file.path) { (values + 1).evaluate }
          p JSON.parse(File.read(file.path))["traceEvents"].filter_map { _1["cat"] }
        end
      RUBY
    end
  end
end
