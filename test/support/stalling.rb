# frozen_string_literal: true

require "fileutils"
require_relative "helper"

# Runs scripts on NVIDIA's driver, or else on the system's with NVIDIA's manners.
module Stalling
  BENCH = <<~RUBY
    require "timeout"
    context, queue, spinner = workbench
    program = context.create_program_with_source(%w[count first].map { "kernel void \#{_1}(global int *v) { v[0]++; }" }).build
    other = context.create_command_queue(queue.device)
    spun, known, spare = Array.new(3) { context.create_buffer(64, flags: OpenCL::Mem::COPY_HOST_PTR, host_ptr: NArray.int(16)) }
    host = NArray.int(16)
    svm = context.svm_alloc(64)
    [spare, *[known] * 1100].each { program.count(queue, 1, _1) }
    spinner.spin(queue, 1, spun, 1)
    queue.finish
  RUBY
  FRESH = "context.create_buffer(64, flags: OpenCL::Mem::%s_HOST_PTR, host_ptr: NArray.int(16))"
  HELPERS = <<~RUBY
    def bounded; Timeout.timeout(0.05) { yield }; rescue Timeout::Error; end

    # The user event behind which `queue` now has a thousand of the block's commands.
    def held_back(queue, &command)
      queue.context.create_user_event.tap { |gate| queue.enqueue_marker(gate) && 1000.times(&command) }
    end
  RUBY

  def self.driver
    @driver ||= begin
      vendor, = Open3.capture2(*ProcessTest::RUBY, "-ropencl_ruby_ffi", "-e", "print OpenCL.platforms.first.vendor")
      vendor.start_with?("NVIDIA") ? {} : { "LIBOPENCL_SO" => staller }
    end
  end

  def self.staller
    File.join(FileUtils.mkdir_p("#{ProcessTest::ROOT}/tmp").first, "libstaller.so").tap do |path|
      system("cc", "-Wall", "-Werror", "-shared", "-fPIC", "-o", path, "#{__dir__}/staller.c",
             "-Wl,--no-as-needed", "-l:libOpenCL.so.1", exception: true)
    end
  end

  def bench(code) = script("#{HELPERS}#{BENCH}#{code}", env: Stalling.driver, seconds: 30)
end
