# frozen_string_literal: true

module OpenCL
  class CommandQueue
    # The queue's methods that are written in Rust. This file is read by YARD and never loaded.

    # @!macro [new] waits
    #   @option options [Event, Array<Event>] :event_wait_list events that must be complete first
    #   @return [Event]

    # @!macro [new] host_memory
    #   @param ptr [String, NArray, Numo::NArray, IO::Buffer, FFI::Pointer, FFI::Struct, #to_ptr] or any MemoryView

    # @!macro [new] reads
    #   @!macro host_memory
    #   @option options [Boolean] :blocking (false) return only when it is done; also `:blocking_read`
    #   @!macro waits

    # @!macro [new] writes
    #   @!macro host_memory
    #   @option options [Boolean] :blocking (false) return only when it is done; also `:blocking_write`
    #   @!macro waits

    # @!macro [new] span
    #   @option options [Integer] :offset (0) in the buffer, in bytes
    #   @option options [Integer] :size (what fits both) in bytes

    # @!macro [new] rectangle
    #   @param region [Array<Integer>] width in bytes, then rows and slices, which are 1 if left out

    # @!macro [new] area
    #   @option options [Array<Integer>] :origin (zeros) in pixels
    #   @option options [Array<Integer>] :region (up to the far corner) in pixels

    # @!method finish
    #   Waits until every command is done. Other threads run meanwhile, and an interrupt ends the wait.
    #   @return [self]

    # @!method flush
    #   Sends the commands to the device, without waiting for them.
    #   @return [self]

    # @!method enqueue_ndrange_kernel(kernel, global_work_size, options = {})
    #   Launches a kernel with the arguments that were last set.
    #   @param global_work_size [Integer, Array<Integer>] the work items, in one to three dimensions
    #   @option options [Integer, Array<Integer>] :local_work_size (the driver's choice) the work items of a group
    #   @option options [Integer, Array<Integer>] :global_work_offset (zeros) the first global ID
    #   @option options [Boolean] :round_up (false) make the global size a multiple of the local size, if one is given
    #   @!macro waits

    # @!method enqueue_task(kernel, options = {})
    #   Launches one work item.
    #   @option options [Integer, Array<Integer>] :global_work_offset (0) its global ID
    #   @!macro waits

    # @!method enqueue_marker(events = [])
    #   @param events [Event, Array<Event>]
    #   @return [Event] one that completes with those events or, given none, with every earlier command

    # @!method enqueue_barrier(events = [])
    #   A marker that also holds back every later command.
    #   @param events [Event, Array<Event>]
    #   @return [Event, nil] nil before OpenCL 1.2

    # @!method enqueue_wait_for_events(events = [])
    #   The same as {#enqueue_barrier}.
    #   @return [Event, nil]

    # @!method enqueue_read_buffer(buffer, ptr, options = {})
    #   Copies from a buffer to host memory.
    #   @!macro span
    #   @!macro reads

    # @!method enqueue_write_buffer(buffer, ptr, options = {})
    #   Copies from host memory to a buffer.
    #   @!macro span
    #   @!macro writes

    # @!method enqueue_copy_buffer(src_buffer, dst_buffer, options = {})
    #   Copies between buffers.
    #   @option options [Integer] :src_offset (0) in bytes
    #   @option options [Integer] :dst_offset (0) in bytes
    #   @option options [Integer] :size (what fits both) in bytes
    #   @!macro waits

    # @!method enqueue_fill_buffer(buffer, pattern, options = {})
    #   Repeats a pattern through a buffer.
    #   @param pattern [FFI::Struct, FFI::Pointer, String, NArray] of 1, 2, 4 ... or 128 bytes, such as a {Float1}
    #   @option options [Integer] :pattern_size (all of the pattern) in bytes
    #   @option options [Integer] :offset (0) in bytes
    #   @option options [Integer] :size (whole patterns up to the end) in bytes
    #   @!macro waits

    # @!method enqueue_read_buffer_rect(buffer, ptr, region, options = {})
    #   Copies a rectangle or box from a buffer to host memory.
    #   @!macro rectangle
    #   @option options [Array<Integer>] :buffer_origin (zeros) in bytes, rows and slices; also `:src_origin`
    #   @option options [Integer] :buffer_row_pitch (no padding) in bytes; also `:src_row_pitch`
    #   @option options [Integer] :buffer_slice_pitch (no padding) in bytes; also `:src_slice_pitch`
    #   @option options [Array<Integer>] :host_origin (zeros) in bytes, rows and slices; also `:dst_origin`
    #   @option options [Integer] :host_row_pitch (no padding) in bytes; also `:dst_row_pitch`
    #   @option options [Integer] :host_slice_pitch (no padding) in bytes; also `:dst_slice_pitch`
    #   @!macro reads

    # @!method enqueue_write_buffer_rect(buffer, ptr, region, options = {})
    #   Copies a rectangle or box from host memory to a buffer.
    #   @!macro rectangle
    #   @option options [Array<Integer>] :buffer_origin (zeros) in bytes, rows and slices; also `:dst_origin`
    #   @option options [Integer] :buffer_row_pitch (no padding) in bytes; also `:dst_row_pitch`
    #   @option options [Integer] :buffer_slice_pitch (no padding) in bytes; also `:dst_slice_pitch`
    #   @option options [Array<Integer>] :host_origin (zeros) in bytes, rows and slices; also `:src_origin`
    #   @option options [Integer] :host_row_pitch (no padding) in bytes; also `:src_row_pitch`
    #   @option options [Integer] :host_slice_pitch (no padding) in bytes; also `:src_slice_pitch`
    #   @!macro writes

    # @!method enqueue_copy_buffer_rect(src_buffer, dst_buffer, region, options = {})
    #   Copies a rectangle or box between buffers.
    #   @!macro rectangle
    #   @option options [Array<Integer>] :src_origin (zeros) in bytes, rows and slices
    #   @option options [Integer] :src_row_pitch (no padding) in bytes
    #   @option options [Integer] :src_slice_pitch (no padding) in bytes
    #   @option options [Array<Integer>] :dst_origin (zeros) in bytes, rows and slices
    #   @option options [Integer] :dst_row_pitch (no padding) in bytes
    #   @option options [Integer] :dst_slice_pitch (no padding) in bytes
    #   @!macro waits

    # @!method enqueue_read_image(image, ptr, options = {})
    #   Copies pixels to host memory.
    #   @!macro area
    #   @option options [Integer] :row_pitch (no padding) of the host memory, in bytes
    #   @option options [Integer] :slice_pitch (no padding) of the host memory, in bytes
    #   @!macro reads

    # @!method enqueue_write_image(image, ptr, options = {})
    #   Copies pixels from host memory.
    #   @!macro area
    #   @option options [Integer] :input_row_pitch (no padding) of the host memory, in bytes
    #   @option options [Integer] :input_slice_pitch (no padding) of the host memory, in bytes
    #   @!macro writes

    # @!method enqueue_copy_image(src_image, dst_image, options = {})
    #   Copies pixels between images of one format.
    #   @option options [Array<Integer>] :src_origin (zeros) in pixels
    #   @option options [Array<Integer>] :dst_origin (zeros) in pixels
    #   @option options [Array<Integer>] :region (what fits both) in pixels
    #   @!macro waits

    # @!method enqueue_copy_image_to_buffer(src_image, dst_buffer, options = {})
    #   Copies pixels into a buffer, with no padding.
    #   @option options [Array<Integer>] :src_origin (zeros) in pixels
    #   @option options [Array<Integer>] :region (up to the far corner) in pixels
    #   @option options [Integer] :dst_offset (0) in bytes
    #   @!macro waits

    # @!method enqueue_copy_buffer_to_image(src_buffer, dst_image, options = {})
    #   Copies pixels with no padding out of a buffer.
    #   @option options [Integer] :src_offset (0) in bytes
    #   @option options [Array<Integer>] :dst_origin (zeros) in pixels
    #   @option options [Array<Integer>] :region (up to the far corner) in pixels
    #   @!macro waits

    # @!method enqueue_fill_image(image, fill_color, options = {})
    #   Sets pixels to one color.
    #   @param fill_color [Float4, Int4, UInt4] or other host memory; the channels that it lacks are zero
    #   @!macro area
    #   @!macro waits

    # @!method enqueue_migrate_mem_objects(mem_objects, options = {})
    #   Moves memory objects to this queue's device, or to the host.
    #   @param mem_objects [Mem, Array<Mem>]
    #   @option options [Integer, Array<Integer>] :flags (0) from {Mem::MigrationFlags}
    #   @!macro waits

    # @!method enqueue_acquire_gl_objects(mem_objects, options = {})
    #   Takes objects over from GL, for the commands that follow.
    #   @param mem_objects [Mem, Array<Mem>]
    #   @!macro waits

    # @!method enqueue_release_gl_objects(mem_objects, options = {})
    #   Hands objects back to GL.
    #   @param mem_objects [Mem, Array<Mem>]
    #   @!macro waits
  end
end
