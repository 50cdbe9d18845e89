# frozen_string_literal: true

class RandomProgram
  # The steps that write to an array, and so to all that shares its memory.
  module Writes
    WRITES = %i[write_slice write_shifted write_shifted write_stencil write_mirrored write_in_place write_masked
                write_masked write_listed write_listed write_element].freeze

    private

    # The same expression is often recorded before and after the write, and must then give different values.
    def write(array)
      expression = scalar(array) if chance(0.4)
      before = assign(expression) if expression
      bound = array.bound
      send(pick(WRITES), array)
      written(array)
      return array unless before

      before - expression.result(expression.code, bound: expression.bound + (99 * (array.bound + bound)), whole: false)
    end

    def store(target, source)
      source = source.cast(target.type)
      emit("#{target} = snapshot[#{source}]")
      target.receive(source)
    end

    def write_slice(array)
      target = slice(array)
      if chance(0.25)
        fill(target)
      else
        store(target, chance(0.5) ? partner(target) : elementwise(target))
      end
    end

    def fill(target)
      emit("#{target} = #{pick(0..9)}")
      target.contents.bound += 9
    end

    def write_shifted(array)
      axis = pick(0...array.ndim)
      length = [array.shape[axis] - pick(1..3), 1].max
      target, source = shuffled([0, array.shape[axis] - length]).map { array.part(axis, _1, length) }
      store(target, pick([source, scalar(source), source + target]))
    end

    def write_stencil(array)
      axis = pick(0...array.ndim)
      return write_element(array) if array.shape[axis] < 3

      left, middle, right = (0..2).map { array.part(axis, _1, array.shape[axis] - 2) }
      store(middle, left + right - middle)
    end

    def write_mirrored(array)
      target = array.view("#{array}[false]")
      return store(target, array - array.reduce(:max, some_axes(array))) if chance(0.3)
      return store(target, transposed(array)) if array.ndim > 1 && array.shape.uniq.one?

      mirrored = array.view("#{array}.reverse(#{pick(0...array.ndim)})")
      store(target, pick([mirrored, mirrored + array]))
    end

    def write_in_place(array)
      target = chance(0.5) ? array : slice(array)
      source = partner(target).cast(array.type)
      emit("#{target}.inplace #{pick(%w[+ -])} snapshot[#{source}]")
      array.receive(target + source)
    end

    def write_masked(array)
      bits = name(mask(array))
      target = array.view("#{array}[#{bits}]")
      case pick(0..3)
      when 0, 1 then fill(target)
      when 2 then store(target, target + 1)
      else store(target, scalar(array).then { _1.view("#{_1}[#{bits}]") })
      end
    end

    # Where a position is repeated, the last value stays.
    def write_listed(array)
      axis = pick(0...array.ndim)
      count = pick([3, array.shape[axis]])
      target, source = Array.new(2) { array.along(axis, positions(array.shape[axis], count), count) }
      chance(0.2) ? fill(target) : store(target, pick([source, scalar(source), target + 1, partner(target)]))
    end

    def write_element(array) = fill(array.view("#{array}[#{array.shape.map { pick(0..._1) }.join(", ")}]"))
  end
end
