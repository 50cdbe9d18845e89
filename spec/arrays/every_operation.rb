# frozen_string_literal: true

require "opencl_ruby_ffi/arrays"

# Every element-wise operation and every cast of a type, on all pairs of its edge values.
class EveryOperation
  Arrays = OpenCL::Arrays
  Native = Arrays.const_get(:Native)
  TYPES = %i[Bit Int8 Int16 Int32 Int64 UInt8 UInt16 UInt32 UInt64 SFloat DFloat SComplex DComplex].freeze
  TABLE = File.read(File.expand_path("../../ext/opencl_arrays/src/ops/table.rs", __dir__))
  # Name => arity, from the engine's own table, so that a new row is tested too.
  ARITIES = TABLE.scan(/^ +\w+ => \w+\("(.+?)"(?:, (\d))?\)/).to_h { |name, arity| [name.to_sym, (arity || 1).to_i] }.freeze
  MAGNITUDES = [0.0, 1e-30, 1e-5, 0.3, 0.5, 0.999, 1.0, 1.5, 2.5, 7.0, 30.0, 300.7, 1e5, 9e6, 3e9, 1e19, 3e38].freeze
  COMPLEX_PARTS = [0.0, -0.0, 1e-5, 0.4, 1.0, -1.0, -2.5].freeze

  # The values of uniform arrays, and those of normal ones.
  def self.random_numbers
    Arrays::NArray.srand(5)
    uniform = { Int8: [-5, 90], UInt32: [7, 4_000_000_000], Int64: [-9, 2**62], SFloat: [-1, 3], DFloat: [],
                SComplex: [1 + 2i, 3 + 5i] }
    normal = { SFloat: [1, 2], DFloat: [], DComplex: [1 + 2i, 3] }
    [uniform.map { |type, bounds| Arrays.const_get(type).new(99).rand(*bounds).to_a },
     normal.map { |type, parameters| Arrays.const_get(type).new(99).rand_norm(*parameters).to_a }]
  end

  def initialize(type)
    @type = type
    values = edge_values
    @triples = values.product(values).each_with_index.map { |pair, index| [*pair, values[index * 7 % values.size]] }
  end

  # Name => the values of the result. Neighbouring elements have the same first operand, unless they are `shuffled`.
  def results(shuffled: false)
    order = [*0...@triples.size]
    order.shuffle!(random: Random.new(1)) if shuffled
    arrays = record(@triples.values_at(*order).transpose)
    Arrays.evaluate(*arrays.values)
    arrays.transform_values { |array| order.zip(array.to_a).sort_by(&:first).map(&:last) }
  end

  def operands(index) = @triples[index]

  private

  def edge_values
    return [0, 1] if @type == Arrays::Bit
    return complex_values if [Arrays::SComplex, Arrays::DComplex].include?(@type)
    return integer_values unless [Arrays::SFloat, Arrays::DFloat].include?(@type)

    magnitudes = MAGNITUDES + (@type == Arrays::DFloat ? [1e-310, 1e-300, 1e15, 1e300, 1.7e308] : []) + [Float::INFINITY]
    magnitudes.flat_map { [_1, -_1] } << Float::NAN
  end

  def integer_values
    bits = @type::ELEMENT_BIT_SIZE
    values = [0, 1, 2, 3, bits - 1, bits, 100, -1, -2, -7, @type::MAX / 3, @type::MAX - 1, @type::MAX, @type::MIN]
    values.grep(@type::MIN..@type::MAX).uniq
  end

  def complex_values = COMPLEX_PARTS.product(COMPLEX_PARTS).map { Complex(*_1) }

  def record(columns)
    operations = ARITIES.to_h { |name, arity| [name, apply(name, columns.first(arity))] }
    operations.merge(casts(@type.cast(columns.first))).compact
  end

  def casts(array)
    names = array.respond_to?(:imag) ? TYPES.grep(/Complex/) : TYPES
    names.to_h { [:"to_#{_1}", Arrays.const_get(_1).cast(array)] }
  end

  # Gives nil if the type does not have the operation, or would become DFloat for it.
  def apply(name, columns)
    result = Native.apply(name, *arguments(name, columns))
    result unless result.is_a?(Arrays::DFloat) && !@type.const_defined?(:EPSILON)
  rescue TypeError
    nil
  end

  def arguments(name, columns)
    *others, last = columns
    last = last.map { _1.zero? ? 1 : _1 } if %i[/ % reciprocal].include?(name) && last.first.integer?
    last = Array.new(last.size) { |index| (last[index].real.to_s.sum % 11) - 5 } if name == :integer_power
    arrays = [*others, last].map { @type.cast(_1) }
    name == :select ? [Native.apply(:ne, arrays[0], 0), *arrays.drop(1)] : arrays
  end
end
