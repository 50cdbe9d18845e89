// bincount for a GPU, by atomic additions of integers, whose sums do not depend on their order. A work-group takes one
// chunk of a row. If the bins fit local memory (`is_cached`), it collects there first.
//
// A bin's total is an integer of WORDS words, the lowest first. Weights are added in fixed point, each bin at its own
// scale: `bincount_exponents` finds the greatest exponent in each bin, `bincount_add` scales the weights so that
// 2**`fraction` is above them all, and `bincount_finish` scales the totals back. Doubles have a third word, for 32 more
// bits below the point.
//
// Needs: VALUE (unsigned), RESULT, WEIGHTED, WORDS, CACHED_BINS.

// A work-item takes RUN neighbours at a time, and adds to a bin only when it comes to another. That spares most atomic
// operations where the values are in order, or mostly the same.
#define RUN 4

#define PARAMETERS                                                                                                     \
  global const VALUE *values, global const RESULT *weights, global uint *totals, ulong exponents_offset, ulong length, \
  ulong chunk_length, ulong bins, uint is_cached, int fraction

#define FIND_CHUNK                                                                                                     \
  uint item = get_local_id(0);                                                                                         \
  uint chunks = CEIL_DIV(length, chunk_length);                                                                        \
  ulong row = get_group_id(0) / chunks;                                                                                \
  ulong start = get_group_id(0) % chunks * chunk_length;                                                               \
  uint count = min(chunk_length, length - start);                                                                      \
  uint cached_bins = is_cached ? bins : 0;                                                                             \
  global uint *exponents = totals + exponents_offset + row * bins;                                                     \
  totals += row * bins * WORDS;                                                                                        \
  values += row * length + start;                                                                                      \
  weights += row * length + start

// Only another queue's write to the values, since they were checked, could take one past the bins.
#define BIN_AT(at) min(values[min(at, count - 1)], JOIN(JOIN(convert_, VALUE), _sat)(bins - 1))
#define LOAD_RUN                                                                                                       \
  VALUE run_bins[RUN];                                                                                                 \
  RESULT run_weights[RUN];                                                                                             \
  UNROLLED(uint i = 0; i < RUN; i++) {                                                                                 \
    run_bins[i] = BIN_AT(at + i);                                                                                      \
    run_weights[i] = at + i >= count ? 0 : WEIGHTED ? weights[at + i] : 1;                                             \
  }

// The value `whole` + `below` / 2**32.
typedef struct {
  long whole;
  ulong below;
} Fixed;

// Each addition passes on the carry that it caused itself, so the total is right in any order.
#define DEFINE_ADD(name, space)                                                                                        \
  void name(space uint *words, Fixed value) {                                                                          \
    ulong whole = value.whole;                                                                                         \
    if (WORDS == 3) whole += (atomic_add(words++, (uint)value.below) + value.below) >> 32;                             \
    whole += atomic_add(words, (uint)whole);                                                                           \
    if (WORDS > 1 && whole >> 32 != 0) atomic_add(words + 1, (uint)(whole >> 32));                                     \
  }
DEFINE_ADD(add_local, local)
#if WORDS == 2 && defined(cl_khr_int64_base_atomics) && defined(__ENDIAN_LITTLE__)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
// One 64-bit atomic needs no carry, so the work-item does not wait for its result.
void add_global(global uint *words, Fixed value) { atom_add((global long *)words, value.whole); }
#else
DEFINE_ADD(add_global, global)
#endif

#define READ_TOTAL(words)                                                                                              \
  (WORDS == 3 ? (Fixed){upsample((int)(words)[2], (words)[1]), (words)[0]}                                             \
              : (Fixed){upsample(WORDS == 2 ? (int)(words)[1] : 0, (words)[0]), 0})

KERNEL bincount_clear(global uint *words, ulong count) {
  if (WORK_ITEM < count) words[WORK_ITEM] = 0;
}

#if WEIGHTED
// Exponents are taken as they are stored, with a bias.
#if WORDS == 2
#define EXPONENT(weight) (as_uint(weight) >> 23 & NOT_FINITE)
#define NOT_FINITE 0xff
#else
#define EXPONENT(weight) ((uint)(as_ulong(weight) >> 52) & NOT_FINITE)
#define NOT_FINITE 0x7ff
#endif
#define SHIFT(exponent) (fraction - ((int)(exponent) - NOT_FINITE / 2 + 1))

// A bin with a weight that is not finite counts the infinities of each sign, one in each word. NaN counts as both.
Fixed fixed_of(RESULT weight, uint exponent, int fraction) {
  if (exponent == NOT_FINITE) return (Fixed){upsample((int)!(weight > -INFINITY), (uint)!(weight < INFINITY)), 0};
  RESULT scaled = ldexp(weight, SHIFT(exponent));
  if (WORDS == 2) return (Fixed){convert_long_rte(scaled), 0};
  RESULT whole = floor(scaled);
  return (Fixed){convert_long(whole), convert_ulong_rte((scaled - whole) * 0x1p32f)};
}

KERNEL bincount_exponents(PARAMETERS) {
  local uint cache[CACHED_BINS];
  FIND_CHUNK;
  for (uint bin = item; bin < cached_bins; bin += GROUP) cache[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

#define RAISE_EXPONENT (is_cached ? atomic_max(cache + current, greatest) : atomic_max(exponents + current, greatest))
  VALUE current = BIN_AT(item * RUN);
  uint greatest = 0;
  for (uint at = item * RUN; at < count; at += GROUP * RUN) {
    LOAD_RUN;
    UNROLLED(uint i = 0; i < RUN; i++) {
      if (run_bins[i] != current) {
        RAISE_EXPONENT;
        current = run_bins[i];
        greatest = 0;
      }
      greatest = max(greatest, EXPONENT(run_weights[i]));
    }
  }
  if (item * RUN < count) RAISE_EXPONENT;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint bin = item; bin < cached_bins; bin += GROUP) {
    if (cache[bin] != 0) atomic_max(exponents + bin, cache[bin]);
  }
}

KERNEL bincount_finish(global const uint *totals, ulong count, int fraction, global RESULT *out) {
  ulong bin = WORK_ITEM;
  if (bin >= count) return;
  uint exponent = totals[count * WORDS + bin];
  Fixed total = READ_TOTAL(totals + bin * WORDS);
  if (exponent == NOT_FINITE) {
    out[bin] = ((uint)total.whole ? INFINITY : 0) - (total.whole >> 32 ? INFINITY : 0);
  } else {
    out[bin] = ldexp((RESULT)total.whole + (RESULT)total.below * 0x1p-32f, -SHIFT(exponent));
  }
}
#endif

KERNEL bincount_add(PARAMETERS) {
  local uint cache[CACHED_BINS * WORDS];
  FIND_CHUNK;
  for (uint word = item; word < cached_bins * WORDS; word += GROUP) cache[word] = 0;
#if WEIGHTED
  local uint cached_exponents[CACHED_BINS];
  for (uint bin = item; bin < cached_bins; bin += GROUP) cached_exponents[bin] = exponents[bin];
#endif
  barrier(CLK_LOCAL_MEM_FENCE);

#define ADD_SUM (is_cached ? add_local(cache + current * WORDS, sum) : add_global(totals + (ulong)current * WORDS, sum))
  VALUE current = BIN_AT(item * RUN);
  Fixed sum = {0, 0};
  for (uint at = item * RUN; at < count; at += GROUP * RUN) {
    LOAD_RUN;
    UNROLLED(uint i = 0; i < RUN; i++) {
      if (run_bins[i] != current) {
        ADD_SUM;
        current = run_bins[i];
        sum = (Fixed){0, 0};
      }
#if WEIGHTED
      Fixed term = fixed_of(run_weights[i], is_cached ? cached_exponents[current] : exponents[current], fraction);
      sum.whole += term.whole;
      sum.below += term.below;
#else
      sum.whole += run_weights[i];
#endif
    }
  }
  if (item * RUN < count) ADD_SUM;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint bin = item; bin < cached_bins; bin += GROUP) {
    Fixed total = READ_TOTAL(cache + bin * WORDS);
    if (total.whole != 0 || total.below != 0) add_global(totals + bin * WORDS, total);
  }
}
