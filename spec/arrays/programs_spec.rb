# frozen_string_literal: true

require "tmpdir"
require_relative "helper"

RSpec.describe "The arrays' programs", needs: :pocl do
  around { |example| Dir.mktmpdir { (@folder = _1) && example.run } }

  let(:cache) { File.join(@folder, "cache") }
  let(:script) { "p((Int32[1, 2] * 3).to_a)" }

  def saved = Dir.glob("#{@folder}/**/*.program", File::FNM_DOTMATCH)

  # How many programs a script compiles from source. It must print [3, 6].
  def compiles(code = script, pretend: "none", **env)
    Dir.mktmpdir do |sources|
      env = { "OPENCL_ARRAYS_CACHE" => cache, "PRETEND_SOURCES" => sources }.merge(env.transform_keys(&:to_s))
      expect(run_script(code, pretend:, env:)).to eq "[3, 6]\n"
      Dir.children(sources).size
    end
  end

  describe "in memory" do
    it "are compiled once for threads that need them at the same time" do
      expect(compiles(<<~RUBY, OPENCL_ARRAYS_CACHE: "off")).to eq 1
        values = Int32[1, 2]
        p(*Array.new(8) { Thread.new { (values * 3).to_a } }.map(&:value).uniq)
      RUBY
    end

    it "are compiled once however often the wait is interrupted" do
      expect(compiles(<<~RUBY, OPENCL_ARRAYS_CACHE: "off")).to eq 1
        require "timeout"
        values = Int32[1, 2].evaluate
        begin
          p(Timeout.timeout(0.005) { (values * 3).to_a })
        rescue Timeout::Error
          retry
        end
      RUBY
    end
  end

  describe "on disk" do
    it "spare a second process the compiler, also for the algorithms and for work done at exit" do
      code = "at_exit { p((Int32[2, 1].sort * 3).to_a) }"
      expect(compiles(code)).to be >= 2
      expect(compiles(code)).to eq 0
    end

    it "do not crash a process that ends while their kernels run" do
      env = { "OPENCL_ARRAYS_CACHE" => cache, "POCL_CACHE_DIR" => File.join(@folder, "pocl") }
      expect(run_script("SFloat.new(10_000_000).seq.evaluate", env:)).to eq ""
    end

    it "are the user's alone, and are not trusted once others can write them" do
      compiles
      expect([File.dirname(saved.first), saved.first].map { File.stat(_1).mode & 0o777 }).to eq [0o700, 0o600]
      File.chmod(0o666, *saved)
      expect(compiles).to eq 1
    end

    it "cost one compile when they are damaged" do
      compiles
      saved.each { File.binwrite(_1, "damage", File.size(_1) / 2) }
      expect([compiles, compiles]).to eq [1, 0]
    end

    it "are not shared by different devices" do
      expect([compiles, compiles(pretend: "v12")]).to eq [1, 1]
    end

    it "go to the user's cache folder, unless that is turned off" do
      home = { HOME: @folder, XDG_CACHE_HOME: nil, POCL_CACHE_DIR: File.join(Pretend::TMP, "pocl") }
      compiles(**home, OPENCL_ARRAYS_CACHE: "off")
      expect(saved).to be_empty
      compiles(**home, OPENCL_ARRAYS_CACHE: nil)
      expect(saved).to match [%r{/(\.cache|Library/Caches)/opencl_ruby_ffi/}]
    end

    it "are done without where the folder cannot be made" do
      File.write(cache, "")
      expect(compiles).to eq 1
    end
  end

  it "are saved as source in the folder that OPENCL_ARRAYS_DUMP names" do
    compiles(OPENCL_ARRAYS_DUMP: File.join(@folder, "dump"))
    expect(Dir["#{@folder}/dump/*.cl"].map { File.read(_1) }).to match [/kernel /]
  end

  it "take any built-in function in a user's line, with nothing printed" do
    expect(run_script(<<~RUBY)).to eq "[5.0, 3.0]\n[9.0, 3.0]\n"
      x = SFloat[4, 0]
      p SFloat.elementwise("length((float2)(x, 3))", x:).round.to_a
      p SFloat.elementwise("convert_int_rtz(M_PI_F) + clamp(ldexp(x, 1), 0.0f, 6.0f)", x:).to_a
    RUBY
  end
end
