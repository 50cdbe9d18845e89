# frozen_string_literal: true

# A script's own top-level names, defined before the require, change nothing. ffi takes SIZE for that of a pointer.
SIZE = 1024
N = WIDTH = HEIGHT = DEPTH = COUNT = TYPE = NAME = DEVICES = PLATFORM = VERSION = 3
Object.const_set(:Numo, 3)
Pointer = Buffer = Image = Device = Event = Native = Class.new
NArray = Mutex # a class with a C struct of another shape

def size = 1024
def context = raise("the script's own method was called")

require "opencl_ruby_ffi"

def same(what, got, want) = got == want || abort("#{what}: got #{got.inspect}, wanted #{want.inspect}")

device = OpenCL.platforms.first.devices.first
context = OpenCL.create_context(device)
queue = context.create_command_queue(device)
same "the devices", [context.devices, context.num_devices], [[device], 1]
same "the size of a handle", OpenCL::Device.size, [0].pack("J").bytesize

program = context.create_program_with_source("kernel void put(global int *to, int n) { *to = n; }").build
buffer = context.create_buffer(4)
program.put(queue, [1], buffer, 7)
result = "\0".b * 4
queue.enqueue_read_buffer(buffer, result, blocking: true)
same "the result", result.unpack("l"), [7]

if device.image_support?
  image = context.create_image_2d(OpenCL::ImageFormat.new(OpenCL::RGBA, OpenCL::UNORM_INT8), 5, 3)
  same "an image's sides", [image.width, image.height], [5, 3]
end

begin
  queue.enqueue_write_buffer(buffer, Mutex.new)
  abort "a Mutex was taken for host memory"
rescue TypeError
  puts "ok"
end
