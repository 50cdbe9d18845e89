# frozen_string_literal: true

require "stringio"
require "tmpdir"
require_relative "helper"

RSpec.describe "mistakes that are accepted" do
  let(:buffer) { buffer_of(1, 2, 3, 4) }
  let(:typed) { build(<<~CL) }
    typedef float real;
    typedef struct { float mass; float4 position; } Body;
    kernel void floating(global float *v, float a) { v[0] = a; }
    kernel void integer(global int *v, uint a) { v[0] = a; }
    kernel void vector(global float *v, float4 a) { v[0] = a.x; }
    kernel void named(global float *v, real a) { v[0] = a; }
    kernel void body(global float *v, Body a) { v[0] = a.position.x; }
  CL

  after do
    OpenCL.strict = false
    queue.finish
  end

  def warnings
    before = $stderr
    $stderr = StringIO.new
    yield
    $stderr.string.lines
  ensure
    $stderr = before
  end

  def in_trace(&) = Dir.mktmpdir { OpenCL.trace("#{_1}/trace.json", &) }

  # A mistake => what its message holds, the call, and what it needs of the driver. Each call is a call site of its own.
  {
    "a misspelt option of a transfer" => [/:block\b.*:blocking\?/, -> { queue.enqueue_read_buffer(buffer, ints(0), block: true) }],
    "a misspelt option of a launch" => [/:local_size.*:local_work_size\?/, -> { program.bump(queue, 4, buffer, 1, local_size: 2) }],
    "a misspelt option of a build" => [/:option\b.*:options\?/, -> { context.build_program(Driver::SOURCE, option: "") }],
    "a misspelt option of a map" => [/:ofset.*:offset\?/, -> { queue.enqueue_map_buffer(buffer, 1, ofset: 4) }],
    "a String for an option's Symbol" => [/"flags".*:flags\?/, -> { context.create_buffer(4, "flags" => 1) }],
    "an option like no other" => [/:zzz\. .*:properties, :size/, -> { context.create_command_queue(zzz: 1) }],
    "Int1 for a float" => [/Int1.*float|float.*Int1/, -> { typed.floating(queue, 1, buffer, OpenCL::Int1.new(2)) }],
    "Float1 for a uint" => [/Float1.*uint|uint.*Float1/, -> { typed.integer(queue, 1, buffer, OpenCL::Float1.new(2)) }],
    "Int1 set for a float" => [/float/, -> { typed.create_kernel("floating").set_arg(1, OpenCL::Int1.new(2)) }],
    "a source longer than its buffer" => [/20.*16|16.*20/, -> { queue.enqueue_write_buffer(buffer, ints(1, 2, 3, 4, 5)) }],
    "an empty target" => [/16/, -> { queue.enqueue_read_buffer(buffer, +"", blocking: true) }, :empty_transfers],
    "a trace around an older queue" => [/trace/, -> { buffer && queue && in_trace { queue.enqueue_write_buffer(buffer, ints(1)) } }]
  }.each do |mistake, (message, call, needs)|
    it("warns once of #{mistake}, at the program's line", needs:) do
      lines = warnings { 3.times { instance_exec(&call) } }
      expect(lines).to match [start_with(__FILE__).and(include(": warning: ")).and(match(message))]
    end

    it "raises for #{mistake} in strict mode, every time" do
      OpenCL.strict = true
      2.times { expect { instance_exec(&call) }.to raise_error(ArgumentError, message) }
    end
  end

  it "is strict only when told to be" do
    expect([OpenCL.strict, *[1, nil].map { (OpenCL.strict = _1).then { OpenCL.strict } }]).to eq [false, true, false]
  end

  it "warns again for another line" do
    expect(warnings do
      context.create_buffer(4, flag: 1)
      context.create_buffer(4, flag: 1)
    end.size).to eq 2
  end

  it "warns through Warning.warn, and not under -W0" do
    verbose = $VERBOSE
    $VERBOSE = nil
    expect(warnings { context.create_buffer(4, flag: 1) }).to be_empty
    $VERBOSE = false
    expect(Warning).to receive(:warn).with(/:flag/, any_args)
    context.create_buffer(4, flag: 1)
  ensure
    $VERBOSE = verbose
  end

  it "still does what it did" do
    warnings do
      queue.enqueue_write_buffer(buffer, ints(5, 6, 7, 8, 9))
      typed.floating(queue, 1, buffer, OpenCL::Int1.new(2))
    end
    expect(ints_in(buffer)).to eq [2, 6, 7, 8]
  end

  it "does nothing when it raises" do
    OpenCL.strict = true
    expect { queue.enqueue_write_buffer(buffer, ints(5, 6, 7, 8, 9)) }.to raise_error(ArgumentError)
    expect { program.bump(queue, 4, buffer, 1, local: 2) }.to raise_error(ArgumentError)
    expect(ints_in(buffer)).to eq [1, 2, 3, 4]
  end

  context "in strict mode" do
    before { OpenCL.strict = true }

    def struct(**fields) = Class.new(FFI::Struct) { layout(fields) }.new

    it "accepts what is right" do
      typed.integer(queue, 1, buffer, OpenCL::Int1.new(9))
      typed.named(queue, 1, buffer_of(0), OpenCL::Float1.new(1))
      typed.body(queue, 1, buffer_of(0), struct(mass: :float, position: OpenCL::Float4))
      queue.enqueue_write_buffer(buffer, ints(5, 6, 7, 8, 9), offset: 12, size: 4, blocking: nil)
      queue.enqueue_read_buffer(buffer, larger = ints(0, 0, 0, 0, 0), blocking_read: true)
      expect(larger.read_array_of_int32(5)).to eq [9, 2, 3, 5, 0]
    end

    it "accepts a trace while an older queue is idle" do
      queue.finish
      expect(in_trace { context.create_command_queue.enqueue_write_buffer(buffer, ints(1)).wait && :done }).to eq :done
    end

    it "gives both sizes of a struct with the wrong padding" do
      expect { typed.body(queue, 1, buffer, struct(mass: :float, position: [:float, 4])) }
        .to raise_error(ArgumentError, include("Body", "20", "32"))
    end

    it "gives both sizes of the wrong scalar for a typedef" do
      expect { typed.named(queue, 1, buffer, OpenCL::Double1.new(1)) }.to raise_error(ArgumentError, include("real", "8", "4"))
    end

    it "sees an integer for a floating typedef" do
      expect { typed.named(queue, 1, buffer, OpenCL::Int1.new(1)) }.to raise_error(ArgumentError, /real/)
    end
  end
end
