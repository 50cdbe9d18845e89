// A Partial stands for a stretch of elements: `partial_of` makes one of an element, `combine` joins two neighbours, and
// `value_of` gives the result. A stretch in the middle of a row can overflow although no running value does, so the
// Partials of floating-point sums and products have a wider range than their elements.
//
// Needs: T, and one of
// - OPERATOR, with the function `apply`;
// - IN_DOUBLES, with MULTIPLIES, for a row that is scanned as one stretch;
// - FLOAT_SUM or FLOAT_PRODUCT.
// All but the first also need REAL (the type of a component), COMPLEX and SKIP_NAN.

#if COMPLEX
#define HAS_NAN(z) (isnan(z.x) || isnan(z.y))
#define MAGNITUDE(z) fmax(fabs(z.x), fabs(z.y))
#define MULTIPLY(type, z, w) (type)(z.x * w.x - z.y * w.y, z.x * w.y + z.y * w.x)
#define CONVERT(real, z) JOIN(JOIN(convert_, real), 2)(z)
#else
#define HAS_NAN(x) isnan(x)
#define MAGNITUDE(x) fabs(x)
#define MULTIPLY(type, x, y) (x * y)
#define CONVERT(real, x) (real)(x)
#endif

#ifdef OPERATOR
typedef T Partial;
Partial partial_of(T value) { return value; }
Partial combine(Partial a, Partial b) { return apply(a, b); }
T value_of(Partial partial) { return partial; }
#endif

#ifdef IN_DOUBLES
#if COMPLEX
typedef double2 Partial;
#else
typedef double Partial;
#endif

Partial partial_of(T value) { return CONVERT(double, value); }

Partial combine(Partial a, Partial b) {
  if (SKIP_NAN && HAS_NAN(a)) return b;
  if (SKIP_NAN && HAS_NAN(b)) return a;
  return MULTIPLIES ? MULTIPLY(Partial, a, b) : a + b;
}

T value_of(Partial partial) { return CONVERT(REAL, partial); }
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
  if (SKIP_NAN && HAS_NAN(a.quarter)) return b;
  if (SKIP_NAN && HAS_NAN(b.quarter)) return a;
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
  REAL size = MAGNITUDE(partial.mantissa);
  int shift = size > 0 && isfinite(size) ? ilogb(size) : 0;
  return (Partial){ldexp(partial.mantissa, -shift), partial.exponent + shift};
}

Partial combine(Partial a, Partial b) {
  if (SKIP_NAN && HAS_NAN(a.mantissa)) return b;
  if (SKIP_NAN && HAS_NAN(b.mantissa)) return a;
  T product = MULTIPLY(T, a.mantissa, b.mantissa);
  REAL size = MAGNITUDE(product);
  if (!(size > 0x1p-100f && size < 0x1p100f) || HAS_NAN(product)) {
    a = normalized(a);
    b = normalized(b);
    product = MULTIPLY(T, a.mantissa, b.mantissa);
  }
  return (Partial){product, clamp(a.exponent + b.exponent, -MAX_EXPONENT, MAX_EXPONENT)};
}

T value_of(Partial partial) {
  return partial.exponent == 0 ? partial.mantissa : ldexp(partial.mantissa, clamp(partial.exponent, -4096, 4096));
}
#endif

