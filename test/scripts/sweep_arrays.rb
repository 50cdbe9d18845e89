# frozen_string_literal: true

require "opencl_ruby_ffi/arrays"

# The arrays, classes and modules that the sweep of the arrays works on. It finds right arguments by trying, and so
# covers a new method without being told of it.
class SweepArrays
  Arrays = OpenCL::Arrays

  # These change the device or the output for the rest of the sweep, or raise NameError or LoadError by design.
  SKIPPED = /\A(queue=|inspect_(rows|cols)=|const_missing|method_missing|to_numo)\z/
  # A method that is written in Rust, or that passes its keywords on, does not list them.
  COMMON_KEYWORDS = %i[axis keepdims nan].freeze
  # The last argument of a call, if the call has keywords.
  Keywords = Class.new(Hash)

  def initialize
    @square = Arrays::DFloat[[4, 1], [1, 3]]
    @indexes = Arrays::Int32[1, 0]
    @plausible = [1, @square, @indexes, [0, 1], @indexes > 0, "1" * 64, Arrays::SFloat] # rubocop:disable Style/NumericPredicate
  end

  def receivers
    modules = Arrays.constants.map { Arrays.const_get(_1) }.grep(Module).uniq
    complex = modules.select { _1.name.end_with?("DComplex") }.map { _1.cast(@square) }
    [Arrays, Arrays::NArray, Arrays::SFloat, Arrays::SFloat::Math, Arrays::UInt8, Arrays::Bit, *complex.map(&:class),
     *modules.grep_v(Class), @square, @indexes, @square > 1, *complex, *odd_arrays]
  end

  def extra_methods(receiver)
    return [:new] if receiver.is_a?(Class)

    receiver.is_a?(Module) ? [] : %i[== dup inspect]
  end

  # A size that a machine may really have the memory for, such as 2**31, would only make the sweep slow.
  def wrong_values
    nested = [].tap { _1 << _1 }
    [nil, true, false, -1, 0, 3, 2**40, 2**63, 2**64, -2**70, 1.5, Float::NAN, Float::INFINITY, 1r / 3, 2i, "", "te\0xt",
     "\xFF", :name, [], [nil], [[]], ["1"], [-1, 2**62], [[1, 2], [3]], nested, { a: nil }, Object.new, String, (1..), (3..1),
     ("a".."b"), (0.5..), (0..) % 2, Arrays::NArray, Arrays::Int64[-9, 2**40], Arrays::DFloat[[Float::NAN, 1], [1, 1]],
     Arrays::UInt8.ones(2, 1, 3), Arrays::Bit[1, 0, 1], *odd_arrays]
  end

  # The longest list of plausible values that the method takes.
  def right_arguments(receiver, name)
    3.downto(1) do |count|
      found = @plausible.repeated_permutation(count).find { accepted?(receiver, name, _1) } if may_take?(receiver, name, count)
      return found if found
    end
    []
  end

  def with_wrong_options(receiver, name, right, wrong)
    parameters = receiver.method(name).parameters
    keys = parameters.filter_map { |kind, key| key if kind in :key | :keyreq }
    keys = COMMON_KEYWORDS if keys.empty? && parameters.any? { _1.first in :rest | :keyrest }
    required = right.first(parameters.count { _1.first == :req })
    [right, required].uniq(&:size).product(keys, wrong).map { |args, key, value| [*args, Keywords[key, value]] }
  end

  # Computes the result too, since much of the work only starts then.
  def call(receiver, name, args)
    keywords = args.last.is_a?(Keywords) ? args.last : {}
    args = args[0..-2] if keywords.any?
    result = spare(receiver).public_send(name, *args.map { spare(_1) }, **keywords) { 1 }
    (result.is_a?(Array) ? result : [result]).grep(Arrays::NArray).each { _1.to_a if _1.size < 1000 }
  end

  def title(object) = object.is_a?(Arrays::NArray) ? "#{object.class.name[/\w+\z/]}#{object.shape}" : object.inspect[0, 60]

  def check = same("a sum on the device", (Arrays::Int32.new(10**6).seq + 1).sum, 500_000_500_000)

  private

  # One that is empty, one with no dimensions, and one with no data.
  def odd_arrays = @odd_arrays ||= [Arrays::SFloat.zeros(0, 2), Arrays::Int16.cast(1), Arrays::SFloat.new(2)]

  # A call may write to an array, or free it.
  def spare(object)
    return object unless object.is_a?(Arrays::NArray)

    object.equal?(odd_arrays.last) ? object.new_narray : object.dup
  end

  def may_take?(receiver, name, count)
    kinds = receiver.method(name).parameters.map(&:first)
    kinds.include?(:rest) || count <= kinds.count { _1 in :req | :opt }
  end

  def accepted?(receiver, name, args)
    call(receiver, name, args)
    true
  rescue StandardError
    false
  end
end
