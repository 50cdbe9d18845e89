# frozen_string_literal: true

require "json"
require "open3"
require "tempfile"
require_relative "../support/pretend"

ENV["OPENCL_ARRAYS_CACHE"] = Pretend.kernel_cache(ENV.fetch("PRETEND", nil))

require "opencl_ruby_ffi/arrays"
require_relative "../support/helpers"
require_relative "../support/coverage"

Arrays = OpenCL::Arrays
%i[SFloat DFloat SComplex DComplex Int8 Int16 Int32 Int64 UInt8 UInt16 UInt32 UInt64 Bit NMath]
  .each { Object.const_set(_1, Arrays.const_get(_1)) }
%i[CastError DimensionError OperationError ShapeError].each { Object.const_set(_1, Arrays::NArray.const_get(_1)) }

# The specs here run on the default device.
module ArraySpecs
  DEVICE = Arrays.queue.device
  DOUBLES = DEVICE.extensions.include?("cl_khr_fp64")
  INTEGERS = [Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64].freeze
  FLOATS = [SFloat, DFloat].freeze
  NUMO = begin
    require "numo/narray"
    true
  rescue LoadError
    false
  end
  REAL_GPU = DEVICE.type.include?(OpenCL::Device::Type::GPU) && !ENV.key?("PRETEND")
  HOST_LIMIT = ENV.fetch("OPENCL_ARRAYS_HOST_LIMIT", nil)
  # A need in an example's `needs:` => why it cannot be met here, or nil.
  LACKS = {
    device: ("this takes OPENCL_ARRAYS_HOST_LIMIT=0" unless HOST_LIMIT == "0"),
    host: ("this takes the default host limit" if HOST_LIMIT),
    doubles: ("this OpenCL C takes a device with doubles" unless DOUBLES),
    numo: ("Numo is not installed" unless NUMO),
    room: ("this takes a GPU with 16 GiB" unless REAL_GPU && DEVICE.global_mem_size >= 2**34),
    pocl: ("this takes PoCL" unless DEVICE.platform.name == "Portable Computing Language"),
    gates: ("this driver runs commands on the caller's thread" if DEVICE.platform.version.include?("Oclgrind"))
  }.freeze

  # Examples of one line, each named after its code.
  module Rows
    # `gives(type, values) { array }` or `gives(value) { anything else }`.
    def gives(*expected, within: 0, &code)
      row(code) do
        result = instance_exec(&code)
        expected.size == 2 ? expect(result).to(hold(*expected, within:)) : expect(result).to(be_like(*expected, within:))
      end
    end

    def raises(*error, &code) = row(code) { expect { instance_exec(&code) }.to raise_error(*error) }

    private

    def row(code, &check)
      file, line = code.source_location
      it(File.readlines(file)[line - 1].strip, caller: ["#{file}:#{line}"], &check)
    end
  end

  # Whether two nests of numbers agree. NaN is like NaN, and `within` is relative for numbers above 1.
  def self.like?(actual, expected, within)
    case expected
    when Array then actual.is_a?(Array) && actual.size == expected.size && actual.zip(expected).all? { like?(_1, _2, within) }
    when Numeric then actual.is_a?(Numeric) && near?(actual, expected, within)
    else actual == expected
    end
  end

  def self.near?(actual, expected, within)
    return true if actual == expected || [actual, expected].all? { _1.abs.to_f.nan? }

    expected.finite? && (actual - expected).abs <= within * [expected.abs, 1].max
  end

  # 0, 1, 2 and so on, in a shape.
  def counting(*shape, type: Int32) = type.cast([*0...shape.inject(:*)]).reshape(*shape)

  # The array after the block has written to it.
  def after(array, &) = array.tap(&)

  # The names of the kernels that the block launches.
  def kernels_of(&block)
    Tempfile.create("trace") do |file|
      OpenCL.trace(file.path, &block)
      JSON.parse(File.read(file.path))["traceEvents"].select { _1["cat"] == "kernel" }.map { _1["name"] }
    end
  end

  # Runs code in a new process that has included OpenCL::Arrays, and gives what it printed. It must succeed.
  # @param pretend [String, nil] words for support/pretend.c; by default, the device is that of the specs
  # @param host_limit [Integer, nil] 0 sends all work to the device, and nil is the default limit
  def run_script(code, pretend: nil, host_limit: 0, env: {}, flags: [])
    settings = pretend ? Pretend.environment(pretend) : {}
    settings["OPENCL_ARRAYS_HOST_LIMIT"] = host_limit&.to_s
    ruby = [RbConfig.ruby, *flags, "-I", File.expand_path("../../lib", __dir__), "-ropencl_ruby_ffi/arrays"]
    output, status = Open3.capture2e(settings.merge(env), *ruby, "-e", "include OpenCL::Arrays", "-e", code)
    expect(status).to be_success, "the script ended with #{status}:\n#{output}"
    expect(output).not_to include(Helpers::PANIC)
    output
  end

  # A number as an element of the type holds it.
  def stored(type, number)
    return type == SFloat ? [number].pack("f").unpack1("f") : number.to_f if [SFloat, DFloat].include?(type)

    ((number.to_i - type::MIN) % (1 << type::ELEMENT_BIT_SIZE)) + type::MIN
  end
end

RSpec::Matchers.define :be_like do |expected, options = {}|
  match { ArraySpecs.like?(_1, expected, options.fetch(:within, 0)) && _1.is_a?(Float) == expected.is_a?(Float) }
end

RSpec::Matchers.define :hold do |type, values, options = {}|
  match { _1.instance_of?(type) && ArraySpecs.like?(_1.to_a, values, options.fetch(:within, 0)) }
  failure_message { "expected #{type} #{values.inspect[0, 600]}, got #{_1.inspect}" }
end

RSpec.configure do |config|
  config.include ArraySpecs
  config.extend ArraySpecs::Rows
  config.before { |example| Array(example.metadata[:needs]).filter_map { ArraySpecs::LACKS.fetch(_1) }.each { skip _1 } }
end
