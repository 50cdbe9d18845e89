# frozen_string_literal: true

class RandomProgram
  # What is known of the values in some memory: the most that their magnitude can be, and whether all are whole.
  # An array shares this with its views, since a write to one changes the others.
  Contents = Struct.new(:bound, :whole)

  # The code of an array expression, with its type and shape.
  #
  # A Term keeps floats finite, and makes them small whole numbers before they are added up, so that a sum is exact in
  # any order. Integers need no such care, since they wrap.
  class Term
    # Two types of the same sign, or a float type and any other, give the later one.
    TYPES = %i[Bit UInt8 Int8 UInt16 Int16 UInt32 Int32 UInt64 Int64 SFloat DFloat].freeze
    FLOATS = %i[SFloat DFloat].freeze
    INTEGERS = (TYPES - FLOATS - [:Bit]).freeze
    MAX_EXACT = 2**24
    MAX_FACTOR = 10**6

    attr_reader :code, :type, :shape, :contents

    def initialize(code, type, shape, contents = nil)
      @code = code
      @type = type
      @shape = shape
      @contents = (contents if float?) || Contents.new(type == :Bit ? 1 : 2**type[/\d+/].to_i, true)
    end

    alias to_s code

    def float? = FLOATS.include?(type)
    def unsigned? = type.start_with?("U")
    def ndim = shape.size
    def size = shape.inject(:*)
    def bound = contents.bound
    def whole? = contents.whole

    def fits?(other) = ndim <= other.size && shape.zip(other.last(ndim)).all? { [1, _2].include?(_1) }

    # The same memory.
    def view(code, shape = self.shape) = Term.new(code, type, shape, contents)

    # New memory, which is like this but for what is given.
    def result(code, type: self.type, shape: self.shape, bound: self.bound, whole: whole?)
      Term.new(code, type, shape, Contents.new(bound, whole))
    end

    def +(other) = combine(other, :+) { "(#{_1} + #{_2})" }
    def -(other) = combine(other, :+) { "(#{_1} - #{_2})" }
    def *(other) = at_most(MAX_FACTOR).combine(term(other).at_most(MAX_FACTOR), :*) { "(#{_1} * #{_2})" }
    def coerce(number) = [term(number), self]

    # @param name [Symbol] :minimum or :maximum
    def extreme(name, other) = combine(other.cast(type), :+) { "xm::#{type}.#{name}(#{_1}, #{_2})" }

    def compare(name, other)
      other = term(other).cast(type)
      Term.new("#{self}.#{name}(#{other})", :Bit, broadcast(other.shape))
    end

    # A float that an integer type cannot hold has no defined value there.
    def cast(target)
      return self if target == type

      source = float? && !FLOATS.include?(target) ? "#{at_most(99)}.abs" : code
      result("#{source}.cast_to(xm::#{target})", type: target)
    end

    def at_most(limit)
      return self if bound <= limit

      result("(#{self} % 7)").tap { _1.contents.bound = 7 }
    end

    # Whole numbers whose magnitude is at most the limit, if they are floats.
    def summable(limit)
      return self unless float?

      (whole? ? self : result("#{self}.floor", bound: bound + 1, whole: true)).at_most(limit)
    end

    # @param name [Symbol] :sum, :min or :max
    def reduce(name, axes, keepdims: true)
      count = shape.values_at(*axes).inject(:*)
      source = name == :sum ? summable(MAX_EXACT / count) : self
      source.result("#{source}.#{name}(axis: #{axes.one? ? axes.first : axes}#{", keepdims: true" if keepdims})",
                    type: name == :sum ? sum_type : type, shape: reduced_shape(axes, keepdims),
                    bound: source.bound * (name == :sum ? count : 1))
    end

    def reduced_shape(axes, keepdims)
      shape.each_with_index.filter_map { |length, axis| axes.include?(axis) ? (1 if keepdims) : length }
    end

    def dot(other)
      limit = Integer.sqrt(MAX_EXACT / shape.last)
      left = summable(limit)
      right = other.cast(type).summable(limit)
      columns = right.ndim > 1 ? [right.shape.last] : []
      left.result("#{left}.dot(#{right})", shape: shape[0..-2] + columns, bound: left.bound * right.bound * shape.last)
    end

    # A view with an index on one axis, which leaves it that length.
    def along(axis, index, length)
      indexes = Array.new(ndim) { _1 == axis ? index : true }
      view("#{self}[#{indexes.join(", ")}]", shape.dup.tap { _1[axis] = length })
    end

    def part(axis, first, length) = along(axis, "#{first}..#{first + length - 1}", length)

    # Notes that another's values have been written here.
    def receive(other)
      contents.bound = [bound, other.bound].max
      contents.whole &&= other.whole?
    end

    protected

    # @param growth [Symbol] what gives the result's bound from those of the operands
    def combine(other, growth)
      other = term(other)
      other = other.cast(type) if [self, other].all? { INTEGERS.include?(_1.type) } && unsigned? != other.unsigned?
      result(yield(self, other), type: TYPES.intersection([type, other.type]).last, shape: broadcast(other.shape),
                                 bound: bound.send(growth, other.bound), whole: whole? && other.whole?)
    end

    private

    def term(value)
      return value if value.is_a?(Term)

      result(value.to_s, shape: [], whole: value.integer?).tap { _1.contents.bound = value.abs }
    end

    def sum_type
      return type if float?

      unsigned? ? :UInt64 : :Int64
    end

    def broadcast(other)
      longer, shorter = [shape, other].sort_by { -_1.size }
      longer.reverse.zip(shorter.reverse).map { _1.compact.max }.reverse
    end
  end
end
