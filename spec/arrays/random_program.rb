# frozen_string_literal: true

# A random program on arrays, as lines of Ruby that any module with Numo's interface can run.
#
# It uses only operations whose results are exact, so that every way of running it must agree to the last bit.
class RandomProgram
  # On both sides of the vector widths and the work-group sizes.
  LENGTHS = [1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 33, 63, 64, 65, 127, 129, 255, 256, 257, 1023, 1025].freeze
  STEPS = %i[binary binary binary scalar unary convert view view write write reduce].freeze

  # Runs lines, and keeps what each gave in `v`.
  class Run
    attr_reader :xm, :v

    def initialize(arrays, &after_step)
      @xm = arrays
      @v = []
      @after_step = after_step
    end

    def step(line)
      v << instance_eval(line)
      @after_step&.call(v.last)
    end

    def numbers(type, shape, seed)
      random = Random.new(seed)
      unit = type.method_defined?(:isnan) ? 0.3 : 1
      type.cast(Array.new(shape.inject(:*)) { random.rand(-9..20) * unit }).reshape!(*shape)
    end

    # Numo reads as it writes, so it needs a copy of whatever may overlap the target.
    def read(array) = xm == Arrays ? array : array.dup

    # Newest first, so that the intermediate results are still pending when the last is computed.
    def results = v.reverse.map { [_1.class.name[/\w+\z/], _1.shape, _1.to_a] }.reverse
  end

  attr_reader :lines, :stepwise

  # Each line is run and evaluated as it is made, since the next depends on the shapes and types so far.
  def initialize(seed, steps)
    @random = Random.new(seed)
    @types = (ArraySpecs::INTEGERS.sample(2, random: @random) + [pick(ArraySpecs::FLOATS)]).map { type_name(_1) }
    @stepwise = Run.new(Arrays, &:evaluate)
    @lines = []
    fresh([pick([1, 2, 3, 17]), pick(LENGTHS)].shuffle(random: @random).then { pick([_1, _1, [2, *_1], [_1.max]]) })
    steps.times { add(send(pick(STEPS), *choose)) }
  end

  def run_on(arrays) = Run.new(arrays).tap { |run| lines.each { run.step(_1) } }

  def to_s = lines.each_with_index.map { |line, index| "v[#{index}] = #{line}" }.join("\n")

  private

  def pick(choices) = choices.to_a.sample(random: @random)

  def type_name(type) = "xm::#{type.name[/\w+\z/]}"

  def float?(array) = ArraySpecs::FLOATS.include?(array.class)

  def add(line)
    lines << line
    stepwise.step(line)
    "v[#{lines.size - 1}]"
  end

  def fresh(shape) = add("numbers(#{pick(@types)}, #{shape}, #{@random.rand(1000)})")

  def choose
    index = pick([lines.size - 1, @random.rand(lines.size)])
    ["v[#{index}]", stepwise.v[index]]
  end

  # An array that broadcasts to the shape: an old one if there is one, more often than not.
  def partner(shape)
    fitting = stepwise.v.each_index.select { fits?(stepwise.v[_1].shape, shape) }
    return "v[#{pick(fitting)}]" if fitting.any? && @random.rand < 0.7

    fresh(shape.last(@random.rand(1..shape.size)).map { pick([_1, _1, 1]) })
  end

  def fits?(part, whole) = part.size <= whole.size && part.reverse.zip(whole.reverse).all? { [1, _2].include?(_1) }

  def binary(name, array)
    other = partner(array.shape)
    pick(["#{name} #{pick(%w[+ - *])} #{other}", "#{other} - #{name}", "#{name} #{pick(%w[/ %])} #{other}.clip(1, 9)",
          "#{name} * #{name}.#{pick(%w[lt ge eq])}(#{other})",
          "#{type_name(array.class)}.maximum(#{name}, #{name}.reverse)"])
  end

  def scalar(name, array)
    number = float?(array) ? @random.rand(1..99) / 10.0 : @random.rand(1..99)
    pick(["#{name} #{pick(%w[+ - * /])} #{number}", "#{number} #{pick(%w[+ - *])} #{name}"])
  end

  def unary(name, array)
    only = float?(array) ? ["#{name}.floor", "#{name}.round"] : ["~#{name}", "#{name} >> 1"]
    pick(["-#{name}", "#{name}.abs", "#{name}**2", "#{name}.dup", *only])
  end

  # A float that an integer type cannot hold has no defined value there.
  def convert(name, array) = "#{float?(array) ? "#{name}.clip(0, 99)" : name}.cast_to(#{pick(@types)})"

  def view(name, array)
    pick(["#{name}.transpose", "#{name}.reverse(#{@random.rand(array.ndim)})", "#{name}.flatten",
          *["#{name}[#{indexes(array.shape)}]"] * 3])
  end

  def indexes(shape)
    shape.map do |length|
      first, last = Array.new(2) { @random.rand(length) }.sort
      pick(["true", "#{first}..", "#{first}..#{last}", "(#{first}..) % 2", "#{last}.step(0, -1)",
            [*0...length].sample(5, random: @random).inspect])
    end.join(", ")
  end

  def write(name, array)
    source = -> { "read(#{partner(array.shape)}.clip(0, 99).cast_to(#{type_name(array.class)}))" }
    case @random.rand(5)
    when 0 then "#{name}.store(#{source.call})"
    when 1 then "(#{name}.inplace #{pick(%w[+ -])} #{source.call}).out_of_place!"
    when 2 then "#{name}.store(read(#{name}.reverse))"
    when 3 then "#{name}.tap { _1[#{indexes(array.shape)}] = #{@random.rand(9)} }"
    else "#{name}.tap { _1[_1.gt(3)] = 1 }"
    end
  end

  # Sums of small whole numbers are exact in any order.
  def reduce(name, array)
    axis = @random.rand(array.ndim)
    small = "#{name}.clip(0, 9).floor"
    pick(["#{name}.#{pick(%w[min max])}(axis: #{axis}, keepdims: true)", "#{small}.sum(axis: #{axis}, keepdims: true)",
          "#{small}.cumsum(axis: #{axis})", "#{name}.sort(axis: #{axis})"])
  end
end
