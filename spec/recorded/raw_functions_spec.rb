# frozen_string_literal: true

require_relative "helper"
require_relative "../support/specified"

RSpec.describe "the raw functions", :ffi do
  resource = FFI::Pointer.new(42)

  def logged(name, *args) = Recorder.calls { OpenCL.public_send(name, *args) }.grep(/#{name}\(/)

  %w[D3D10Objects D3D11Objects DX9MediaSurfaces EGLObjects].product(%w[Acquire Release]).each do |objects, verb|
    it "passes the objects of clEnqueue#{verb}#{objects}KHR" do
      name = "clEnqueue#{verb}#{objects}KHR"
      list = FFI::MemoryPointer.new(OpenCL::Mem).write_array_of_pointer([image])
      expect(logged(name, queue, 1, list, 0, nil, nil)).to eq(["#{name}(queue, 1, [image], 0, NULL)"])
    end
  end

  direct3d = %w[D3D10 D3D11].flat_map do |api|
    [["clCreateFrom#{api}BufferKHR", [[1, resource], "1, 42"]],
     *%w[2D 3D].map { ["clCreateFrom#{api}Texture#{_1}KHR", [[1, resource, 3], "1, 42, 3"]] }]
  end
  {
    **direct3d.to_h,
    "clCreateFromDX9MediaSurfaceKHR" => [[1, OpenCL::ADAPTER_D3D9_KHR, resource, 2], "1, 8224, 42, 2"],
    "clCreateFromEGLImageKHR" => [[resource, resource + 1, 4, nil], "42, 43, 4, NULL"],
    "clCreateEventFromEGLSyncKHR" => [[resource, resource + 1], "42, 43"]
  }.each do |name, (args, text)|
    it "passes the resource of #{name}" do
      expect(logged(name, context, *args, nil)).to eq(["#{name}(context, #{text})"])
    end
  end

  ffi_types = { "i" => "int32", "u" => "uint32", "b" => "uint64", "z" => "size_t", "p" => "pointer", "v" => "void", "s" => "string",
                "C" => "Context", "Q" => "CommandQueue", "P" => "Program", "E" => "Event" }
  functions = Specified.rows(:functions).flat_map do |source, result, letters, *names|
    parameters = letters.gsub(/[WA-]/, "W" => "upp", "A" => "zpp").scan(/\(.*\)|./)
    names.map { [:"cl#{_1}", source, result, parameters] }
  end

  it "declares the functions of the specification, each with its types and its source" do
    spelled = ->(type) { type.size == 1 ? ffi_types.fetch(type) : "(#{ffi_types.values_at(*type[1..-2].chars).join(",")})" }
    specified = functions.map { |name, source, *types| [name, [source == "exported", types.flatten.map(&spelled).join(" ")]] }
    expect(OpenCL.const_get(:RAW_FUNCTIONS).to_a).to match_array(specified)
  end

  functions.each do |name, _, result, parameters|
    next if name == :clSetCommandQueueProperty

    it "reaches #{name}, also through `include OpenCL`, and gives its result as it is" do
      args = parameters.map { _1.match?(/\A[iubz]/) ? 0 : nil }
      [OpenCL, Class.new.include(OpenCL).new].each do |receiver|
        Recorder.fail(name.name, OpenCL::OUT_OF_RESOURCES, 0, 1)
        expect(receiver.public_send(name, *args)).to eq({ "i" => OpenCL::OUT_OF_RESOURCES, "p" => FFI::Pointer::NULL }[result])
        expect(Recorder.failures_left).to eq(0)
      end
    end
  end

  it "asks for the devices that can share with Direct3D" do
    %w[clGetDeviceIDsFromD3D10KHR clGetDeviceIDsFromD3D11KHR].each do |name|
      expect(logged(name, platform, 1, resource, 2, 0, nil, host)).to eq(["#{name}(platform, 1, 42, 2, 0, NULL, ptr)"])
    end
    expect(logged("clGetDeviceIDsFromDX9MediaAdapterKHR", platform, 1, host, host, 2, 0, nil, host))
      .to eq(["clGetDeviceIDsFromDX9MediaAdapterKHR(platform, 1, ptr, ptr, 2, 0, NULL, ptr)"])
  end

  it "gives clUnloadCompiler no argument and clGetKernelSubGroupInfoKHR eight" do
    expect(logged("clUnloadCompiler")).to eq(["clUnloadCompiler()"])
    expect(logged("clGetKernelSubGroupInfoKHR", kernel, device, 0x2033, 1, "\x07", 8, host, nil))
      .to eq(["clGetKernelSubGroupInfoKHR(kernel, device, 8243, 1, 07, 8)"])
    expect(Recorder.calls { expect(OpenCL.unload_compiler).to be_nil }).to eq(["clUnloadCompiler()"])
  end

  it "raises INVALID_OPERATION for a function that the library lacks" do
    [OpenCL, Class.new.include(OpenCL).new].each do |receiver|
      expect { receiver.clSetCommandQueueProperty(queue, 0, 0, nil) }.to raise_cl(:INVALID_OPERATION, /clSetCommandQueueProperty/)
    end
  end

  it "looks extension functions up, by platform or through the loader" do
    signature = ["clTerminateContextKHR", :cl_int, [OpenCL::Context]]
    found = [OpenCL.get_extension_function(*signature), platform.get_extension_function(*signature),
             OpenCL.get_extension_function_for_platform(platform, *signature)]
    expect(Recorder.calls { found.each { _1.call(context) } }.grep(/Terminate/)).to eq(["clTerminateContextKHR(context)"] * 3)
    expect(platform.get_extension_function("clAbsent", :cl_int, [])).to be_nil
  end

  it "attaches an extension function, or warns" do
    OpenCL.attach_extension_function("clMemFreeINTEL", :cl_int, [OpenCL::Context, :pointer])
    expect(logged("clMemFreeINTEL", context, OpenCL.clSVMAlloc(context, 0, 8, 0))).to eq(["clMemFreeINTEL(context, ptr)"])
    expect { OpenCL.attach_extension_function("clAbsent", :cl_int, []) }.to output(/clAbsent/).to_stderr
  end
end
