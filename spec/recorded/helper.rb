# frozen_string_literal: true

require_relative "../support/recorder"
require_relative "../support/helpers"
require_relative "../support/coverage"
require_relative "../support/without_ffi_calls"

RSpec.shared_context "with the recorder" do
  let(:kind) { :full }
  let(:platform) { OpenCL.platforms[Recorder::PLATFORMS.index(kind)] }
  let(:device) { platform.devices.first }
  let(:context) { OpenCL.create_context(device) }
  let(:queue) { context.create_command_queue(device) }
  let(:buffer) { context.create_buffer(64) }
  let(:format) { OpenCL::ImageFormat.new(OpenCL::RGBA, OpenCL::UNORM_INT8) }
  let(:image) { context.create_image_2d(format, 8, 8) }
  let(:program) { context.create_program_with_source("source") }
  let(:kernel) { program.create_kernel("k") }
  let(:event) { queue.enqueue_marker }
  let(:host) { FFI::MemoryPointer.new(1024) }
  let(:svm) { context.svm_alloc(64) }
  let(:usm) { context.host_mem_alloc_intel(64) }

  before { Recorder.reset }
  after { expect(Recorder.misuses).to eq(0) }
end

# Specs of the form: this method, with these arguments, makes exactly these C calls.
module CallSpecs
  FUNCTIONS = OpenCL.const_get(:MODULE_FUNCTIONS).flat_map do |type, entries|
    entries.map { |entry| entry.split("=").then { [type, _1.first, type.instance_method(_1.last)] } }
  end.freeze

  # The block gives the arguments. Each module function for the method must make the same calls.
  def sends(receiver, method, *expected, gives: nil, &arguments)
    it "#{receiver}.#{method} makes #{expected.join(", ")}" do
      subject = send(receiver)
      forms = FUNCTIONS.select do |type, _, own|
        subject.is_a?(type) && own == type.instance_method(own.name) && own.original_name == method
      end
      [[subject, method], *forms.map { |_, name, _| [OpenCL, name, subject] }].each do |target, name, *first|
        args = arguments ? instance_exec(&arguments) : []
        result = nil
        expect(Recorder.calls { result = target.public_send(name, *first, *args) }).to eq(expected)
        expect(result).to match(gives == :self ? subject : gives) if gives
      end
    end
  end
end

RSpec.configure do |config|
  config.include_context "with the recorder"
  config.extend CallSpecs
end
