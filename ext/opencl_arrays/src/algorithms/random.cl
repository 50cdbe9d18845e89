// Random numbers from Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). The key is the seed, and the counter is a
// position and the number of the call, so no state is kept on the device.
//
// A counter gives four words, which make RESULTS elements. Sixteen neighbouring counters fill a block of 16 * RESULTS
// elements, the first results of each, then the second. A work-item takes LANES of them as a vector, so a seed gives
// the same numbers for any LANES.
//
// Needs: T (unsigned for an integer type), LANES (2, 4, 8 or 16), RESULTS, FLOATING, NORMAL.

#define VECTOR(type) JOIN(type, LANES)
#define CONVERT(type, value) JOIN(convert_, VECTOR(type))(value)
typedef VECTOR(uint) Words;
typedef VECTOR(ulong) Longs;
typedef VECTOR(T) Values;

constant uint lane_numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

void philox(Words *w, uint key_low, uint key_high) {
  UNROLLED(uint i = 0; i < 10; i++, key_low += 0x9E3779B9u, key_high += 0xBB67AE85u) {
    Longs first = CONVERT(ulong, w[0]) * 0xD2511F53ul;
    Longs second = CONVERT(ulong, w[2]) * 0xCD9E8D57ul;
    w[0] = CONVERT(uint, second >> 32) ^ w[1] ^ key_low;
    w[1] = CONVERT(uint, second);
    w[2] = CONVERT(uint, first >> 32) ^ w[3] ^ key_high;
    w[3] = CONVERT(uint, first);
  }
}

#define LONG_AT(w, i) (CONVERT(ulong, w[2 * (i)]) << 32 | CONVERT(ulong, w[2 * (i) + 1]))

// UNIT lies in [0, 1), in equal steps. POSITIVE lies in (0, 1], and keeps all bits near zero, which make a normal
// distribution's tails.
#if RESULTS == 4
#define UNIT(w, i) (CONVERT(T, w[i] >> 8) * 0x1p-24f)
#define POSITIVE(w, i) (CONVERT(T, w[i]) * 0x1p-32f + 0x1p-33f)
#define ANGLE(w, i) (UNIT(w, i) * (2 * M_PI_F))
#else
#define UNIT(w, i) (CONVERT(T, LONG_AT(w, i) >> 11) * 0x1p-53)
#define POSITIVE(w, i) (CONVERT(T, LONG_AT(w, i)) * 0x1p-64 + 0x1p-65)
#define ANGLE(w, i) (UNIT(w, i) * (2 * M_PI))
#endif

// The parameters of floats alternate from lane to lane, for the two parts of complex numbers.
#if FLOATING
typedef Values Parameter;

Parameter alternating(T even_value, T odd_value) {
  Values lanes = even_value;
  lanes.odd = odd_value;
  return lanes;
}
#else
typedef T Parameter;

Parameter alternating(T even_value, T odd_value) { return even_value; }
#endif

// `p` and `q` are the mean and the deviation, or the lower and the excluded upper bound. Equal integer bounds stand for
// the whole range of the type.
void distribute(const Words *w, Parameter p, Parameter q, Values *results) {
  UNROLLED(uint i = 0; i < RESULTS; i += 1 + NORMAL) {
#if NORMAL
    Values radius = q * sqrt(-2 * log(POSITIVE(w, i)));
    Values cosine;
    Values sine = sincos(ANGLE(w, i + 1), &cosine);
    results[i] = p + radius * cosine;
    results[i + 1] = p + radius * sine;
#elif FLOATING
    Values value = p + (q - p) * UNIT(w, i);
    results[i] = value == q ? p : value;
#elif RESULTS == 2
    // The range times a fraction of 64 bits, or of 128 below: the bias is under 2**-32.
    ulong range = (ulong)(T)(q - p - 1) + 1;
    Longs scaled = CONVERT(ulong, w[2 * i]) * range + (CONVERT(ulong, w[2 * i + 1]) * range >> 32);
    results[i] = p + CONVERT(T, scaled >> 32);
#else
    Longs range = q - p;
    Longs high = LONG_AT(w, 0);
    Longs middle = high * range;
    Longs carry = middle + mul_hi(LONG_AT(w, 1), range) < middle ? (Longs)1 : (Longs)0;
    results[i] = p + (p == q ? high : mul_hi(high, range) + carry);
#endif
  }
}

KERNEL random_fill(global T *out, ulong size, ulong seed, ulong call, T p_even, T p_odd, T q_even, T q_odd) {
  ulong counter = WORK_ITEM * LANES;
  ulong start = counter / 16 * (16 * RESULTS) + counter % 16;
  if (start >= size) return;
  Words w[4] = {(uint)counter + VECTOR(vload)(0, lane_numbers), (Words)((uint)(counter >> 32)), (Words)((uint)call),
                (Words)((uint)(call >> 32))};
  Values results[RESULTS];
  philox(w, seed, seed >> 32);
  distribute(w, alternating(p_even, p_odd), alternating(q_even, q_odd), results);
  UNROLLED(uint i = 0; i < RESULTS; i++) {
    ulong at = start + 16 * i;
    if (at + LANES <= size) {
      *(global Values *)(out + at) = results[i];
    } else {
      T rest[LANES];
      VECTOR(vstore)(results[i], 0, rest);
      for (uint lane = 0; at + lane < size; lane++) out[at + lane] = rest[lane];
    }
  }
}
