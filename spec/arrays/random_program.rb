# frozen_string_literal: true

require "digest"
%w[term expressions reductions views writes loops normalizations result].each { require_relative "random_program/#{_1}" }

# A random program on arrays, as Ruby code that any module with Numo's interface can run.
#
# The program depends only on its seed, and no array is needed to write it. Its results are exact, but for those of
# Normalizations, so every way of running it must agree to the last bit.
class RandomProgram
  include Expressions
  include Reductions
  include Views
  include Writes
  include Loops
  include Normalizations

  # The seeds whose results under Numo are in numo/programs.json.
  RECORDED_SEEDS = (1..100)
  STEP_COUNT = 9
  MAX_SIZE = 200_000
  # A step => how often it is chosen.
  STEPS = { elementwise: 5, convert: 2, view: 5, gather: 1, common_parts: 2, siblings: 2, reduction: 2, stages: 4,
            read_back: 1, product: 3, concatenation: 2, rotation: 1, scan_or_sort: 1, write: 8, repeated: 2,
            long_chain: 1, many_operands: 1, normalization: 3, evaluate: 1 }.freeze
  # Lengths on both sides of the vector widths and the work-group sizes.
  SHORT = [1, 2, 3, 4, 5, 7, 9].freeze
  MIDDLE = [15, 16, 17, 31, 33, 63, 64, 65].freeze
  LONG = [127, 129, 255, 256, 257, 385, 771, 1023, 1025, 2049, 4099].freeze
  SHAPES = [[SHORT, SHORT], [SHORT, MIDDLE], [MIDDLE, MIDDLE], [[5], [5]], [[33], [33]], [SHORT, LONG], [SHORT, LONG],
            [MIDDLE, LONG.first(9)], [LONG, SHORT], [LONG.first(7), MIDDLE], [SHORT, SHORT, MIDDLE], [SHORT, MIDDLE, SHORT],
            [[2, 3], SHORT, LONG.first(9)], [MIDDLE + LONG + [20_011]]].freeze
  PRELUDE = <<~RUBY
    numbers = lambda do |type, shape, seed, unit|
      random = Random.new(seed)
      type.cast(Array.new(shape.inject(:*)) { random.rand(-9..20) * unit }).reshape(*shape)
    end
    # Numo reads as it writes, so it needs a copy of whatever may overlap the target.
    snapshot = ->(array) { xm.name == "Numo" ? array.dup : array }
  RUBY

  def initialize(seed)
    @seed = seed
    @random = Random.new(seed)
    @types = [*shuffled(Term::INTEGERS).first(pick(0..2)), pick(%i[SFloat SFloat DFloat])]
    @lines = []
    @arrays = []
    @unread = []
    @inexact = []
    fresh(pick(SHAPES).map { pick(_1) })
    STEP_COUNT.times { step }
    @outputs = shuffled(@unread | @inexact | [pick(@arrays).code])
  end

  # A script that ends with its results, by name. They are read in that order.
  def to_s = "# Seed #{@seed}\nrequire \"opencl_ruby_ffi/arrays\"\nxm = OpenCL::Arrays\n#{body}"

  def digest = Digest::SHA256.hexdigest(body)[0, 8]

  # @param arrays [Module] OpenCL::Arrays or Numo
  # @return [Hash{String => Result}]
  def run_on(arrays)
    scope = Object.new.instance_eval { binding }
    scope.local_variable_set(:xm, arrays)
    outputs = scope.eval(body, "seed #{@seed}", 4)
    outputs.to_h { |name, array| [name.to_s, Result.of(array, exact: !@inexact.include?(name.to_s))] }
  end

  private

  def body = "#{PRELUDE}#{@lines.join("\n")}\n{ #{@outputs.map { "#{_1}:" }.join(", ")} }\n"

  # Array#sample and #shuffle are free to use a generator differently in another version of Ruby.
  def pick(choices) = choices.to_a.then { _1[@random.rand(_1.size)] }

  def shuffled(items) = items.sort_by { @random.rand }

  def chance(probability) = @random.rand < probability

  # Most steps go on from the newest array, so that the graph gets deep.
  def step
    array = chance(0.6) ? @arrays.last : pick(@arrays)
    kind = pick(STEPS.flat_map { |name, weight| [name] * weight })
    result = send(kind, array) or return step
    assign(result) unless @arrays.include?(result)
  end

  def evaluate(array) = array.tap { emit("#{array}.evaluate if #{array}.respond_to?(:evaluate)") }

  def emit(line)
    @unread -= line.scan(/\bv\d+/) unless line.include?(".evaluate")
    @lines << line
  end

  # Puts the value in a variable.
  def name(term)
    variable = "v#{@lines.size}"
    emit("#{variable} = #{term}")
    term.view(variable)
  end

  # Puts the value in a variable that later steps may use. It is a result of the program unless one does.
  def assign(term)
    name(term).tap do |array|
      @arrays << array
      @unread << array.code
    end
  end

  # Whatever shares the array's memory must show the write, and the oldest of those holds all of that memory.
  def written(array)
    owner = @arrays.find { _1.contents.equal?(array.contents) }
    @unread |= [owner.code]
  end

  def fresh(shape, type = pick([*@types, @types.last]))
    unit = Term::FLOATS.include?(type) ? pick([1, 0.3]) : 1
    assign(Term.new("numbers[xm::#{type}, #{shape}, #{pick(0..999)}, #{unit}]", type, shape, Contents.new(20, unit == 1)))
  end

  # Another array that broadcasts to this one's shape: an old one if there is one, more often than not.
  def partner(array)
    fitting = @arrays.select { _1.code != array.code && _1.fits?(array.shape) }
    return pick(fitting) if fitting.any? && chance(0.7)

    fresh(array.shape.last(pick(1..array.ndim)).map { pick([_1, _1, 1]) })
  end

  def number(array) = array.float? && chance(0.5) ? pick(1..99) / 10.0 : pick(1..9)

  def mask(array)
    first = array.compare(pick(%i[lt ge gt ne]), chance(0.5) ? pick(0..9) : partner(array))
    chance(0.7) ? first : first.result("(#{first} #{pick(%w[& | ^])} ~#{array.compare(:gt, pick(0..9))})")
  end

  # Mostly the last, as in real programs.
  def some_axes(array)
    all = [*0...array.ndim]
    pick([all.last(1), all.last(1), all.last(1), [pick(all)], [pick(all)], shuffled(all).first(2).sort])
  end
end
