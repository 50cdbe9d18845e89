# frozen_string_literal: true

require_relative "helper"
require_relative "every_operation"

# The device computes in this process, and the host in another.
RSpec.describe "The host and the device", needs: :device do
  # These may differ in their last digits. All else has the same bits, but for the payload of a NaN.
  inexact = %i[** cbrt erf erfc log log2 log10 log1p exp exp2 exp10 expm1 sin cos tan asin acos atan sinh cosh tanh asinh
               acosh atanh sinc atan2 hypot arg]
  # OpenCL does not ask that these are correctly rounded for singles.
  quotients = %i[/ reciprocal integer_power half_power sqrt]
  single_config = ArraySpecs::DEVICE.single_fp_config
  rounds_quotients = single_config.include?(OpenCL::Device::FPConfig::CORRECTLY_ROUNDED_DIVIDE_SQRT)
  has_denormals = single_config.include?(OpenCL::Device::FPConfig::DENORM)

  def on_host(code)
    Tempfile.create("results") do |file|
      script = "require #{File.join(__dir__, "every_operation").dump}\nFile.binwrite(#{file.path.dump}, Marshal.dump(#{code}))"
      run_script(script, host_limit: 10**9)
      Marshal.load(File.binread(file.path)) # rubocop:disable Security/MarshalLoad
    end
  end

  def same?(one, other) = one.rect.zip(other.rect).all? { |a, b| a.eql?(b) || (a.to_f.nan? && b.to_f.nan?) }

  def close?(one, other, relative:, absolute:)
    same?(one, other) || (other.finite? && (one - other).abs <= (relative * other.abs) + absolute)
  end

  # A line for the first element of each operation that the block does not accept.
  def differences(cases, actual, expected)
    expected.filter_map do |name, values|
      index = values.each_index.find { !yield(name, actual.fetch(name)[_1], values[_1]) }
      "#{name} of #{cases.operands(index)} gives #{actual[name][index]}, not #{values[index]}" if index
    end
  end

  EveryOperation::TYPES.each do |type_name|
    context "with #{type_name}" do
      type = Arrays.const_get(type_name)
      is_single = [SFloat, SComplex].include?(type)
      is_complex = [SComplex, DComplex].include?(type)
      approximate = inexact + (is_complex ? %i[abs sqrt] : []) + (is_single && !rounds_quotients ? quotients : [])
      let(:cases) { EveryOperation.new(type) }

      it "agree on every operation and cast" do
        expected = on_host("EveryOperation.new(#{type_name}).results")
        expect(expected.keys).to include(:copy, :select, :eq, :to_DComplex)
        epsilon = type.const_defined?(:EPSILON) ? type::EPSILON : 0
        flushed = has_denormals || type == DComplex ? 0 : SFloat::MIN
        wrong = differences(cases, cases.results, expected) do |name, device, host|
          if epsilon.positive? && approximate.include?(name)
            close?(device, host, relative: (is_complex ? 256 : 16) * epsilon, absolute: 4 * type::MIN)
          else
            same?(device, host) || (device.zero? && host.abs < flushed)
          end
        end
        expect(wrong).to be_empty, wrong.join("\n")
      end

      it "give an element a result that does not depend on its neighbours" do
        wrong = differences(cases, cases.results(shuffled: true), cases.results) { |_name, a, b| same?(a, b) }
        expect(wrong).to be_empty, wrong.join("\n")
      end
    end
  end

  it "draw the same random numbers" do
    exact, normal = on_host("EveryOperation.random_numbers")
    device_exact, device_normal = EveryOperation.random_numbers
    expect(device_exact).to eq(exact)
    expect(device_normal.flatten.zip(normal.flatten).map { (_1 - _2).abs }.max).to be < 1e-5
  end
end
