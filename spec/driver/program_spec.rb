# frozen_string_literal: true

require_relative "helper"

RSpec.describe "programs" do
  let(:buffer) { buffer_of(0) }
  let(:put) { "kernel void put(global int *v, int n) { v[0] = VALUE + n; }" }

  def result(program) = program.put(queue, 1, buffer, 1).then { ints_in(buffer).first }

  it "keep their source and options as they were given" do
    built = build(put, "-DVALUE=4")
    expect([result(built), built.source, built.num_kernels, built.kernel_names]).to eq([5, put, 1, ["put"]])
    expect(built.build_options.map { |owner, text| [owner, text.strip] }).to eq([[device, "-DVALUE=4"]])
    expect([built.build_status, built.binary_type].map { _1.assoc(device).last.name }).to eq(%w[SUCCESS EXECUTABLE])
  end

  it "take source as editors save it" do
    text = "// é ü\r\n#define VALUE \\\r\n 6\r\n#{put}\r\n"
    [text, "\uFEFF#{text}", "\uFEFF#{text}".b, text.encode("ISO-8859-1"), "\uFEFF#{text}".encode("UTF-16LE"),
     ["", "\uFEFF#define VALUE 6\n", "\uFEFF#{put}"]].each { expect(result(build(_1))).to eq(7) }
  end

  it "put the compiler's log in the error, and still call the block" do
    broken = context.create_program_with_source("kernel void k(global int *v) { v[0] = naïve_name; }")
    told = []
    expect { broken.build { told << _1 } }.to raise_cl(:BUILD_PROGRAM_FAILURE, /\(-11\) in clBuildProgram.*ve_name/m)
    expect(told).to eq([broken])
    expect(broken.build_log.first.last).to include("ve_name")
    expect { broken.compile }.to raise_error(OpenCL::Error, /clCompileProgram.*ve_name/m)
  end

  it "call a block when they are built" do
    told = []
    OpenCL.build_program(context.create_program_with_source(put), { options: "-DVALUE=1", user_data: ints(3) }) do |built, data|
      told << [built.kernel_names, data.read_int]
    end
    expect(told).to eq([[["put"], 3]])
  end

  it "may have a kernel with no parameters" do
    built = build("kernel void none() {}", "-DUNUSED")
    expect(built.none(queue, 1).wait.command_execution_status).to eq(OpenCL::COMPLETE)
    expect(built.build_options.first.last.strip).to eq("-DUNUSED")
  end

  it "refuse to list kernels when they have none" do
    expect { build("int f() { return 1; }").kernels }.to raise_cl(:INVALID_VALUE, /no kernels/)
  end

  it "compile with headers, and link" do
    header = context.create_program_with_source("int twice(int);\n#define VALUE twice(10)\n")
    user = context.create_program_with_source("#include \"h.h\"\n#{put}").compile(input_headers: { "h.h" => header })
    library = context.create_program_with_source("int twice(int x) { return 2 * x; }").compile
    expect(result(context.link_program([user, library]))).to eq(21)
  end

  it "report a failed link", needs: :link_errors do
    twins = Array.new(2) { context.create_program_with_source("int twin(void) { return 1; }").compile }
    expect { context.link_program(twins) }.to raise_cl(:LINK_PROGRAM_FAILURE, /clLinkProgram/)
  end

  it "reload from their binaries" do
    reloaded, statuses = context.create_program_with_binary(device, build(put, "-DVALUE=8").binaries.first.last)
    reloaded.build.put(queue, 1, buffer, OpenCL::Int1.new(1))
    expect([statuses, ints_in(buffer)]).to eq([[[device, 0]], [9]])
  end

  it "call the new kernel after a rebuild, through any handle" do
    built = build(put, "-DVALUE=1")
    expect(result(built)).to eq(2)
    queue.finish
    apart { built.create_kernel(:put).program }.build(options: "-DVALUE=10")
    expect(result(built)).to eq(11)
  end

  it "let other threads run, and use them, during a build" do
    building = context.create_program_with_source("#{put} // #{rand} #{Process.pid}")
    builder = Thread.new { building.build(options: "-DVALUE=2") }
    Thread.pass until builder.stop?
    expect(result(building)).to eq(3)
    builder.join
  end

  it "come from SPIR-V", needs: :il do
    # kernel void put(global int *v, int n) { *v = n; }
    words = [0x07230203, 0x10000, 0, 10, 0, 0x20011, 4, 0x20011, 6, 0x3000E, 2, 2, 0x4000F, 6, 5, "put\0".unpack1("L"),
             0x20013, 1, 0x40015, 2, 32, 0, 0x40020, 3, 5, 2, 0x50021, 4, 1, 3, 2, 0x50036, 1, 5, 0, 4,
             0x30037, 3, 6, 0x30037, 2, 7, 0x200F8, 8, 0x3003E, 6, 7, 0x100FD, 0x10038].pack("L*")
    built = context.create_program_with_il(words).build
    built.put(queue, 1, buffer, OpenCL::Int1.new(12))
    expect([ints_in(buffer), built.il]).to eq([[12], words])
  end

  it "come from built-in kernels", needs: :built_in_kernels do
    names = device.built_in_kernels.first(2)
    expect(context.create_program_with_built_in_kernels(device, names).devices).to eq([device])
    expect { context.create_program_with_built_in_kernels(device, [*names, "absent"]) }.to raise_cl(:INVALID_VALUE)
  end

  it "have their kernels as methods, even one named like a new method" do
    expect(program).to respond_to(:axpy)
    program.send(:release, queue, [1], buffer)
    expect([ints_in(buffer), program.released?]).to eq([[42], false])
    expect { program.absent(queue, 1) }.to raise_error(NoMethodError, /absent/)
    expect([[program].flatten, program.kernels.map(&:to_s).sort]).to eq([[program], %w[axpy bump release reverse]])
  end
end
