# frozen_string_literal: true

# Reports a failed build, links two compiled units, and reloads a program from its binary.
require_relative "../../support/case"

device = OpenCL.platforms.first.devices.first
context = OpenCL.create_context(device)
queue = context.create_command_queue(device)
buffer = context.create_buffer(16)
run = lambda do |program, name|
  program.create_kernel(name).enqueue_with_args(queue, [4], buffer)
  NArray.int(4).tap { |host| queue.enqueue_read_buffer(buffer, host, blocking: true) }.to_a
end

broken = context.create_program_with_source("kernel void oops(global int *v) { v[0] = never_declared; }")
begin
  broken.build
  raise "the build should have failed"
rescue OpenCL::Error::BUILD_PROGRAM_FAILURE => e
  check "error family", e.is_a?(OpenCL::Error) && e.is_a?(StandardError)
  same "error code and name", [e.code, e.name], [OpenCL::BUILD_PROGRAM_FAILURE, "BUILD_PROGRAM_FAILURE"]
  logged_device, log = broken.build_log.first
  same "log is per device", logged_device.name, device.name
  check "log names the mistake", log.include?("never_declared")
  same "status", broken.build_status.map { |_, status| status.name }, ["ERROR"]
end

library = context.create_program_with_source("int triple(int x) { return 3 * x; }").compile
user = context.create_program_with_source(["int triple(int x);",
                                           "kernel void use(global int *v) { v[get_global_id(0)] = triple(get_global_id(0)) + BIAS; }"])
user.compile(options: "-DBIAS=1")
same "compiled only", user.binary_type.first.last.name, "COMPILED_OBJECT"
linked = context.link_program([library, user])
same "linked", run.call(linked, "use"), [1, 4, 7, 10]

text = "kernel void halves(global int *v) { v[get_global_id(0)] = TOP >> get_global_id(0); }"
notified = []
original = context.create_program_with_source(text)
original.build(options: "-DTOP=80") { |program, _| notified << program.to_ptr.address }
200.times { notified.empty? ? sleep(0.01) : break }
same "build notification", notified, [original.to_ptr.address]
same "source is kept", original.source, text
check "options are kept", original.build_options.first.last.include?("TOP=80")

_, binary = original.binaries.first
same "binary length", [binary.bytesize], original.binary_sizes
same "binary encoding", binary.encoding, Encoding::BINARY
reloaded, statuses = context.create_program_with_binary([device], [binary])
same "load status", statuses.map(&:last), [OpenCL::SUCCESS]
same "reloaded", run.call(reloaded.build, :halves), [80, 40, 20, 10]

begin
  reloaded.create_kernel("absent")
  raise "there is no such kernel"
rescue OpenCL::Error::InvalidKernelName => e
  same "missing kernel", e.code, -46
end

puts "ok"
