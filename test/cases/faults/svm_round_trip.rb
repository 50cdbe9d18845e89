# frozen_string_literal: true

# Shared virtual memory can be mapped, offset, passed to a kernel and freed.
require_relative "../../support/case"

context, queue = open_device
program = context.create_program_with_source("kernel void bump(global int *v) { v[get_global_id(0)] += 100; }").build
svm = context.svm_alloc(256)

queue.enqueue_svm_map(svm, OpenCL::MapFlags::WRITE, blocking: true)
svm.write_array_of_int32((0...64).to_a)
queue.enqueue_svm_unmap(svm)

program.bump(queue, [32], svm + 128)

queue.enqueue_svm_map(svm, OpenCL::MapFlags::READ, blocking: true)
result = svm.read_array_of_int32(64)
queue.enqueue_svm_unmap(svm)
queue.finish
svm.free
abort "wrong data: #{result}" unless result == (0...32).to_a + (132...164).to_a
puts "ok"
