// The matrix product for a CPU. A work-item computes a block, DEPTH steps of k at a time. It packs both operands into
// panels, which hold a vector of LANES rows or columns for each step, so their strides matter only while they are
// packed. The innermost loop keeps ROWS rows of two panels in registers.
//
// Needs: block.cl, ROWS (which divides LANES), MAX_HEIGHT and MAX_PANELS (the limits of a block).

#define DEPTH 128

// A "side" is a row of `a` or a column of `b`. The lanes past `sides` hold values that are never stored.
void HELPER(pack)(SUMS *panel, global const T *start, long side_stride, long k_stride, int sides, int steps) {
  int step = 0;
  if (side_stride == 1 && sides >= LANES) {
    for (; step < steps; step++) panel[step] = TO_SUMS(VLOAD(0, start + step * k_stride));
  } else if (k_stride == 1) {
    for (; step + LANES <= steps; step += LANES) {
      SUMS square[LANES];
      UNROLLED(int i = 0; i < LANES; i++) square[i] = TO_SUMS(VLOAD(0, start + min(i, sides - 1) * side_stride + step));
      // Parting the even elements from the odd ones, log2(LANES) times, transposes the square.
      UNROLLED(int round = 1; round < LANES; round *= 2) {
        SUMS parted[LANES];
        UNROLLED(int i = 0; i < LANES / 2; i++) {
          parted[i] = (SUMS)(square[2 * i].even, square[2 * i + 1].even);
          parted[i + LANES / 2] = (SUMS)(square[2 * i].odd, square[2 * i + 1].odd);
        }
        UNROLLED(int i = 0; i < LANES; i++) square[i] = parted[i];
      }
      UNROLLED(int i = 0; i < LANES; i++) panel[step + i] = square[i];
    }
  }
  for (; step < steps; step++) {
    panel[step] = 0;
    SUM *lanes = (SUM *)(panel + step);
    _Pragma("unroll 1") for (int i = 0; i < min(sides, LANES); i++) lanes[i] = start[i * side_stride + step * k_stride];
  }
}

// Adds ROWS rows of `count` panels to `totals`.
#define MULTIPLY(count)                                                                                                \
  {                                                                                                                    \
    SUMS sums[ROWS][count];                                                                                            \
    FOR_SUMS(count) sums[i][j] = 0;                                                                                    \
    _Pragma("unroll 1") for (long step = 0; step < depth; step++) {                                                    \
      FOR_SUMS(count) sums[i][j] = a_values[step * LANES + i] * b_panels[panel + j][step] + sums[i][j];                \
    }                                                                                                                  \
    FOR_SUMS(count) totals[row + i][panel + j] += sums[i][j];                                                          \
  }
#define FOR_SUMS(count) UNROLLED(int i = 0; i < ROWS; i++) UNROLLED(int j = 0; j < count; j++)

KERNEL NAME(PRODUCT_PARAMETERS, PARAMETERS) {
#pragma OPENCL FP_CONTRACT ON
  SUMS a_panel[DEPTH];
  SUMS b_panels[MAX_PANELS][DEPTH];
  SUMS totals[MAX_HEIGHT][MAX_PANELS];
  FIND_BLOCK;
  int panels = CEIL_DIV(columns, LANES);
  for (int row = 0; row < CEIL_DIV(rows, ROWS) * ROWS; row++) {
    for (int panel = 0; panel < panels; panel++) totals[row][panel] = 0;
  }

  for (; steps > 0; steps -= DEPTH, a += DEPTH * a_k_stride, b += DEPTH * b_k_stride) {
    int depth = min(steps, DEPTH);
    for (int column = 0; column < columns; column += LANES) {
      HELPER(pack)(b_panels[column / LANES], b + column * b_column_stride, b_column_stride, b_k_stride,
                   columns - column, depth);
    }
    for (int top = 0; top < rows; top += LANES) {
      HELPER(pack)(a_panel, a + top * a_row_stride, a_row_stride, a_k_stride, rows - top, depth);
      for (int panel = 0; panel < panels; panel += 2) {
        for (int row = top; row < min(top + LANES, rows); row += ROWS) {
          const SUM *a_values = (const SUM *)a_panel + (row - top);
          if (panel + 1 < panels) MULTIPLY(2) else MULTIPLY(1)
        }
      }
    }
  }

  for (int row = 0; row < rows; row++) {
    _Pragma("unroll 1") for (int column = 0; column < columns; column += LANES) {
      STORE(first_row + row, first_column + column, min(columns - column, LANES), TO_VALUES(totals[row][column / LANES]));
    }
  }
}
