# frozen_string_literal: true

require "opencl_ruby_ffi"
require "narray_ffi"
require_relative "../support/helpers"
require_relative "../support/coverage"
require_relative "../support/without_ffi_calls"

# The specs here run on the first device of whichever driver the loader finds.
module Driver
  DEVICE = OpenCL.platforms.first.devices.first
  CONTEXT = OpenCL.create_context(DEVICE)
  NAME = "#{DEVICE.platform.name} #{DEVICE.platform.version}".freeze

  SOURCE = <<~CL
    kernel void axpy(float a, global const float *x, global float *y) { y[get_global_id(0)] += a * x[get_global_id(0)]; }
    kernel void bump(global int *v, int by) { v[get_global_id(0)] += by; }
    kernel void release(global int *v) { v[0] = 42; }
    kernel void reverse(global int *v, local int *t) {
      size_t i = get_local_id(0);
      t[i] = v[i];
      barrier(CLK_LOCAL_MEM_FENCE);
      v[i] = t[get_local_size(0) - 1 - i];
    }
  CL

  # A need in an example's `needs:` => what each driver does instead, also when it is called from C.
  QUIRKS = {
    gates: { "Oclgrind" => "runs commands inside clFlush, on the caller's thread" },
    link_errors: { "Oclgrind" => "ends the process when a link fails", "rusticl" => "links two definitions of one function" },
    failed_statuses: { "Intel(R) OpenCL" => "reports a failed command as complete" },
    queues_after_failure: { "Intel(R) OpenCL" => "crashes if an out-of-order queue is used after a failed user event" },
    overtaking: { "NVIDIA" => "runs no command of an out-of-order queue before one that waits for a user event" },
    overlap_checks: { "NVIDIA" => "copies a buffer onto itself" },
    status_checks: { "NVIDIA" => "lets a user event be set twice" },
    context_checks: { "Oclgrind" => "takes a buffer of another context" },
    empty_transfers: { "PoCL 7" => "refuses a transfer of no bytes" },
    untimed_queues: { "Oclgrind" => "times every queue", "rusticl" => "gives times without PROFILING_ENABLE" },
    layered_maps: { "Oclgrind" => "does not map image arrays by the specification" },
    packed_maps: { "rusticl" => "pads the rows of a mapped image" },
    early_unmaps: { "rusticl" => "refuses to enqueue the unmap of a map that is still pending" }
  }.freeze

  # A need => the optional feature that the driver lacks, or nil.
  LACKS = {
    svm: -> { lack(2.0) || ("has no SVM" if DEVICE.svm_capabilities.first.to_i.zero?) },
    sub_devices: -> { "has no sub-devices" if DEVICE.partition_max_sub_devices < 2 },
    native_kernels: -> { "has no native kernels" unless DEVICE.execution_capabilities.include?(OpenCL::EXEC_NATIVE_KERNEL) },
    built_in_kernels: -> { "has no built-in kernels" if DEVICE.built_in_kernels.size < 2 },
    out_of_order: -> { "has no out-of-order queues" unless DEVICE.queue_properties.include?(OpenCL::QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) },
    host_memory: -> { "has memory of its own" unless DEVICE.host_unified_memory? },
    il: -> { "takes no SPIR-V" unless DEVICE.platform.version_number >= 2.1 && DEVICE.il_version_number }
  }.freeze

  def self.lack(need)
    case need
    when Float then "is older than OpenCL #{need}" if DEVICE.platform.version_number < need
    when String then "lacks #{need}" unless (DEVICE.extensions + DEVICE.platform.extensions).include?(need)
    when *QUIRKS.keys then QUIRKS[need].find { |driver, _| NAME.include?(driver) }&.last
    else LACKS.fetch(need).call
    end
  end

  def self.program = @program ||= CONTEXT.create_program_with_source(SOURCE).build
end

RSpec.shared_context "with a driver" do
  let(:device) { Driver::DEVICE }
  let(:context) { Driver::CONTEXT }
  let(:queue) { context.create_command_queue(device) }
  let(:program) { Driver.program }
  let(:gate) { context.create_user_event }

  before do |example|
    needs = [example.metadata, *example.example_group.parent_groups.map(&:metadata)].flat_map { Array(_1[:needs]) }
    lack = needs.lazy.filter_map { Driver.lack(_1) }.first
    skip "this driver #{lack}" if lack
  end

  def build(source, options = nil) = context.create_program_with_source(source).build(options:)
  def buffer_of(*values) = context.create_buffer(4 * values.size, flags: OpenCL::Mem::COPY_HOST_PTR, host_ptr: ints(*values))
  def bytes_in(buffer) = ("\0".b * buffer.size).tap { queue.enqueue_read_buffer(buffer, _1, blocking: true) }
  def ints_in(buffer) = bytes_in(buffer).unpack("l*")

  def open_gate
    gate.set_status(OpenCL::COMPLETE)
    queue.finish
  end
end

RSpec.configure { _1.include_context "with a driver" }
