// Stores a matrix product's results in a matrix whose rows are contiguous, or subtracts them from it.
//
// Needs: ELEMENT, and its vector type VECTOR of STORED lanes.

void store_product(long row, long column, int count, VECTOR values, global ELEMENT *out, long offset, long stride,
                   uint subtracts) {
  out += offset + row * stride + column;
  if (count == STORED && (size_t)out % sizeof(VECTOR) == 0) {
    global VECTOR *whole = (global VECTOR *)out;
    *whole = subtracts ? *whole - values : values;
    return;
  }
  ELEMENT lanes[STORED];
  JOIN(vstore, STORED)(values, 0, lanes);
  for (int lane = 0; lane < STORED; lane++)
    if (lane < count) out[lane] = subtracts ? out[lane] - lanes[lane] : lanes[lane];
}
