# frozen_string_literal: true

class RandomProgram
  # The steps that work along an axis: reductions, products, scans and sorts.
  module Reductions
    private

    # One pending array with several consumers, which are read separately or together.
    def siblings(array)
      shared = assign(elementwise(array))
      axes = some_axes(shared)
      results = [shared.reduce(:sum, axes), (shared * shared).reduce(:sum, axes), shared.reduce(:max, axes), scalar(shared)]
      first, second, third = shuffled(results).first(3).map { assign(_1) }
      chance(0.5) ? first - second + third : first + second
    end

    def reduction(array)
      axes = some_axes(array)
      keepdims = axes.size == array.ndim || chance(0.5)
      return array.reduce(pick(%i[sum sum min max]), axes, keepdims:) if chance(0.75)

      form = pick(["#{array}.argmax", "#{array}.argmin", "#{mask(array)}.count_true"])
      Term.new("#{form}(axis: #{axes.last}, keepdims: true)", form.end_with?("true") ? :Int64 : :Int32,
               array.reduced_shape([axes.last], true))
    end

    # Reductions that are broadcast back over their source, one after another, as in a softmax.
    def stages(array)
      axes = some_axes(array)
      pick(1..3).times.inject(array) do |values, _|
        axes = some_axes(array) if chance(0.15)
        reduced = values.reduce(pick(%i[sum min max]), axes).cast(values.type)
        reduced = assign(scalar(reduced)) if chance(0.4)
        assign(elementwise(chance(0.7) ? values - reduced : values * values.compare(:lt, reduced)))
      end
    end

    # A number that comes back to Ruby in the middle of the program.
    def read_back(array)
      read = pick(["#{array}.max", "#{array}.min", "#{array}[#{array.shape.map { pick(0..._1) }.join(", ")}]"])
      array.result("(#{array} - #{read})", bound: 2 * array.bound)
    end

    def product(array)
      return if array.ndim < 2

      result = array.dot(right_factor(array))
      return result if chance(0.15)

      result = assign(result) if chance(0.5)
      biased = result + partner(result)
      pick([biased, biased.result("#{biased}.clip(0, nil)"), elementwise(biased), biased * result, result * mask(result)])
    end

    def right_factor(array)
      inner = array.shape.last
      columns = pick([1, 3, 8, 17, 33, 65].select { _1 * array.size <= 2_000_000 && _1 * array.size / inner <= MAX_SIZE })
      return array.view("#{array}.transpose", array.shape.reverse) if array.ndim == 2 && array.shape.first <= 65 && chance(0.3)
      return fresh([inner], array.type) if chance(0.15)

      chance(0.7) ? fresh([inner, columns], array.type) : transposed(fresh([columns, inner], array.type))
    end

    def scan_or_sort(array)
      axis = pick(0...array.ndim)
      return array.result("#{array}.sort(axis: #{axis})") if chance(0.4)

      source = array.summable(Term::MAX_EXACT / array.shape[axis])
      source.result("#{source}.cumsum(axis: #{axis})", bound: source.bound * array.shape[axis])
    end
  end
end
