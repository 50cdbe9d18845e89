// The sorts move elements as keys: unsigned integers of the same size, in the same order. NaN comes last.
//
// Needs: KEY (that integer type); SIGNED for an integer type, or INFINITE, the bits of infinity, for a floating one;
// POSITION, an unsigned type for places in a row; ARGSORT, whether the result is the positions instead of the elements.

#define SIGN ((KEY)1 << (8 * sizeof(KEY) - 1))

#ifndef INFINITE
KEY key_of(KEY bits) { return SIGNED ? bits ^ SIGN : bits; }
KEY bits_of(KEY key) { return key_of(key); }
#else
// Taking away the number of negative NaNs wraps them round to the end.
#define NEGATIVE_NANS (SIGN - 1 - INFINITE)

KEY key_of(KEY bits) {
#if ARGSORT
  // The two zeros must keep their order, and so must all NaNs.
  if (bits == SIGN) bits = 0;
  if ((bits & ~SIGN) > INFINITE) bits = INFINITE + 1;
#endif
  return (bits & SIGN ? ~bits : bits | SIGN) - NEGATIVE_NANS;
}

KEY bits_of(KEY key) {
  key += NEGATIVE_NANS;
  return key & SIGN ? key ^ SIGN : ~key;
}
#endif

