# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Where work runs", needs: :host do
  let(:size) { 100_000 }
  let(:large) { SFloat.new(size).seq.evaluate }

  # The names of the commands that the block sends to the device.
  def commands_of(&block)
    Tempfile.create("trace") do |file|
      OpenCL.trace(file.path, &block)
      JSON.parse(File.read(file.path))["traceEvents"].select { _1["ph"] == "X" }.map { _1["name"] }
    end
  end

  it "is the host for small work, which needs no OpenCL library" do
    output = run_script(<<~RUBY, host_limit: nil)
      table = DFloat.new(3, 4).seq
      p [(table * 2 + 1).sum, table.dot(table.transpose)[2, 2], table[table > 9].sort.to_a, table.on_device?]
      Process.wait(fork { p SFloat.new(100_000).seq.evaluate.on_device? })
    RUBY
    expect(output).to eq "[144.0, 366.0, [10.0, 11.0], false]\ntrue\n"
  end

  it "is the device for large work" do
    expect([large.on_device?, (large + 1).on_device?, large[0..1].dup.on_device?]).to all(be(true))
    expect(Arrays.device).to eq OpenCL.default_device
  end

  it "follows OPENCL_ARRAYS_HOST_LIMIT" do
    code = "p [3, 4].map { (Int32.ones(_1) + 1).on_device? }"
    expect([0, 4, 5].map { run_script(code, host_limit: _1) }).to eq ["[true, true]\n", "[false, true]\n", "[false, false]\n"]
    expect(run_script("begin; Int32[1]; rescue ArgumentError => e; puts e; end", host_limit: "lots")).to include('"lots"')
  end

  it "uploads a value once" do
    row = SFloat[1, 2]
    table = large.reshape(size / 2, 2)
    expect(commands_of { 3.times { (table + row).evaluate } }.grep(/write/).size).to eq 1
  end

  it "serves a loop over elements or rows from pages" do
    rows = large.reshape(size / 10, 10)
    commands = commands_of do
      expect((0...20_000).sum { large[_1] }).to eq (0...20_000).sum
      expect((0...800).sum { (rows[_1, true] * 2).max }).to eq((0...800).sum { (20 * _1) + 18 })
    end
    expect(commands).to all(match(/read/))
    expect(commands.size).to be < 5
  end

  it "fetches an array whose columns are read one after another" do
    table = large.reshape(250, 400)
    commands = commands_of { expect(Array.new(400) { table[true, _1].min }).to eq [*0...400] }
    expect(commands.size).to be < 50
  end

  it "reads no page from before a write" do
    large[5]
    large[5] = -1
    large[6..7] += 1
    expect(Array.new(4) { large[4 + _1] }).to eq [4, -1, 7, 8]
  end

  it "writes elements of a new array on the host" do
    table = Int32.zeros(size, 2)
    expect(commands_of { 1000.times { table[_1, 1] = 1 } }).to be_empty
    expect(table.sum(0)).to hold(Int64, [0, 1000])
  end

  it "moves an array to the host when writes of elements go on" do
    large
    expect(commands_of { 1000.times { large[_1] = 0 } }.size).to be < 10
    expect(large[998..1001]).to hold(SFloat, [0, 0, 1000, 1001])
  end

  it "computes at once with a row whose page has been fetched" do
    rows = large.reshape(size / 10, 10)
    expect { rows[0, 0] }.to change { (rows[1, true] + 1).on_device? }.from(true).to(false)
    expect([(rows[1, true] + 1).sum, (rows[-1, true] + 1).on_device?]).to eq [155, true]
  end

  it "moves arrays to the host when their rows keep being made from each other" do
    sums, steps = [large * 0, large % 2].map { _1.evaluate.reshape(1000, 100) }
    commands = commands_of { 999.times { sums[_1 + 1, true] = sums[_1, true] + steps[_1, true] } }
    expect(commands.size).to be < 50
    expect(sums[-1, 0..3]).to hold(SFloat, [0, 999, 0, 999])
  end

  it "leaves an array on the device while large work reads it between the writes" do
    large
    total = 0
    commands = commands_of do
      20.times do |index|
        large[index] = -1
        total += large.lt(0).count_true
      end
    end
    expect([total, commands.grep(/write/)]).to eq [(1..20).sum, []]
  end

  it "writes a part of an array on the host over another that it overlaps" do
    table = Int32.new(3, 2).seq
    table[[0, 2], true] = table[[2, 0], true]
    table[1.., 0] = table[0..1, 0]
    table[true, 1] = table[1, 0]
    expect(table).to hold(Int32, [[4, 4], [4, 4], [2, 4]])
  end

  it "sends small values to the program's own OpenCL C" do
    values = Int32[1, 2]
    Arrays.context.build_program("kernel void twice(global int *v) { v[get_global_id(0)] *= 2; }").twice(Arrays.queue, 2, values)
    expect([values.on_device?, Int32.elementwise("x + 1", x: values).to_a]).to eq [true, [3, 5]]
  end

  it "is the host for doubles on a device that has none, and says so once", needs: :pocl do
    output = run_script(<<~RUBY, pretend: "nodoubles", host_limit: nil, flags: ["-w"])
      singles = SFloat.new(100_000).seq
      doubles = DFloat.cast(singles) + 2**-30
      p [doubles[3] - 3 == 2**-30, doubles.on_device?, (doubles * 2).max > 199_998, (singles * 2).on_device?]
      singles[0..] = DFloat[0.5]
      p [singles.sum, (UInt8.ones(100_000) / 4.0).sum, Int32.linspace(0, 99_999_999, 4).to_a]
    RUBY
    warnings, results = output.lines.partition { _1.include?("warning") }
    expect(warnings.grep(/no doubles/).size).to eq 1
    expect(results).to eq ["[true, false, true, true]\n", "[50000.0, 25000.0, [0, 33333333, 66666666, 99999999]]\n"]
  end

  it "is the host in a forked child, where what is only on the device raises" do
    output = run_script(<<~RUBY, host_limit: nil)
      preloaded = Int32.cast([1] * 100_000)
      pending = preloaded + 1
      on_device = (preloaded * 3).evaluate
      Process.wait(fork do
        p [preloaded.sum, pending.sum, Int32.ones(1000, 100).dot(Int32.ones(100, 50)).sum]
        on_device.sum
      rescue OpenCL::Error => e
        puts e.message
      end)
      p on_device.sum
    RUBY
    expect(output.lines).to match ["[100000, 200000, 5000000]\n", /forked.*from_binary/, "300000\n"]
  end
end
