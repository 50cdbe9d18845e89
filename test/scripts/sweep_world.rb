# frozen_string_literal: true

# The objects that the sweep of the binding works on, and right arguments for the methods that have several.
class SweepWorld
  include OpenCL

  OPTIONS = %i[size offset flags properties host_ptr event_wait_list origin region row_pitch slice_pitch input_row_pitch
               src_origin dst_origin src_offset dst_offset src_row_pitch dst_slice_pitch host_origin pattern_size
               local_work_size global_work_offset options device_list input_headers user_data alignment sizes args
               mem_list addressing_mode normalized_coords lod_min miplevel].freeze
  # These end the objects that the sweep goes on using, take a C address on trust, or are FFI's and Ruby's own.
  SKIPPED = /\A(release|free|cl[A-Z].*|autorelease=|method_missing|trace|.*extension_function.*)\z/
  SOURCE = "kernel void touch(global int *v, int n, local int *t) {}"
  # Method => its arguments, by the name of an object here. The module functions take their receiver first.
  ARGUMENTS = {
    /create_buffer|svm_alloc|host_mem_alloc/ => "64 options", /(device|shared)_mem_alloc/ => "device 64 options",
    /create_sub_buffer/ => "4640 region options", /create_command_queue/ => "device options", /create_pipe/ => "4 4 options",
    /create_image\z/ => "format desc options", /image_1d/ => "format 4 options", /image_2d/ => "format 4 4 options",
    /image_3d/ => "format 4 4 4 options", /create_sampler|build\z|compile\z|callback\z(?<!t_callback)|native_k|replay/ => "options",
    /supported_image/ => "4337 options", /with_source/ => "source", /with_binary/ => "device binary",
    /link_program/ => "compiled options", /set_(event_)?callback/ => "0 options", /create_from_gl/ => "1 1 options",
    /(read|write)_buffer\z/ => "buffer host options", /(read|write)_buffer_rect/ => "buffer host triple options",
    /copy_buffer\z/ => "buffer other options", /copy_buffer_rect/ => "buffer other triple options",
    /(read|write|fill)_image/ => "image host options", /copy_image\z/ => "image image options",
    /image_to_buffer/ => "image buffer options", /buffer_to_image/ => "buffer image options",
    /fill_buffer/ => "buffer scalar options", /map_buffer/ => "buffer 1 options", /map_image/ => "image 1 options",
    /unmap_mem/ => "buffer host options", /migrate_mem_objects|gl_objects/ => "buffer options",
    /ndrange_kernel/ => "kernel 1 options", /enqueue_task/ => "kernel options", /marker|barrier|for_events/ => "event",
    /svm_memcpy|memcpy_intel/ => "svm host options", /svm_memfill|fill_intel/ => "svm scalar options",
    /svm_map|advise/ => "svm 1 options", /svm_unmap|svm_migrate|migrate_mem_intel/ => "svm options",
    /set_arg\z/ => "1 scalar 4", /set_args/ => "buffer 1 local", /set_arg_.*pointer/ => "0 svm",
    /with_args|touch/ => "queue 1 buffer 1 local options", /suggested/ => "queue 1 options", /special/ => "1 scalar 4",
    /sub_groups?_.*ndrange|for_sub_group/ => "1 device", /create_context\z/ => "device options",
    /context_from_type/ => "2 options", /to_na/ => "host 3 256"
  }.freeze

  attr_reader :device, :context, :queue, :program, :kernel, :buffer, :other, :image, :host, :event, :compiled

  def initialize
    @device = OpenCL.platforms.first.devices.first
    @context = OpenCL.create_context(device)
    @queue = context.create_command_queue(device)
    @program, @compiled = %i[build compile].map { context.create_program_with_source(source).send(_1) }
    @buffer, @other = Array.new(2) { context.create_buffer(1024) }
    @kernel = program.create_kernel(:touch).tap { _1.set_args(buffer, 1, local) }
    @image = context.create_image(format, desc)
    @host = FFI::MemoryPointer.new(1024)
    @event = queue.enqueue_marker
  end

  def source = SOURCE
  def options = {}
  def triple = [2, 2, 2]
  def local = [nil, 4]
  def scalar = Int1.new(1)
  def region = BufferRegion.new(0, 8)
  def format = ImageFormat.new(RGBA, FLOAT)
  def desc = ImageDesc.new(Mem::IMAGE2D, 4, 4)
  def binary = @binary ||= program.binaries.first.last
  def svm = @svm ||= context.svm_alloc(64)

  def receivers
    handles = [device.platform, device, context, queue, buffer, image, context.create_sampler, program, kernel, event]
    handles += [queue.record { _1.enqueue_copy_buffer(buffer, other) }] if device.extensions.include?("cl_khr_command_buffer")
    [OpenCL, *handles, *handles.map { _1.dup.tap(&:release) }, *handles.map(&:class), kernel.args.first, svm, BufferPool,
     BufferPool.new(context), Error, Error::INVALID_VALUE, Half, Version, Version.new(1), FilterMode, Mem::Flags.new,
     FilterMode.new(FILTER_LINEAR), UUID, UUID.new, ImageDesc, desc, Float4, Float4.new, Half2, Int1, NArray, ANArray]
  end

  def extra_methods(receiver)
    return [:touch] if receiver.is_a?(Program) && !receiver.released?

    receiver.is_a?(Class) && ![NArray, UUID].include?(receiver) ? [:new] : []
  end

  def wrong_values
    nested = [].tap { _1 << _1 }
    [nil, true, -1, 0, 3, 2**31, 2**40, 2**63, (2**64) - 1, 2**64, -2**70, 1.5, ::Float::NAN, "", "te\0xt", :name, [], [nil],
     [-1, 2**62], [2**63] * 3, nested, { a: nil }, Object.new, NArray.object(2), FFI::Pointer::NULL, FFI::MemoryPointer.new(2),
     FFI::MemoryPointer.new(8).tap(&:free), context.svm_alloc(8).tap(&:free), Long1.new(7), ImageDesc.new(1, 2**62, 5),
     device, context, queue, image, buffer, kernel, *[buffer, event, queue, device].map { _1.dup.tap(&:release) }]
  end

  def right_arguments(receiver, name)
    words = ARGUMENTS.find { |pattern, _| name.match?(pattern) }&.last&.split || []
    args = words.map { Integer(_1, exception: false) || public_send(_1) }
    owner = [queue, context, kernel, program, event, device, buffer].find { _1.class.method_defined?(name) } if receiver.equal?(OpenCL)
    owner ? [owner, *args] : args
  end

  def with_wrong_options(_receiver, _name, right, wrong)
    return [] unless right.last.is_a?(Hash)

    OPTIONS.product(wrong).map { [*right[0..-2], right.last.merge([_1].to_h)] }
  end

  def title(object) = object.inspect

  def check = must_still_work(queue)

  # Gives back at once what an accepted call made, since it may be huge.
  def call(receiver, name, args)
    result = receiver.public_send(name, *args) { nil }
    result.free if result.is_a?(Pointer) && result.respond_to?(:free) && !(result.address - svm.address).between?(0, 64)
  end
end
