# frozen_string_literal: true

# Sums blocks of a vector in local memory, setting arguments by hand and querying the kernel.
require_relative "../../support/case"

SOURCE = <<~CL
  kernel void block_sums(global const int *values, global int *sums, local int *scratch) {
    size_t me = get_local_id(0);
    scratch[me] = values[get_global_id(0)] * WEIGHT;
    for (size_t stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (me < stride) scratch[me] += scratch[me + stride];
    }
    if (me == 0) sums[get_group_id(0)] = scratch[0];
  }
  __attribute__((reqd_work_group_size(1, 1, 1)))
  kernel void total(global int *sums, int n) { for (int i = 1; i < n; i++) sums[0] += sums[i]; }
CL

device = OpenCL.platforms.first.devices.first
context = OpenCL.create_context([device])
queue = context.create_command_queue(device)
program = context.create_program_with_source(SOURCE).build(options: "-DWEIGHT=3 -cl-kernel-arg-info")
same "kernel names", program.kernel_names.sort, %w[block_sums total]
same "kernel objects", program.kernels.map(&:name).sort, %w[block_sums total]

kernel = program.create_kernel("block_sums")
same "argument count", kernel.num_args, 3
same "argument names", kernel.args.map(&:name), %w[values sums scratch]
same "address spaces", kernel.args.map { |arg| arg.address_qualifier.to_s }, %w[GLOBAL GLOBAL LOCAL]
same "argument type", kernel.args.first.type_name, "int*"
check "group fits", kernel.work_group_size(device) >= 16
check "preferred multiple", kernel.preferred_work_group_size_multiple.positive?

values = NArray.int(128).indgen!
input = context.create_buffer(128 * 4, flags: [OpenCL::Mem::READ_ONLY, OpenCL::Mem::COPY_HOST_PTR], host_ptr: values)
output = context.create_buffer(8 * 4)
sums = NArray.int(8)
expected = values.to_a.each_slice(16).map { |block| block.sum * 3 }

kernel.set_arg(0, input)
kernel.args[1].set(output)
kernel.set_arg(2, nil, 16 * OpenCL::Int.size)
queue.enqueue_ndrange_kernel(kernel, [128], local_work_size: [16])
queue.enqueue_read_buffer(output, sums, blocking: true)
same "block sums", sums.to_a, expected

kernel.set_args(input, output, [nil, 64])
queue.enqueue_ndrange_kernel(kernel, [64], local_work_size: [16], global_work_offset: [64])
queue.enqueue_read_buffer(output, sums, blocking: true)
same "second half moved to the front", sums.to_a, expected[4, 4] * 2

total = program.create_kernel(:total)
same "required group size", total.compile_work_group_size, [1, 1, 1]
total.set_args(output, OpenCL::Int1.new(4))
queue.enqueue_task(total)
queue.enqueue_read_buffer(output, sums, blocking: true, size: 4)
same "total of the second half", sums[0], expected[4, 4].sum

puts "ok"
