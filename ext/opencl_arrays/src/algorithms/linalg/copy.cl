// Filling and copying the matrices that the factorisations work on.

KERNEL fill_integers(global int *integers, ulong count, int value) {
  if (WORK_ITEM < count) integers[WORK_ITEM] = value;
}

KERNEL fill_identity(global T *matrix, ulong rows, ulong columns) {
  ulong item = WORK_ITEM;
  if (item < rows * columns) matrix[item] = item / columns == item % columns;
}

// A work-item copies one element. Neighbours take 4 rows of a square of 16 by 16, so that they use whole sectors of
// memory in either order. Elements off the triangles that are kept become zero.
KERNEL copy_matrix(MATRIX(from), MATRIX(to), ulong rows, ulong columns, uint keeps_lower, uint keeps_upper,
                   uint checks, global int *status) {
  ulong square = WORK_ITEM / 256, across = (columns + 15) / 16;
  uint place = WORK_ITEM % 256;
  ulong i = square / across * 16 + place / 64 * 4 + place % 4;
  ulong j = square % across * 16 + place / 4 % 16;
  if (i >= rows || j >= columns) return;
  bool is_kept = i == j || (i > j ? keeps_lower : keeps_upper);
  T value = is_kept ? AT(from, i, j) : 0;
  if (checks && !isfinite(value)) atomic_min(status, NOT_FINITE);
  AT(to, i, j) = value;
}

// Stores or subtracts a product that was computed in `count` parts, each a row-major matrix.
KERNEL add_parts(global const T *parts, uint count, MATRIX(to), ulong rows, ulong columns, uint subtracts) {
  ulong item = WORK_ITEM, size = rows * columns;
  if (item >= size) return;
  // Several sums round less than one, and their loads overlap.
  T sums[8] = {0};
  for (uint part = 0; part < count; part += 8)
    UNROLLED(uint i = 0; i < 8; i++) sums[i] += part + i < count ? parts[(part + i) * size + item] : 0;
  T total = ((sums[0] + sums[1]) + (sums[2] + sums[3])) + ((sums[4] + sums[5]) + (sums[6] + sums[7]));
  global T *element = &AT(to, item / columns, item % columns);
  *element = subtracts ? *element - total : total;
}
