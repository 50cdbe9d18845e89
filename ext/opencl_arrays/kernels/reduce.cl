// Reduces an expression over some axes. A work-item takes one part of the steps along them, for one result, or for a
// vector of results if the lanes lie along an axis that is kept. Where there are several parts, the host reduces their
// results with another launch, so no work-item waits for another.
//
// A value may have an extra beside it: its position, or a sum's rounding error.
//
// Needs: lanes.cl; PARAMETERS; T, EXTRA and their signed integer types T_MASK and EXTRA_MASK; LANES_REDUCED; the
// statements OWN_COORDINATES, STEP_COORDINATES and VALUES, which sets T_VALUE and EXTRA_VALUE; STORE(type, v, p);
// and one of COMBINE (a statement), LOCATE (a comparison, with NAN_WINS) and COMPENSATED.

typedef VECTOR(T) Values;
typedef VECTOR(EXTRA) Extras;
typedef VECTOR(T_MASK) Mask;

// Each takes `next` into `total`.
#if defined LOCATE
#define EXTRA_IDENTITY (sizeof(EXTRA) == 4 ? INT_MAX : LONG_MAX)
#define COMBINE { \
  Mask earlier = CONVERT(T_MASK, next_extra < extra), was_nan = total != total, is_nan = next != next; \
  Mask tie = next == total | was_nan & is_nan; \
  Mask wins = next LOCATE total | tie & earlier | (NAN_WINS ? is_nan & ~was_nan : was_nan & ~is_nan); \
  total = wins ? next : total; \
  extra = CONVERT(EXTRA_MASK, wins) ? next_extra : extra; \
}
#elif defined COMPENSATED
#define EXTRA_IDENTITY 0
#define COMBINE { \
  Values sum = total + next, taken = sum - total; \
  extra += next_extra + (fabs(sum) < (Values)INFINITY ? (total - (sum - taken)) + (next - taken) : (Values)0); \
  total = sum; \
}
#else
#define EXTRA_IDENTITY 0
#define NO_EXTRAS
#endif

kernel void reduce(PARAMETERS, T identity, INDEX work_items, INDEX part_stride, global T *restrict out
#ifndef NO_EXTRAS
                   , global EXTRA *restrict extras
#endif
) {
  if (get_global_id(0) >= work_items) return;
  OWN_COORDINATES
  Values total = identity, next;
  Extras extra = (EXTRA)EXTRA_IDENTITY, next_extra;
  FOR_STEPS {
    STEP_COORDINATES
    VALUES
    next = T_VALUE;
    next_extra = EXTRA_VALUE;
#if LANES_REDUCED
    if (!whole) {
      Mask inside;
      SET_LANES(FOR_LANES, T_MASK, inside, -IS_INSIDE(l))
      next = inside ? next : (Values)identity;
      next_extra = CONVERT(EXTRA_MASK, inside) ? next_extra : (Extras)((EXTRA)EXTRA_IDENTITY);
    }
#endif
    COMBINE
  }

#if LANES_REDUCED
#pragma unroll
  for (int width = LANES; width > 1; width /= 2) {
    next = (Values)(total.odd, total.odd);
    total = (Values)(total.even, total.even);
    next_extra = (Extras)(extra.odd, extra.odd);
    extra = (Extras)(extra.even, extra.even);
    COMBINE
  }
#endif
  STORE(T, total, out + part * part_stride)
#ifndef NO_EXTRAS
  STORE(EXTRA, extra, extras + part * part_stride)
#endif
}
