# frozen_string_literal: true

class RandomProgram
  # The steps whose results depend on the order of a sum or on the device's math functions. They are compared with a
  # tolerance, so no other step uses them.
  module Normalizations
    # `x` is an array of small floats, `w` another that broadcasts to it, and `n` the length of the axis. The results are
    # near 1, or larger.
    FORMS = {
      softmax: "e = xm::NMath.exp(x - x.max(AXIS)); e / e.sum(AXIS) * n",
      log_softmax: "e = x - x.max(AXIS); e - xm::NMath.log(xm::NMath.exp(e).sum(AXIS))",
      layer_norm: "e = x - x.mean(AXIS); e / xm::NMath.sqrt((e * e).mean(AXIS) + 1) * w + 1",
      rms_norm: "x / xm::NMath.sqrt((x**2).mean(AXIS) + 1) * w",
      centered: "x - x.mean(AXIS)",
      both_ways: "x - x.mean(AXIS) - x.mean(axis: 0, keepdims: true) + w",
      standardized: "n > 1 ? (x - x.mean(AXIS)) / (x.stddev(AXIS) + 1) : x + 1",
      weighted_mean: "e = xm::NMath.exp(x * 0.25); (e / e.sum(AXIS) * w).sum(AXIS)",
      softmax_gradient: "e = xm::NMath.exp(x - x.max(AXIS)); e /= e.sum(AXIS); e * (w - (e * w).sum(AXIS))",
      complex_quotient: "e = x + w * 1i; e = (e * e.conj + e) / (e + 20); e.real - e.imag",
      complex_centered: "e = x + w * 1i; (e - e.mean(AXIS)).abs",
      complex_phases: "e = xm::NMath.exp(x * 0.25i); e[x > 5] = 1i; (e.concatenate(e * w).mean(AXIS) * 2i).imag"
    }.freeze

    private

    def normalization(array)
      type = array.float? ? array.type : @types.last
      values, weights = [array, partner(array)].map { name(_1.at_most(9).cast(type)) }
      axis = some_axes(array).last
      return if array.shape.values_at(0, axis).max > 5000

      names = { "x" => values, "w" => weights, "n" => array.shape[axis], "AXIS" => "axis: #{axis}, keepdims: true" }
      @inexact << name(values.result("(#{pick(FORMS.values).gsub(/\b(?:[xwn]|AXIS)\b/, names)})")).code
      array
    end
  end
end
