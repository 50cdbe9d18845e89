# frozen_string_literal: true

require "digest"

# Calls of Numo's methods on small arrays of any type.
module NumoCalls
  # `a` and `b` are 2 by 3, `s` is 3 by 3, `v` has 3 elements, and `t` is their type.
  CALLS = [
    *%w[+ - * / % & | ^ << >>].flat_map { ["a #{_1} b", "a #{_1} 2", "a #{_1} v"] }, *%w[+ - * / % & | ^].map { "7 #{_1} a" },
    *%w[+ * /].flat_map { ["a #{_1} 0.5", "a #{_1} xm::SFloat[1, 2, 4]", "a #{_1} xm::Int8[1, 2, 4]", "a #{_1} [1, 2, 4]"] },
    *%w[eq ne gt ge lt le nearly_eq divmod copysign mulsum inner kron append concatenate cov].map { "a.#{_1}(b)" },
    *%w[-@ ~ abs sign square reciprocal floor ceil round trunc rint modf conj real imag arg im isnan isinf isfinite signbit
        transpose flatten reverse fliplr flipud rot90 diagonal diff deg2rad rad2deg new_zeros new_ones to_a byte_size where
        where2 all? any? none? triu tril].map { "a.#{_1}" },
    *%w[sum prod mean var stddev rms min max minmax ptp median argmin argmax min_index max_index cumsum cumprod sort
        count_true count_false kahan_sum].flat_map { ["a.#{_1}", "a.#{_1}(axis: 0)", "a.#{_1}(axis: 1, keepdims: true)"] },
    *%w[sqrt cbrt exp expm1 log log1p sin cos tan atan sinh cosh tanh asinh acosh sinc erf erfc frexp].map { "xm::NMath.#{_1}(a)" },
    # Numo's are wrong for complex numbers.
    *%w[exp2 exp10 log2 log10].map { "xm::NMath.#{_1}(a.abs)" }, "a.abs.class.logspace(0, 2, 3)",
    *%w[asin acos atanh].map { "xm::NMath.#{_1}(a * 0.0625)" }, *%w[atan2 hypot ldexp].map { "xm::NMath.#{_1}(a, b)" },
    *["1", "-1", "1, 2", "true, 1", "1, 1..", "true, [2, 0]", "false, 0", "true, :new, true", "[4, 0]", "b.eq(2)",
      "(0..) % 2", "xm::Int32[[0, 5], [1, 1]]"].map { "a[#{_1}]" },
    "a**2", "a**b", "a**0.5", "2**b", "a.clip(2, 5)", "t.maximum(a, b)", "t.minimum(a, 3)", "v.sort_index",
    "a.dot(s)", "a.dot(v)", "v.dot(s)", "v.dot(v)", "v.outer(v)", "s.trace", "v.diag", "s.triu(1)", "s.diagonal(-1)",
    "a.percentile(30)", "a.percentile(75, axis: 1)", "v.bincount", "v.bincount([0.5, 1, 2])", "a.reshape(3, true)",
    "a.expand_dims(1)", "a.swapaxes(0, 1)", "a.slice(1, true)", "a.at([0, 1], [2, 0])", "a.tile(2, 1)", "a.repeat(2, axis: 1)",
    "a.delete(1, 1)", "v.insert(1, 9)", "a.split(3, axis: 1)", "t.vstack([a, v])", "t.hstack([a, b])", "t.dstack([a, b])",
    "t.column_stack([v, v])", "t.eye(2)", "t.zeros(2, 1)", "t.new(4).seq(1, 2)", "t.linspace(0, 6, 3)",
    "t[1..3]", "t.from_binary(v.to_binary, 3)", "t[1, 0, 1, 1, 0, 0, 1, 0].to_binary.bytes", "a.map { _1 + 1 }", "a.cast_to(xm::DFloat)",
    "a.cast_to(xm::Int16)", "a.inspect.lines.drop(1)", "a.format_to_a", "a == b", "a.store(v)", "a.fill(1)", "a.inplace + b",
    "a[true, 0] = 1; a", "a[b.eq(2)] = 0; a", "a[[0, 5]] = [1, 0]; a"
  ].freeze
  OPERANDS = { a: [[6, 1, 4], [3, 5, 2]], b: [[2, 3, 1], [1, 2, 2]], s: [[2, 0, 1], [1, 3, 2], [0, 1, 1]], v: [3, 1, 2] }.freeze

  class << self
    # @return [Object] what the call gives, as plain data
    def result(arrays, type_name, call)
      type = arrays.const_get(type_name)
      scope = Object.new.instance_eval { binding }
      scope.local_variable_set(:xm, arrays)
      scope.local_variable_set(:t, type)
      OPERANDS.each { |name, values| scope.local_variable_set(name, operand(arrays, type_name, values)) }
      plain(scope.eval(call))
    end

    def digest(result) = Digest::SHA256.hexdigest(result.inspect)[0, 4]

    private

    def operand(arrays, type_name, values)
      integers = arrays::Int32.cast(values)
      return (integers % 2).eq(0) if type_name == "Bit"

      array = arrays.const_get(type_name).cast(integers)
      type_name.end_with?("Complex") ? array * Complex(1, 0.25) : array
    end

    # Four digits, since the last ones depend on the machine's math library. The factor moves round numbers such as
    # 1.0625 off the point at which the fourth digit changes.
    def plain(value)
      case value
      when Array then value.map { plain(_1) }
      when Float then value.abs < 1e-5 ? "0" : format("%.4g", value * (1 + 3e-5))
      when Complex then plain(value.rect)
      else value.respond_to?(:ndim) ? [value.class.name[/\w+\z/], value.shape, plain(value.to_a)] : value
      end
    end
  end
end
