# frozen_string_literal: true

# Edits a grid through fills, offsets, rectangular copies, a sub-buffer and mapped memory.
require_relative "../../support/case"

device = OpenCL.platforms.first.devices.first
context = OpenCL.create_context(device)
queue = context.create_command_queue(device)
fetch = lambda do |buffer|
  NArray.int(buffer.size / 4).tap { |host| queue.enqueue_read_buffer(buffer, host, blocking: true) }.to_a
end

side = 8
pitch = side * 4
grid = context.create_buffer(side * pitch)
queue.enqueue_fill_buffer(grid, OpenCL::Int1.new(-1))
queue.enqueue_fill_buffer(grid, OpenCL::Int2.new(7, 8), offset: pitch * 7)
expected = NArray.int(side, side).fill!(-1)
expected[true, 7] = [7, 8] * 4
same "filled", fetch.call(grid), expected.flatten.to_a

tile = NArray.to_na([[1, 2, 3], [4, 5, 6]])
queue.enqueue_write_buffer_rect(grid, tile, [12, 2, 1], buffer_origin: [8, 3, 0], buffer_row_pitch: pitch, blocking: true)
expected[2..4, 3..4] = tile
same "tile written", fetch.call(grid), expected.flatten.to_a

corner = NArray.int(2, 2)
queue.enqueue_read_buffer_rect(grid, corner, [8, 2, 1], src_origin: [16, 4], src_row_pitch: pitch, blocking_read: true)
same "corner read", corner.to_a, [[6, -1], [-1, -1]]

packed = context.create_buffer(24)
queue.enqueue_copy_buffer_rect(grid, packed, [12, 2, 1], src_origin: [8, 3, 0], src_row_pitch: pitch)
same "tile packed", fetch.call(packed), [1, 2, 3, 4, 5, 6]
queue.enqueue_copy_buffer(grid, packed, src_offset: pitch * 7, dst_offset: 16)
same "copy stops at the shorter end", fetch.call(packed), [1, 2, 3, 4, 7, 8]
queue.enqueue_write_buffer(packed, NArray.to_na([90, 91]), offset: 4, size: 8, blocking_write: true)
same "partial write", fetch.call(packed), [1, 90, 91, 4, 7, 8]

align = device.mem_base_addr_align / 8
parent = context.create_buffer(align * 3, flags: OpenCL::Mem::ALLOC_HOST_PTR)
_, memory = queue.enqueue_map_buffer(parent, OpenCL::MapFlags::WRITE_INVALIDATE_REGION, blocking: true)
same "mapping length", memory.size, parent.size
same "map count", parent.map_count, 1
NArray.to_na(memory, NArray::INT).indgen!
queue.enqueue_unmap_mem_object(parent, memory)

middle = parent.create_sub_buffer(OpenCL::BUFFER_CREATE_TYPE_REGION, OpenCL::BufferRegion.new(align, align))
same "sub-buffer placement", [middle.offset, middle.size], [align, align]
same "sub-buffer parent", middle.associated_memobject.to_ptr.address, parent.to_ptr.address
same "a whole buffer has no parent", parent.associated_memobject, nil
ints = align / 4
same "sub-buffer contents", fetch.call(middle), (ints...(2 * ints)).to_a
context.create_program_with_source("kernel void negate(global int *v) { v[get_global_id(0)] *= -1; }").build.negate(queue, [ints], middle)
queue.enqueue_migrate_mem_objects([parent], flags: OpenCL::Mem::MigrationFlags::HOST)

mapped, memory = queue.enqueue_map_buffer(parent, OpenCL::MapFlags::READ, offset: align - 4, size: 12)
OpenCL.wait_for_events(mapped)
same "edge of the negated part", memory.read_array_of_int32(3), [ints - 1, -ints, -ints - 1]
queue.enqueue_unmap_mem_object(parent, memory)
queue.finish
same "map count after unmapping", parent.map_count, 0

puts "ok"
