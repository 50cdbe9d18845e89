// The sorts move elements as unsigned integers of the same size, and order them by this key. NaN comes last.
//
// Needs: BITS (that integer type), and SIGNED for an integer type or INFINITE, the bits of infinity, for a floating one.

#define SIGN ((BITS)1 << (8 * sizeof(BITS) - 1))

#ifndef INFINITE
BITS key_of(BITS bits) { return SIGNED ? bits ^ SIGN : bits; }
BITS bits_of(BITS key) { return key_of(key); }
#else
// Taking away the number of negative NaNs wraps them round to the end.
#define NANS (SIGN - 1 - INFINITE)

BITS key_of(BITS bits) {
#ifdef PAYLOAD
  // The two zeros must keep their order, and so must all NaNs.
  bits = (bits & ~SIGN) > INFINITE ? INFINITE + 1 : bits == SIGN ? 0 : bits;
#endif
  return (bits & SIGN ? ~bits : bits | SIGN) - NANS;
}

BITS bits_of(BITS key) { return (key + NANS) & SIGN ? (key + NANS) ^ SIGN : ~(key + NANS); }
#endif

uint digit_of(BITS bits, uint shift) { return key_of(bits) >> shift & 255; }
