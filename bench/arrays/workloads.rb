# frozen_string_literal: true

module ArrayBench
  # The rows, written once for Numo and for this gem. peers.py has them in Python.
  class Workloads
    INPUTS = %i[x y table rows grid points centres square few].freeze
    STEPS = { k_means: 10, logistic: 20 }.freeze
    CLUSTERS = 16

    # The block makes the input of a name, when a row first asks for it.
    def initialize(library, type, shapes, &input)
      @library = library
      @math = library::NMath
      @type = type
      @shapes = shapes
      @inputs = Hash.new { |made, name| made[name] = input.call(name) }
    end

    INPUTS.each { |name| define_method(name) { @inputs[name] } }

    def axpy = (2.5 * x) + y
    def option_price = Workloads.call_price(@math, x + 0.5, y + 0.5)
    def distance = ((x - y)**2).sum
    def standardize = (table - table.mean(0)) / table.stddev(0)
    def softmax = @math.exp(rows - rows.max(1, keepdims: true)).then { _1 / _1.sum(1, keepdims: true) }
    def stencil = (grid[0..-3, 1..-2] + grid[2..-1, 1..-2] + grid[1..-2, 0..-3] + grid[1..-2, 2..-1]) * 0.25
    def nearest = closest(points, centres)
    def cumsum = x.cumsum
    def sort = x.sort
    def select = x[x > 0.5].dup
    def rand_norm = @type.new(*@shapes[:x]).rand_norm
    def dot = square.dot(square)
    def small_axpy = (2.5 * few) + few

    # The two whole programs start from bytes on the host, and end with Ruby Arrays.
    def k_means
      points = upload(:samples)
      centres = points[0...CLUSTERS, true]
      clusters = @library::Int32.new(CLUSTERS).seq
      STEPS[:k_means].times do
        members = @type.cast(closest(points, centres)[true, :new].eq(clusters))
        centres = members.transpose.dot(points) / members.sum(0)[true, :new]
      end
      centres.to_a
    end

    def logistic
      features = upload(:features)
      labels = upload(:labels)
      weights = @type.zeros(features.shape[1])
      STEPS[:logistic].times do
        errors = (1 / (1 + @math.exp(-features.dot(weights)))) - labels
        weights -= features.transpose.dot(errors) / labels.size
      end
      weights.to_a
    end

    # Black and Scholes, for arrays or, with Math, for numbers.
    def self.call_price(math, spot, years)
      spread = 0.3 * math.sqrt(years)
      d1 = (math.log(spot) + (0.065 * years)) / spread
      d2 = d1 - spread
      (spot * 0.5 * (1 + math.erf(d1 * 0.70710678))) - (math.exp(-0.02 * years) * 0.5 * (1 + math.erf(d2 * 0.70710678)))
    end

    private

    def closest(points, centres) = ((points[true, :new, true] - centres)**2).sum(2).argmin(axis: 1)
    def upload(name) = @type.from_binary(@inputs[name], @shapes[name])
  end
end
