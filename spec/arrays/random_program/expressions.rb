# frozen_string_literal: true

class RandomProgram
  # The steps that compute or join elements. A step takes an array, and gives a Term or, if the array does not suit it, nil.
  module Expressions
    private

    def binary(array)
      other = partner(array)
      case pick(0..7)
      when 0, 1 then array + other
      when 2 then other - array
      when 3, 4 then array * other
      when 5 then (array * mask(array)) + other
      when 6 then array.extreme(pick(%i[minimum maximum]), other)
      else quotient(array, other.cast(array.type))
      end
    end

    # A device's division of floats need not be correctly rounded, unless it is by a power of two.
    def quotient(array, other)
      return array.result("(#{array} / #{pick([2, 4])})", whole: false) if array.float?

      divisor = (other.at_most(7) + 7)
      array.result("(#{array} #{pick(%w[/ %])} #{divisor})")
    end

    def scalar(array)
      operator = pick(%i[+ - *])
      chance(0.7) ? array.send(operator, number(array)) : number(array).send(operator, array)
    end

    def unary(array)
      forms = array.float? ? %w[floor round ceil abs].map { "%s.#{_1}" } : ["(~%s)", "(%s >> 1)", "(%s ^ 5)"]
      array.result(format(pick(["(-%s)", "%s.dup", "%s.clip(1, 9)", *forms]), array), bound: array.bound + 9)
    end

    def convert(array) = (array.cast(pick(@types - [array.type])) if @types != [array.type])

    def elementwise(array) = send(pick(%i[binary binary scalar unary]), array)

    # More operations than one kernel takes, with no period.
    def long_chain(array)
      others = Array.new(2) { partner(array).cast(array.type).at_most(99) }
      pick(8..20).times.inject(array) do |chain, _|
        links = 6.times.inject(chain) { |term, _| term.send(pick(%i[+ - + - *]), chance(0.4) ? pick(others) : number(term)) }
        assign(links)
      end
    end

    # More arrays than one kernel takes.
    def many_operands(array)
      return if array.size > 5000

      count = pick([14, 35, 140])
      parts = "Array.new(#{count}) { numbers[xm::#{array.type}, #{array.shape}, _1, 1] }"
      array.result("#{parts}.inject(#{array}) { |sum, part| part - sum }", bound: array.bound + (20 * count))
    end

    # Equal expressions, and those that differ only in a number or in the order of their operands.
    def common_parts(array)
      other = partner(array)
      common = elementwise(array)
      pick([(common * common) - common, (common + other) * (common - other),
            ((array * 2) + other) - ((array * 3) + other), (array - other) + ((other - array) * 2)])
    end

    def concatenation(array)
      axis = pick(0...array.ndim)
      parts = Array.new(pick([2, 2, 3, 5])) { piece(array, axis).cast(array.type) }
      shape = array.shape.dup.tap { _1[axis] = parts.sum { |part| part.shape[axis] } }
      return if shape.inject(:*) > MAX_SIZE

      joined = array.result("xm::#{array.type}.concatenate([#{parts.join(", ")}], axis: #{axis})", shape:)
      parts.each { joined.receive(_1) }
      chance(0.5) ? joined : elementwise(assign(joined))
    end

    def piece(array, axis)
      length = pick(1..array.shape[axis])
      part = array.part(axis, pick(0..array.shape[axis] - length), length)
      pick([array, part, part, scalar(part), unary(array), array.reduce(:max, [axis])])
    end

    def rotation(array)
      axis = pick(0...array.ndim)
      length = array.shape[axis]
      return if length < 2

      cut = pick(1...length)
      rotated = "#{array.part(axis, cut, length - cut)}.concatenate(#{array.part(axis, 0, cut)}, axis: #{axis})"
      array + array.result(rotated)
    end
  end
end
