// Substitution with a lower triangle of at most LEAF rows. A work-item solves for one column of `b`, in registers.
//
// Needs: LEAF, and the codes UNIT and HALVED of `diagonal`.

KERNEL substitute(MATRIX(a), MATRIX(b), uint order, ulong columns, uint diagonal, global int *status) {
  local T triangle[LEAF][LEAF];
  for (uint place = get_local_id(0); place < LEAF * LEAF; place += GROUP) {
    uint i = place / LEAF, j = place % LEAF;
    T value = i < order && j <= i ? AT(a, i, j) : i == j;
    if (i == j && i < order) {
      if (diagonal == UNIT) value = 1;
      else if (diagonal == HALVED) value = value == 0 ? 1 : value / 2;
      else if (value == 0) atomic_min(status, SINGULAR);
    }
    triangle[i][j] = value;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  ulong column = WORK_ITEM;
  if (column >= columns) return;
  T x[LEAF];
  UNROLLED(uint i = 0; i < LEAF; i++) x[i] = i < order ? AT(b, i, column) : 0;
  UNROLLED(uint j = 0; j < LEAF; j++) {
    x[j] /= triangle[j][j];
    UNROLLED(uint i = j + 1; i < LEAF; i++) x[i] -= triangle[i][j] * x[j];
  }
  UNROLLED(uint i = 0; i < LEAF; i++) if (i < order) AT(b, i, column) = x[i];
}
