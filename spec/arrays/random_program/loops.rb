# frozen_string_literal: true

class RandomProgram
  # The steps that are loops. `a` and `b` are arrays of one type and shape, and `i` counts. For floats, `k` is a factor
  # just below 1 and `h` is half of it, so that the values stay bounded and yet show a fault in an early round.
  module Loops
    BODIES = [
      "a = a * k + b",
      "a = a * k + i % 5",
      "a, b = (a - b) * h + 1, (a + b * 2) * h",
      "b = (b + a * a.gt(3)) * h; a = (a - b) * h + i % 9",
      "a = (i * i % 7).odd? ? a * k + b : b - a * k",
      "a = a * k + b; b = b.reverse(0) if i % 3 == 0",
      "a = (a - a.max(axis: -1, keepdims: true)) * h + b; b = b * k + a.gt(0)",
      "a = (a - a.min(axis: 0, keepdims: true)) * k + b; b = b * k + 1",
      "a = a * k + b; b = b * k + 2 if a.max > 9",
      "a.inplace * k; a.inplace + b",
      "a = a * k + b; a[a > 99] = 1"
    ].freeze
    # These need three elements along the first axis.
    SLICING_BODIES = [
      "a[1..-2, false] = (a[0..-3, false] + a[2.., false]) * h + b[1..-2, false]",
      "b[1..-2, false] = (a[0..-3, false] + a[2.., false]) * h + 1; a, b = b, a",
      "a = a[1.., false].concatenate(a[0..0, false]) * k + b",
      "j = i % (a.shape[0] - 1); a[j + 1..j + 1, false] = a[j..j, false] * k + b[j..j, false]",
      "j = i % a.shape[0]; a = a.class.minimum(a, (a[false, 0..0] + a[j..j, false]) * h) + b"
    ].freeze

    private

    def repeated(array)
      other = (array + partner(array)).cast(array.type)
      first, second = [array, other].map { _1.result("#{_1}.dup", bound: 10_000 * (other.bound + 9), whole: false) }.map { assign(_1) }
      body = pick(array.shape.first >= 3 ? BODIES + SLICING_BODIES : BODIES)
      names = { "a" => first, "b" => second, "k" => array.float? ? 0.99 : 3, "h" => array.float? ? 0.495 : 3 }
      emit("#{pick([7, 30, 61, 130])}.times { |i| #{body.gsub(/\b[abkh]\b/, names)} }")
      [first, second].each { written(_1) }
      first
    end
  end
end
