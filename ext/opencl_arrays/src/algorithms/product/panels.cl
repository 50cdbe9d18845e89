// The matrix product for a CPU. A work-item computes a block, DEPTH steps of k at a time. It packs both operands into
// panels, which hold a vector of LANES rows or columns for each step, so their strides matter only while they are
// packed. The innermost loop keeps ROWS rows of two panels in registers.
//
// Needs: block.cl, ROWS (which divides LANES), MAX_HEIGHT and MAX_PANELS (the limits of a block).

#define DEPTH 128

// PoCL splits `vload` into several narrow loads, but loads a packed struct at once.
typedef struct __attribute__((packed)) { VALUES lanes; } HELPER(unaligned);
#define LOAD_SUMS(start) TO_SUMS(((global const HELPER(unaligned) *)(start))->lanes)

// A "side" is a row of `a` or a column of `b`. The lanes past `sides` hold values that are never stored.
void HELPER(pack)(SUMS *panel, global const T *start, long side_stride, long k_stride, int sides, int steps) {
  if (side_stride == 1 && sides >= LANES) {
    ROLLED(int step = 0; step < steps; step++) panel[step] = LOAD_SUMS(start + step * k_stride);
  } else if (k_stride == 1 && steps >= LANES) {
    for (int next = 0; next < steps; next += LANES) {
      // The last square overlaps the one before it.
      int step = min(next, steps - LANES);
      SUMS square[LANES];
      global const T *side = start + step;
      UNROLLED(int i = 0; i < LANES; i++) {
        square[i] = LOAD_SUMS(side);
        side += i + 1 < sides ? side_stride : 0;
      }
      // Parting the even elements from the odd ones, log2(LANES) times, transposes the square.
      ROLLED(int round = 1; round < LANES; round *= 2) {
        SUMS parted[LANES];
        UNROLLED(int i = 0; i < LANES / 2; i++) {
          parted[i] = (SUMS)(square[2 * i].even, square[2 * i + 1].even);
          parted[i + LANES / 2] = (SUMS)(square[2 * i].odd, square[2 * i + 1].odd);
        }
        UNROLLED(int i = 0; i < LANES; i++) square[i] = parted[i];
      }
      UNROLLED(int i = 0; i < LANES; i++) panel[step + i] = square[i];
    }
  } else {
    for (int step = 0; step < steps; step++) {
      panel[step] = 0;
      SUM *lanes = (SUM *)(panel + step);
      ROLLED(int i = 0; i < min(sides, LANES); i++) lanes[i] = start[i * side_stride + step * k_stride];
    }
  }
}

// Adds ROWS rows of `count` panels to `totals`.
#define MULTIPLY(count)                                                                                                \
  {                                                                                                                    \
    SUMS sums[ROWS][count];                                                                                            \
    FOR_SUMS(count) sums[i][j] = 0;                                                                                    \
    ROLLED(long step = 0; step < depth; step++) {                                                                      \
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
    ROLLED(int panel = 0; panel < panels; panel++) totals[row][panel] = 0;
  }

  for (; steps > 0; steps -= DEPTH, a += DEPTH * a_k_stride, b += DEPTH * b_k_stride) {
    int depth = min(steps, DEPTH);
    // All panels of `b` are packed first, then those of `a` as they are needed. One call serves both, since PoCL would
    // compile `pack` once for each.
    for (int index = 0; index < panels + CEIL_DIV(rows, LANES); index++) {
      bool is_b = index < panels;
      int first = (is_b ? index : index - panels) * LANES;
      long side_stride = is_b ? b_column_stride : a_row_stride;
      HELPER(pack)(is_b ? b_panels[index] : a_panel, (is_b ? b : a) + first * side_stride, side_stride,
                   is_b ? b_k_stride : a_k_stride, (is_b ? columns : rows) - first, depth);
      if (is_b) continue;

      for (int panel = 0; panel < panels; panel += 2) {
        for (int row = first; row < min(first + LANES, rows); row += ROWS) {
          const SUM *a_values = (const SUM *)a_panel + (row - first);
          if (panel + 1 < panels) MULTIPLY(2) else MULTIPLY(1)
        }
      }
    }
  }

  for (int row = 0; row < rows; row++) {
    ROLLED(int column = 0; column < columns; column += LANES) {
      VALUES values = TO_VALUES(totals[row][column / LANES]);
      STORE(first_row + row, first_column + column, min(columns - column, LANES), values);
    }
  }
}
