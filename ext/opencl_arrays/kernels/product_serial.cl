// The products of product_tiles.cl for a CPU. `product_pack` copies the right operand into panels of PANEL columns, so
// that it is read in order, as vectors. A work-item of `product_serial` then computes ROWS rows of one panel in
// registers. Neighbouring work-items share the panel, which stays in the cache.
//
// Needs: T, SUM (the type of the arithmetic), ROWS, LANES (2, 4, 8 or 16), VECTORS (to a panel).

#pragma OPENCL FP_CONTRACT ON

#define VECTOR JOIN(SUM, LANES)
#define PANEL (LANES * VECTORS)

// `packed` is [batch][panel][k][PANEL]. A work-item copies up to 64 steps of k.
KERNEL product_pack(global const T *b, ulong b_offset, long b_batch, long b_column, long b_k, global SUM *packed,
                    ulong n, ulong k) {
  ulong id = WORK_ITEM, panels = (n + PANEL - 1) / PANEL, pieces = (k + 63) / 64;
  ulong panel = id % panels, start = id / panels % pieces * 64, batch = id / panels / pieces;
  uint columns = min((ulong)PANEL, n - panel * PANEL);
  b += b_offset + (long)batch * b_batch + (long)(panel * PANEL) * b_column;
  packed += (batch * panels + panel) * k * PANEL;
  for (ulong step = start; step < min(start + 64, k); step++)
    for (uint j = 0; j < PANEL; j++) packed[step * PANEL + j] = j < columns ? b[(long)step * b_k + j * b_column] : 0;
}

KERNEL product_serial(global const T *a, ulong a_offset, long a_batch, long a_row, long a_k,
                      global const VECTOR *packed, ulong packed_batches, global T *out, ulong m, ulong n, ulong k,
                      uint part) {
  ulong panels = (n + PANEL - 1) / PANEL, down = (m + ROWS - 1) / ROWS, parts = (k + part - 1) / part;
  ulong id = WORK_ITEM, first_row = id % down * ROWS, panel = id / down % panels, result = id / down / panels;
  ulong batch = result / parts, k_start = result % parts * part;
  uint steps = min((ulong)part, k - k_start);
  a += a_offset + (long)batch * a_batch + (long)k_start * a_k;
  packed += ((batch % packed_batches * panels + panel) * k + k_start) * VECTORS;

  // Rows past the edge repeat the last one, and are never stored.
  long rows[ROWS];
  VECTOR sums[ROWS][VECTORS];
  UNROLLED(uint i = 0; i < ROWS; i++) {
    rows[i] = (long)min(first_row + i, m - 1) * a_row;
    UNROLLED(uint j = 0; j < VECTORS; j++) sums[i][j] = 0;
  }
  for (uint step = 0; step < steps; step++, a += a_k, packed += VECTORS) {
    UNROLLED(uint i = 0; i < ROWS; i++) UNROLLED(uint j = 0; j < VECTORS; j++)
      sums[i][j] = (VECTOR)((SUM)a[rows[i]]) * packed[j] + sums[i][j];
  }

  SUM block[ROWS][PANEL];
  UNROLLED(uint i = 0; i < ROWS; i++) UNROLLED(uint j = 0; j < VECTORS; j++)
    JOIN(vstore, LANES)(sums[i][j], j, block[i]);
  uint columns = min((ulong)PANEL, n - panel * PANEL);
  out += (result * m + first_row) * n + panel * PANEL;
  for (uint i = 0; i < ROWS && first_row + i < m; i++)
    for (uint j = 0; j < columns; j++) out[i * n + j] = block[i][j];
}
