// A Partial stands for a stretch of elements: `partial_of` makes one of an element, `combine` joins two neighbours, and
// `value_of` gives the result. A stretch in the middle of a row can overflow although no running value does, so the
// Partials of floating-point sums and products have a wider range than their elements.
//
// Needs: T, and one of OPERATOR (the function `apply` is defined), FLOAT_SUM and FLOAT_PRODUCT. The last two also need
// REAL (the type of a component), COMPLEX and SKIP_NAN.

#ifdef OPERATOR
typedef T Partial;
Partial partial_of(T value) { return value; }
Partial combine(Partial a, Partial b) { return apply(a, b); }
T value_of(Partial partial) { return partial; }
#elif COMPLEX
bool has_nan(T value) { return isnan(value.x) || isnan(value.y); }
REAL magnitude(T value) { return fabs(value.x) / 2 + fabs(value.y) / 2; }
T multiply(T a, T b) { return (T)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
#else
bool has_nan(T value) { return isnan(value); }
REAL magnitude(T value) { return fabs(value); }
T multiply(T a, T b) { return a * b; }
#endif

#ifdef FLOAT_SUM
// A stretch's sum is the difference of two running sums, so a quarter of it is in range. The quarter loses the lowest
// bits of the smallest numbers, and is used only where the sum has overflowed.
typedef struct {
  T sum;
  T quarter;
} Partial;

Partial partial_of(T value) { return (Partial){value, value * (REAL)0.25f}; }

Partial combine(Partial a, Partial b) {
  if (SKIP_NAN && has_nan(a.quarter)) return b;
  if (SKIP_NAN && has_nan(b.quarter)) return a;
  return (Partial){a.sum + b.sum, a.quarter + b.quarter};
}

T value_of(Partial partial) { return isfinite(partial.sum) ? partial.sum : partial.quarter * (REAL)4; }
#endif

#ifdef FLOAT_PRODUCT
// The value is mantissa * 2**exponent. The mantissa is scaled only when a product comes near the ends of the range.
typedef struct {
  T mantissa;
  int exponent;
} Partial;

#define MAX_EXPONENT (1 << 29)

Partial partial_of(T value) { return (Partial){value, 0}; }

Partial normalized(Partial partial) {
  REAL size = magnitude(partial.mantissa);
  int shift = size > 0 && isfinite(size) ? ilogb(size) : 0;
  return (Partial){ldexp(partial.mantissa, -shift), partial.exponent + shift};
}

Partial combine(Partial a, Partial b) {
  if (SKIP_NAN && has_nan(a.mantissa)) return b;
  if (SKIP_NAN && has_nan(b.mantissa)) return a;
  T product = multiply(a.mantissa, b.mantissa);
  REAL size = magnitude(product);
  if (!(size > 0x1p-100f && size < 0x1p100f)) {
    a = normalized(a);
    b = normalized(b);
    product = multiply(a.mantissa, b.mantissa);
  }
  return (Partial){product, clamp(a.exponent + b.exponent, -MAX_EXPONENT, MAX_EXPONENT)};
}

T value_of(Partial partial) {
  return partial.exponent == 0 ? partial.mantissa : ldexp(partial.mantissa, clamp(partial.exponent, -4096, 4096));
}
#endif

