# frozen_string_literal: true

# What the reference says of the operators, functions and reductions, which the extension defines.
module ArrayTexts
  # Owner => method => what it gives for each element.
  UNARY = {
    Numbers: { "-@": "the negation", abs: "the absolute value", reciprocal: "1 divided by it", square: "the square",
               sign: "-1, 0 or 1; of a complex number, for each part" },
    Integers: { "~": "the complement of the bits" },
    Inexact: { floor: "the whole number at or below it", ceil: "the whole number at or above it",
               round: "the nearest whole number, halves away from zero", trunc: "the whole part",
               rint: "the nearest whole number, halves to the even one" },
    Complexes: { real: "the real part", imag: "the imaginary part", arg: "the angle, from -π to π",
                 conj: "the complex conjugate", im: "its product with the imaginary unit" },
    Bit: { "~": "the opposite" }
  }.freeze
  UNARY_TESTS = {
    Inexact: { isnan: "NaN", isinf: "infinite", isposinf: "positive infinity", isneginf: "negative infinity",
               isfinite: "neither infinite nor NaN" },
    Floats: { signbit: "negative, or -0.0" }
  }.freeze
  BINARY = {
    Numbers: { "+": "the sum", "-": "the difference", "*": "the product", "**": "the power",
               "/": "the quotient, truncated for integers" },
    Reals: { "%": "the remainder, with the sign of the dividend" },
    Integers: { "&": "the bits that both have", "|": "the bits that either has", "^": "the bits of only one",
                "<<": "the bits shifted left", ">>": "the bits shifted right" },
    Inexact: { copysign: "the magnitude, with the other's sign" },
    Bit: { "&": "whether both are set", "|": "whether either is set", "^": "whether only one is set" }
  }.freeze
  BINARY_TESTS = {
    Numbers: { eq: "equal to", ne: "not equal to" },
    Reals: { gt: "greater than", ge: "at least", lt: "less than", le: "at most" },
    Inexact: { nearly_eq: "within rounding of" },
    Bit: { eq: "equal to" }
  }.freeze

  UNARY_FUNCTIONS = {
    sqrt: "The square root", cbrt: "The cube root", exp: "e to the power", exp2: "2 to the power",
    exp10: "10 to the power", expm1: "`exp(x) - 1`, exact near zero", log: "The natural logarithm",
    log2: "The logarithm to base 2", log10: "The logarithm to base 10", log1p: "`log(1 + x)`, exact near zero",
    sin: "The sine", cos: "The cosine", tan: "The tangent", asin: "The arc sine", acos: "The arc cosine",
    atan: "The arc tangent", sinh: "The hyperbolic sine", cosh: "The hyperbolic cosine",
    tanh: "The hyperbolic tangent", asinh: "The inverse of `sinh`", acosh: "The inverse of `cosh`",
    atanh: "The inverse of `tanh`", sinc: "`sin(x) / x`", erf: "The error function", erfc: "`1 - erf(x)`"
  }.freeze
  BINARY_FUNCTIONS = { atan2: "The arc tangent of `x / y`, in the right quadrant", hypot: "`sqrt(x**2 + y**2)`",
                       ldexp: "`x * 2**y`" }.freeze

  KAHAN_SUM = { kahan_sum: "The sum, with its rounding errors made up for" }.freeze
  # Owner => method => what it gives.
  REDUCTIONS = {
    Numbers: { sum: "The sum, in 64 bits for integers", prod: "The product, in 64 bits for integers" },
    Reals: { min: "The smallest element", max: "The largest element", ptp: "`max - min`",
             minmax: "An Array of the results of {#min} and {#max}, from one pass",
             argmin: "The position of the first smallest element along the axes",
             argmax: "The position of the first largest element along the axes",
             min_index: "The position of the first smallest element in the whole array",
             max_index: "The position of the first largest element in the whole array" },
    NArray: { mean: "The mean", rms: "The root of the mean square" },
    DFloat: KAHAN_SUM,
    DComplex: KAHAN_SUM
  }.freeze
  VARIANCES = { NArray: { var: "The variance", stddev: "The square root of {#var}" } }.freeze
  PRODUCT_SUMS = { Numbers: { mulsum: "The sum of the products with another array's elements" } }.freeze
  COUNTS = { Bit: { count_true: "The number of ones", count_false: "The number of zeros" } }.freeze
  BIT_TESTS = {
    Bit: { all?: "Whether every bit is set. An empty array gives false", any?: "Whether some bit is set",
           none?: "Whether no bit is set" }
  }.freeze
end
