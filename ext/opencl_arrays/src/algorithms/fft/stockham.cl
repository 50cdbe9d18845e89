// One pass of Stockham's transform, whose radix is LENGTH. A work-group loads COLUMNS of the pass's butterflies into
// local memory, transforms them there in STAGES of small radices, by the same scheme, and stores them.
//
// An inverse transform conjugates what it loads and what it stores.
//
// Needs: LENGTH; COLUMNS, a power of two of at most GROUP; BANKS, the numbers that span local memory's banks; STAGES, a
// STAGE for each radix; ODD_RADICES, an ODD_RADIX for each odd one; and SQRT_HALF.

#define TILE (LENGTH * COLUMNS)
#define ROUNDS(count) ((count + GROUP - 1) / GROUP)
// Element r of column c is at place r * COLUMNS + c. The gaps put places a power of two apart into different banks.
#define AT(place) tile[(place) + (place) / BANKS]

#define BUTTERFLY(a, b)                                                                                                \
  {                                                                                                                    \
    number difference = a - b;                                                                                         \
    a += b;                                                                                                            \
    b = difference;                                                                                                    \
  }

void dft2(number *v) { BUTTERFLY(v[0], v[1]) }

void dft4(number *v) {
  BUTTERFLY(v[0], v[2])
  BUTTERFLY(v[1], v[3])
  number even = v[2], odd = times_minus_i(v[3]);
  v[2] = v[0] - v[1];
  v[0] += v[1];
  v[1] = even + odd;
  v[3] = even - odd;
}

void dft8(number *v) {
  number even[4] = {v[0], v[2], v[4], v[6]}, odd[4] = {v[1], v[3], v[5], v[7]};
  dft4(even);
  dft4(odd);
  odd[1] = (odd[1] + times_minus_i(odd[1])) * SQRT_HALF;
  odd[2] = times_minus_i(odd[2]);
  odd[3] = (times_minus_i(odd[3]) - odd[3]) * SQRT_HALF;
  UNROLLED(uint k = 0; k < 4; k++) {
    v[k] = even[k] + odd[k];
    v[k + 4] = even[k] - odd[k];
  }
}

// The table has the cosine and the sine of each multiple of 2π / radix.
#define ODD_RADIX(radix, table)                                                                                        \
  void dft##radix(number *v) {                                                                                         \
    number pairs[radix];                                                                                               \
    UNROLLED(uint r = 0; r < radix; r++) pairs[r] = v[r];                                                              \
    UNROLLED(uint r = 1; r <= radix / 2; r++) {                                                                        \
      BUTTERFLY(pairs[r], pairs[radix - r])                                                                            \
      v[0] += pairs[r];                                                                                                \
    }                                                                                                                  \
    UNROLLED(uint k = 1; k <= radix / 2; k++) {                                                                        \
      number even = pairs[0], odd = 0;                                                                                 \
      UNROLLED(uint r = 1; r <= radix / 2; r++) {                                                                      \
        even += pairs[r] * table[2 * (r * k % radix)];                                                                 \
        odd += pairs[radix - r] * table[2 * (r * k % radix) + 1];                                                      \
      }                                                                                                                \
      v[k] = even + times_minus_i(odd);                                                                                \
      v[radix - k] = even - times_minus_i(odd);                                                                        \
    }                                                                                                                  \
  }
ODD_RADICES

// `span` is the product of the radices of the stages before.
#define STAGE(radix, span)                                                                                             \
  {                                                                                                                    \
    number v[ROUNDS(TILE / radix)][radix];                                                                             \
    UNROLLED(uint n = 0; n < ROUNDS(TILE / radix); n++) {                                                              \
      uint butterfly = min(t + n * GROUP, (uint)(TILE / radix - 1));                                                   \
      UNROLLED(uint r = 0; r < radix; r++) v[n][r] = AT(butterfly + r * (TILE / radix));                               \
    }                                                                                                                  \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                                      \
    UNROLLED(uint n = 0; n < ROUNDS(TILE / radix); n++) {                                                              \
      uint butterfly = t + n * GROUP, within = butterfly % (span * COLUMNS);                                           \
      if (butterfly < TILE / radix) {                                                                                  \
        if (span > 1) {                                                                                                \
          number powers[radix];                                                                                        \
          powers[1] = root((T)(within / COLUMNS) * ((T)2 / (span * radix)));                                           \
          UNROLLED(uint r = 2; r < radix; r++) powers[r] = times(powers[r / 2], powers[r - r / 2]);                    \
          UNROLLED(uint r = 1; r < radix; r++) v[n][r] = times(v[n][r], powers[r]);                                    \
        }                                                                                                              \
        dft##radix(v[n]);                                                                                              \
        UNROLLED(uint r = 0; r < radix; r++) AT((butterfly - within) * radix + within + r * span * COLUMNS) = v[n][r]; \
      }                                                                                                                \
    }                                                                                                                  \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                                      \
  }

// The pass has `count` butterflies. The elements of one are `in_stride` apart before it and `out_stride` after.
// `inner` is the stride of the axis, and `span` the product of the radices of the passes before.
//
// Where a stride is 1 the work-items follow memory, and elsewhere each keeps to one column.
KERNEL fft_pass(global const number *restrict in, global number *restrict out, ulong count, ulong in_stride,
                ulong out_stride, ulong inner, ulong span, T sign, T scale) {
  local number tile[TILE + TILE / BANKS];
  uint t = get_local_id(0);
  ulong first = (ulong)get_group_id(0) * COLUMNS;
  ulong column = min(first + t % COLUMNS, count - 1);
  uint present = min(count - first, (ulong)COLUMNS);

  number loaded[ROUNDS(TILE)];
  if (in_stride == 1) {
    in += first * LENGTH;
    UNROLLED(uint n = 0; n < ROUNDS(TILE); n++) loaded[n] = in[min(t + n * GROUP, present * LENGTH - 1)];
  } else {
    in += column / in_stride * in_stride * LENGTH + column % in_stride;
    UNROLLED(uint n = 0; n < ROUNDS(TILE); n++)
      loaded[n] = in[min((t + n * GROUP) / COLUMNS, (uint)(LENGTH - 1)) * in_stride];
  }
  long frequency = column % out_stride / inner;
  T step = (T)2 / (T)(span * LENGTH);
  UNROLLED(uint n = 0; n < ROUNDS(TILE); n++) {
    uint place = t + n * GROUP;
    number value = (number)(loaded[n].x, loaded[n].y * sign);
    if (span > 1) value = times(value, root_of(frequency * (place / COLUMNS), span * LENGTH, step));
    if (place < TILE) AT(in_stride == 1 ? place % LENGTH * COLUMNS + place / LENGTH : place) = value;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  STAGES

  number factor = (number)(scale, scale * sign);
  if (out_stride == 1) {
    out += first * LENGTH;
    UNROLLED(uint n = 0; n < ROUNDS(TILE); n++) {
      uint place = t + n * GROUP;
      if (place < present * LENGTH) out[place] = AT(place % LENGTH * COLUMNS + place / LENGTH) * factor;
    }
  } else if (t % COLUMNS < present) {
    out += column / out_stride * out_stride * LENGTH + column % out_stride;
    UNROLLED(uint n = 0; n < ROUNDS(TILE); n++) {
      uint place = t + n * GROUP;
      if (place < TILE) out[place / COLUMNS * out_stride] = AT(place) * factor;
    }
  }
}
