# frozen_string_literal: true

require_relative "helper"

RSpec.describe "images" do
  let(:format) { OpenCL::ImageFormat.new(OpenCL::ChannelOrder::RGBA, OpenCL::ChannelType::UNSIGNED_INT8) }
  let(:pixels) { ints(*1..24) }
  let(:from_host) { { flags: OpenCL::Mem::COPY_HOST_PTR, host_ptr: pixels } }
  let(:image) { context.create_image_2d(format, 4, 3, from_host) }

  def layered(type, *extent) = context.create_image(format, OpenCL::ImageDesc.new(type, *extent), from_host)

  def pixels_in(image, count, **options)
    ints(*[0] * count).tap { queue.enqueue_read_image(image, _1, blocking: true, **options) }.read_array_of_int(count)
  end

  it "describe themselves" do
    expect(context.supported_image_formats(OpenCL::Mem::IMAGE2D).map(&:to_s)).to include(format.to_s)
    expect(image).to have_attributes(width: 4, height: 3, depth: 0, element_size: 4, buffer: nil, type: OpenCL::Mem::IMAGE2D)
    expect(image.desc).to have_attributes(image_width: 4, image_height: 3, image_type: OpenCL::Mem::IMAGE2D, buffer: be_null)
    expect(layered(OpenCL::Mem::IMAGE2D_ARRAY, 4, 2, 0, 3).pixel_size).to eq(4)
  end

  it "are read from an origin to the far corner by default" do
    expect(pixels_in(context.create_image_1d(format, 5, from_host), 2, origin: [3])).to eq([4, 5])
    expect(pixels_in(image, 4, origin: [2, 1])).to eq([7, 8, 11, 12])
    expect(pixels_in(context.create_image_3d(format, 4, 3, 2, from_host), 2, origin: [3, 2, 0])).to eq([12, 24])
    expect(pixels_in(layered(OpenCL::Mem::IMAGE2D_ARRAY, 4, 2, 0, 3), 2, origin: [3, 1, 1])).to eq([16, 24])
  end

  it "are written, filled and copied" do
    flat = buffer_of(*[0] * 12)
    queue.enqueue_write_image(image, ints(-1, 0, -2), region: [1, 2], input_row_pitch: 8)
    queue.enqueue_fill_image(image, OpenCL::UInt4.new(99), origin: [2, 2])
    queue.enqueue_copy_image(image, image, src_origin: [3, 0], dst_origin: [1, 0], region: [1, 1])
    queue.enqueue_copy_buffer_to_image(buffer_of(0, 77), image, src_offset: 4, dst_origin: [0, 2], region: [1, 1])
    queue.enqueue_copy_image_to_buffer(image, flat)
    expect(ints_in(flat)).to eq([-1, 4, 3, 4, -2, 6, 7, 8, 77, 10, 99, 99])
  end

  it "refuse host memory, buffers and regions that do not fit" do
    short = ints(*[0] * 11)
    [-> { queue.enqueue_read_image(image, short) }, -> { queue.enqueue_write_image(image, pixels, input_row_pitch: 44) },
     -> { queue.enqueue_read_image(image, pixels, row_pitch: 8) }, -> { queue.enqueue_read_image(image, pixels, origin: [4]) },
     -> { queue.enqueue_read_image(image, pixels, origin: [(2**64) - 1], region: [2]) },
     -> { queue.enqueue_copy_image_to_buffer(image, buffer_of(0)) }, -> { queue.enqueue_map_image(image, 1, region: [5]) },
     -> { context.create_image_2d(format, 4, 3, from_host.merge(host_ptr: short)) },
     -> { context.create_image_3d(format, 4, 3, 2, from_host.merge(slice_pitch: 64)) }]
      .each_with_index { |call, at| expect(&call).to raise_cl(:INVALID_VALUE), "call #{at}" }
    expect { queue.enqueue_read_buffer(image, pixels) }.to raise_cl(:INVALID_MEM_OBJECT, /not a buffer/)
    expect { queue.enqueue_read_image(buffer_of(0), pixels) }.to raise_cl(:INVALID_MEM_OBJECT, /not an image/)
    expect { layered(OpenCL::Mem::IMAGE2D, 2, 2, 0, 0, 0, 0, 3) }.to raise_cl(:INVALID_IMAGE_DESCRIPTOR)
  end

  it "map their last pixel where the pitches say", needs: :layered_maps do
    layers = layered(OpenCL::Mem::IMAGE2D_ARRAY, 4, 2, 0, 3)
    _, pointer, row, slice = queue.enqueue_map_image(layers, OpenCL::MAP_READ, blocking: true)
    expect(pointer.get_int32((2 * slice) + row + 12)).to eq(24)
    queue.enqueue_unmap_mem_object(layers, pointer)
  end

  it "map every layer, and nothing past the end", needs: %i[layered_maps packed_maps] do
    sizes = [[image, {}], [image, { origin: [2, 1] }], [layered(OpenCL::Mem::IMAGE2D_ARRAY, 4, 2, 0, 3), {}],
             [layered(OpenCL::Mem::IMAGE1D_ARRAY, 6, 0, 0, 4), {}]].map do |mem, options|
      _, pointer, pitch = OpenCL.enqueue_map_image(queue, mem, OpenCL::MAP_READ, blocking: true, **options)
      # The pitch of a part is the driver's choice: the image's, or the part's own.
      size = options.empty? ? pointer.size : pointer.size - pitch
      [size, pointer.get_int32(pointer.size - 4)].tap { queue.enqueue_unmap_mem_object(mem, pointer) }
    end
    expect(sizes).to eq([[48, 12], [8, 12], [96, 24], [96, 24]])
  end

  it "lie over a buffer, which must be alive and large enough" do
    over = lambda { |buffer, width|
      desc = OpenCL::ImageDesc.new(OpenCL::Mem::IMAGE1D_BUFFER, width).tap { _1.buffer = buffer }
      context.create_image(format, desc)
    }
    line = apart { over.call(buffer_of(5, 6), 2) }
    collect
    expect([pixels_in(line, 2), line.buffer.size]).to eq([[5, 6], 8])
    expect { over.call(buffer_of(5), 2) }.to raise_cl(:INVALID_IMAGE_DESCRIPTOR, /smaller/)
  end

  it "are read by a kernel through a sampler that only the launch holds" do
    edge = build(<<~CL)
      kernel void edge(read_only image2d_t from, sampler_t how, global int *out) { out[0] = read_imageui(from, how, (int2)(9, 1)).x; }
    CL
    sampler = context.create_sampler(normalized_coords: false, addressing_mode: OpenCL::AddressingMode::CLAMP_TO_EDGE)
    expect(sampler).to have_attributes(normalized_coords: 0, normalized_coords?: false, filter_mode: OpenCL::FILTER_NEAREST)
    edge.edge(queue, 1, image, sampler, out = buffer_of(0))
    [[out, sampler, out], [image, out, out], [image, sampler, image], [image, OpenCL::Long1.new(8), out]].each do |args|
      expect { edge.edge(queue, 1, *args) }.to raise_cl(:INVALID_ARG_VALUE, /cannot be passed as/)
    end
    sampler.release
    expect(ints_in(out)).to eq([8])
  end
end
