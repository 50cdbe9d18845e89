// Householder reflections of a panel of at most PANEL columns, with LAPACK's signs. Each launch applies one reflection
// to all rows, and meanwhile adds up the products that define the next.
//
// Needs: PANEL, EPSILON, and CHUNK, the rows that a work-item scales.

// Columns are scaled to a largest element near 1. Below this sum of squares, what is left of one is far under its
// rounding errors and counts as zero; so no square that matters underflows.
#define NEGLIGIBLE (EPSILON * EPSILON * EPSILON)
#define LANES (GROUP < 32 ? GROUP : 32)

// A work-group takes GROUP * CHUNK rows of one column.
#define EACH_ROW_OF_CHUNK(i)                                                                                           \
  for (ulong i = get_group_id(0) / columns * GROUP * CHUNK + get_local_id(0), n = 0; n < CHUNK && i < rows; n++, i += GROUP)

KERNEL find_exponents(MATRIX(a), ulong rows, ulong columns, global int *exponents) {
  local int greatest;
  ulong column = get_group_id(0) % columns;
  T largest = 0;
  EACH_ROW_OF_CHUNK(i) largest = fmax(largest, fabs(AT(a, i, column)));
  if (get_local_id(0) == 0) greatest = INT_MIN;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (largest > 0 && isfinite(largest)) atomic_max(&greatest, ilogb(largest));
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) atomic_max(exponents + column, greatest);
}

KERNEL scale_columns(MATRIX(a), ulong rows, ulong columns, global const int *exponents) {
  ulong column = get_group_id(0) % columns;
  EACH_ROW_OF_CHUNK(i) AT(a, i, column) = ldexp(AT(a, i, column), -exponents[column]);
}

// Adds up each of the work-items' `sums`, into the first of its lanes.
#define ADD_UP(sums, lanes)                                                                                            \
  for (uint turn = 0; turn < GROUP / LANES; turn++) {                                                                  \
    if (t / LANES == turn)                                                                                             \
      UNROLLED(uint c = 0; c < PANEL; c++) lanes[c][t % LANES] = sums[c] + (turn ? lanes[c][t % LANES] : 0);           \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                                      \
  }                                                                                                                    \
  for (uint c = t; c < PANEL; c += GROUP) {                                                                            \
    T total = 0;                                                                                                       \
    UNROLLED(uint lane = 0; lane < LANES; lane++) total += lanes[c][lane];                                             \
    lanes[c][0] = total;                                                                                               \
  }                                                                                                                    \
  barrier(CLK_LOCAL_MEM_FENCE)

// Reflects with column `next` - 1, unless `next` is the panel's `first`, and prepares column `next`. The panel ends
// before `end`. The reflection's vector replaces its column, and the finished row goes to `r`.
//
// `before` and `after` have PANEL numbers for each work-group: its sums, below the diagonal, of the prepared column
// times itself and times each later one. Then comes that column's row of the diagonal.
KERNEL reflect(MATRIX(a), MATRIX(r), ulong rows, uint first, uint next, uint end, global const T *before,
               global T *after) {
  local T lanes[PANEL][LANES + 1], weights[PANEL];
  uint t = get_local_id(0), groups = get_num_groups(0), width = end - next;
  bool reflects = next > first;
  global const T *pivot_row = before + groups * PANEL;

  T sums[PANEL];
  UNROLLED(uint c = 0; c < PANEL; c++) sums[c] = 0;
  for (uint group = t; reflects && group < groups; group += GROUP)
    UNROLLED(uint c = 0; c < PANEL; c++) sums[c] += before[c * groups + group];
  ADD_UP(sums, lanes);

  // The vector is 1 on the diagonal and `scale` times the column below. It is all zero where nothing is reflected.
  T head = reflects ? pivot_row[0] : 0, diagonal = head, scale = 0, tau = 0;
  if (lanes[0][0] > NEGLIGIBLE) {
    diagonal = -copysign(sqrt(head * head + lanes[0][0]), head);
    scale = 1 / (head - diagonal);
    tau = (diagonal - head) / diagonal;
  }
  bool finishes_row = reflects && get_group_id(0) == 0;
  for (uint c = t; c < PANEL; c += GROUP) {
    bool is_inside = reflects && c < width;
    weights[c] = is_inside ? tau * (pivot_row[c + 1] + scale * lanes[c + 1][0]) : 0;
    if (finishes_row && is_inside) {
      AT(r, next - 1, next + c) = pivot_row[c + 1] - weights[c];
      AT(a, next - 1, next + c) = 0;
    }
  }
  if (finishes_row && t == 0) {
    AT(r, next - 1, next - 1) = diagonal;
    AT(a, next - 1, next - 1) = tau != 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  UNROLLED(uint c = 0; c < PANEL; c++) sums[c] = 0;
  for (ulong i = next + WORK_ITEM; i < rows; i += (ulong)groups * GROUP) {
    T row[PANEL];
    UNROLLED(uint c = 0; c < PANEL; c++) row[c] = c < width ? AT(a, i, next + c) : 0;
    if (reflects) {
      T v = scale * AT(a, i, next - 1);
      AT(a, i, next - 1) = v;
      UNROLLED(uint c = 0; c < PANEL; c++) if (c < width) AT(a, i, next + c) = row[c] -= v * weights[c];
    }
    UNROLLED(uint c = 0; c < PANEL; c++) {
      if (i == next) after[groups * PANEL + c] = row[c];
      else sums[c] += row[0] * row[c];
    }
  }
  ADD_UP(sums, lanes);
  for (uint c = t; c < PANEL; c += GROUP) after[c * groups + get_group_id(0)] = lanes[c][0];
}

// Completes `r` with the rows that are still in `a`, right of each panel, and undoes the scaling. That leaves only the
// vectors in `a`.
KERNEL finish_r(MATRIX(a), MATRIX(r), ulong order, global const int *exponents) {
  ulong i = WORK_ITEM / order, j = WORK_ITEM % order;
  if (i >= order) return;
  T value = 0;
  if (j / PANEL > i / PANEL) {
    value = AT(a, i, j);
    AT(a, i, j) = 0;
  } else if (j >= i) {
    value = AT(r, i, j);
  }
  AT(r, i, j) = ldexp(value, exponents[j]);
}
