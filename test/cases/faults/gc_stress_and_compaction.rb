# frozen_string_literal: true

# Handles, arguments and transfers stay correct under GC.stress and after heap compaction.
require_relative "../../support/case"

context, queue = open_device
program = context.create_program_with_source(<<~CL).build
  kernel void scale(global int *v, int2 by) { v[get_global_id(0)] *= by.x + by.y; }
CL
source = NArray.int(64).indgen!
result = NArray.int(64)
held = { queue:, program:, buffer: context.create_buffer(256) }
GC.verify_compaction_references(toward: :empty)

GC.stress = 1 # a minor collection at every allocation
written = held[:queue].enqueue_write_buffer(held[:buffer], source)
scaled = held[:program].scale(held[:queue], [64], held[:buffer], OpenCL::Int2.new(1, 2), event_wait_list: [written])
held[:queue].enqueue_read_buffer(held[:buffer], result, event_wait_list: [scaled])
GC.stress = false
GC.compact
held[:queue].finish

abort "wrong data" unless result == source * 3
abort "wrong owner" unless held[:buffer].context.to_ptr.address == context.to_ptr.address
puts "ok"
