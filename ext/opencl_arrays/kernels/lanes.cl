// Loads and stores for the generated kernels, which compute on vectors only.
//
// The lanes of a vector lie `spacing` apart along one axis of `length` elements. On a CPU they are neighbours. On a GPU
// neighbouring work-items take neighbouring elements instead. A lane past the end of the axis repeats the last element,
// so that every load is valid, and is never stored.
//
// Needs: LANES, INDEX (a signed type that holds every position), CPU, and on a CPU SPAN.

#define VECTOR(type) JOIN(type, LANES)
#define CONVERT(type, value) JOIN(convert_, VECTOR(type))(value)
#define LANES_OF(type) union { VECTOR(type) all; type lane[LANES]; }
#define FOR_LANES _Pragma("unroll") for (int l = 0; l < LANES; l++)
#define FOR_LANES_SLOWLY _Pragma("unroll 1") for (int l = 0; l < LANES; l++)
#define UINDEX JOIN(u, INDEX)

#if CPU
#define SPACING 1
#define FOR_CALLS for (int l = 0; l < LANES; l++)
#define FOR_STEPS for (UINDEX step = part * SPAN, end = min(step + SPAN, (UINDEX)steps); step < end; step++)
#else
#define SPACING spacing
#define FOR_CALLS FOR_LANES
#define FOR_STEPS for (UINDEX step = part; step < steps; step += parts)
#endif

// Finds the first lane of the axis's nth vector. The spacing is a power of two.
#define FIND_LANES(n) \
  INDEX at = (n & -SPACING) * LANES + (n & (SPACING - 1)); \
  bool whole = at + (LANES - 1) * SPACING < length;

// With a transposed operand, the steps go through a tile of another axis before they move on along that of the lanes.
#define TAKE_TILE(n, tile) \
  UINDEX in_tile = n / SPACING % tile; \
  n = n / SPACING / tile * SPACING + n % SPACING;
#define FIND_IN_TILE(c, tile) \
  c = c * tile + in_tile; \
  if (c >= tiled_length) continue;

#define UNCLAMPED(l) (at + l * SPACING)
#define IS_INSIDE(l) (UNCLAMPED(l) < length)
#define LANE(l) (IS_INSIDE(l) ? UNCLAMPED(l) : length - 1)

#define SET_LANES(loop, type, v, each) { LANES_OF(type) to; loop to.lane[l] = each; v = to.all; }
#define USE_LANES(loop, type, v, each) { LANES_OF(type) from = {v}; loop if (IS_INSIDE(l)) each; }

// `p` points at the axis's first element. The suffix is the stride along the axis.
#define LOAD_ZERO(type, v, p, stride) v = *(p);
#define LOAD_ANY(type, v, p, stride) SET_LANES(FOR_LANES, type, v, (p)[LANE(l) * stride])
#define STORE_ANY(type, v, p, stride) USE_LANES(FOR_LANES, type, v, (p)[UNCLAMPED(l) * stride] = from.lane[l])
#if CPU
#define LOAD_ONE(type, v, p, stride) \
  if (whole) v = VECTOR(vload)(0, p + at); else SET_LANES(FOR_LANES_SLOWLY, type, v, (p)[LANE(l)])
#define STORE_ONE(type, v, p, stride) \
  if (whole) VECTOR(vstore)(v, 0, p + at); else USE_LANES(FOR_LANES_SLOWLY, type, v, (p)[at + l] = from.lane[l])
#else
#define LOAD_ONE LOAD_ANY
#define STORE_ONE STORE_ANY
#endif
#define POSITION(type, v, start, stride) SET_LANES(FOR_LANES, type, v, start + LANE(l) * stride)

// The same at the positions in a vector.
#define GATHER(type, v, p, index, positions) { \
  LANES_OF(index) where = {positions}; \
  SET_LANES(FOR_LANES, type, v, p[where.lane[l]]) \
}
#define SCATTER(type, v, index, positions, each) { \
  LANES_OF(index) where = {positions}; \
  USE_LANES(FOR_LANES, type, v, each) \
}

ulong integer_power(ulong base, ulong exponent) {
  ulong result = 1;
  for (; exponent; exponent >>= 1, base *= base) result *= exponent & 1 ? base : 1;
  return result;
}

ulong swap_bytes(ulong bits) { return as_ulong(as_uchar8(bits).s76543210); }
