// The upper Cholesky factor of a block of at most LEAF rows, by one work-group. `first` is the block's first row in the
// whole matrix.
//
// Needs: LEAF.

KERNEL cholesky_block(MATRIX(a), uint order, uint first, global int *status) {
  local T block[LEAF][LEAF];
#define EACH_ELEMENT                                                                                                   \
  for (uint place = get_local_id(0), i, j; i = place / LEAF, j = place % LEAF, i < order; place += GROUP)              \
    if (i <= j && j < order)

  EACH_ELEMENT block[i][j] = AT(a, i, j);
  barrier(CLK_LOCAL_MEM_FENCE);
  // Rows are divided by the roots of their pivots only at the end, so that a step needs one barrier.
  for (uint step = 0; step < order; step++) {
    EACH_ELEMENT if (i > step) block[i][j] -= block[step][i] / block[step][step] * block[step][j];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  EACH_ELEMENT {
    T pivot = block[i][i];
    if (i == j && !(pivot > 0)) atomic_min(status, (int)(first + i + 1));
    AT(a, i, j) = i == j ? sqrt(pivot) : block[i][j] / sqrt(pivot);
  }
}
