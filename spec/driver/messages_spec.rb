# frozen_string_literal: true

require_relative "helper"

RSpec.describe "the message for" do
  let(:buffer) { buffer_of(1, 2, 3, 4) }
  let(:unbuilt) { context.create_program_with_source(Driver::SOURCE) }
  let(:foreign) { OpenCL.create_context(device).create_buffer(4) }
  let(:most) { device.max_work_group_size }

  def message_of
    yield
    queue.finish
    "nothing was raised"
  rescue StandardError => e
    e.message.lines.first
  end

  # A mistake => what its message holds, the call, and what it needs of the driver.
  {
    "a local size that does not divide" => [%w[1000 16], -> { program.bump(queue, 1000, buffer_of(*[0] * 1000), 1, local_work_size: 16) }],
    "a forgotten queue" => [%w[queue], -> { program.bump(4, buffer, 1) }],
    "an argument too many" => [["2 arguments"], -> { program.bump(queue, 4, buffer, 1, 2) }],
    "a forgotten build" => [["call build"], -> { unbuilt.bump(queue, 4, buffer, 1) }],
    "a kernel of an unbuilt program" => [["call build"], -> { unbuilt.create_kernel("bump") }],
    "a misspelt kernel" => [["axpy", "reverse", "did you mean bump?"], -> { program.bumpp(queue, 4, buffer, 1) }],
    "a misspelt name for create_kernel" => [["axpy", "did you mean bump?"], -> { program.create_kernel("bumpp") }],
    "a misspelt name for launch" => [["INVALID_KERNEL_NAME", "did you mean bump?"], -> { program.launch(:bumpp, queue, 4, buffer, 1) }],
    "launch without a name" => [["name first", "axpy"], -> { program.launch(queue, 4, buffer, 1) }],
    "a function that is no kernel" => [["kernel void"], -> { build("void put(int a) {}").put(queue, 1, 1) }],
    "arguments that were never set" => [%w[set], -> { queue.enqueue_ndrange_kernel(program.create_kernel("bump"), 1) }],
    "a duration without profiling" => [%w[PROFILING_ENABLE], -> { program.bump(queue, 4, buffer, 1).duration }, :untimed_queues],
    "an empty buffer" => [["1 to", "bytes", "not 0"], -> { context.create_buffer(0) }],
    "host memory with no flag" => [%w[COPY_HOST_PTR], -> { context.create_buffer(4, host_ptr: ints(1)) }],
    "a flag with no host memory" => [%w[:host_ptr], -> { context.create_buffer(4, flags: OpenCL::Mem::COPY_HOST_PTR) }],
    "a copy onto itself" => [%w[overlap], -> { queue.enqueue_copy_buffer(buffer, buffer) }, :overlap_checks],
    "a buffer of another context" => [["one context"], -> { queue.enqueue_read_buffer(foreign, ints(0)) }, :context_checks],
    "a user event that is set twice" => [%w[once], -> { gate.set_status(0).set_status(0) }, :status_checks]
  }.each do |mistake, (parts, call, needs)|
    it("#{mistake} says what to change", needs:) do
      message = message_of { instance_exec(&call) }
      expect(message).to include(*parts)
      expect(message).not_to include "method_missing"
    end
  end

  it "a local size that is too large gives it and the limit" do
    expect(message_of { program.bump(queue, 2 * most, buffer, 1, local_work_size: 2 * most) }).to include((2 * most).to_s, most.to_s)
  end

  it "a mistake whose cause is known lists no other causes" do
    message = message_of { program.bump(queue, 3, buffer, 1, local_work_size: 2) }
    expect(message).to include("does not divide")
    expect(message).not_to include "reqd_work_group_size"
  end

  it "a missing kernel is a NoMethodError from the program's own line" do
    expect { program.bumpp }.to raise_error(NoMethodError) do |error|
      expect([error.name, error.receiver]).to eq [:bumpp, program]
      expect(error.backtrace.first).to start_with(__FILE__)
      expect(error.full_message).not_to include "method_missing"
    end
  end
end
