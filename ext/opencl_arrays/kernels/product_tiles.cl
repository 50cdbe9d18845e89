// Matrix products [m][k] x [k][n], for a GPU. A work-group computes one tile of a result, and a work-item ROWS by COLUMNS
// elements of it in registers. The operands pass through local memory DEPTH steps of k at a time, and the next steps
// are loaded while these are multiplied.
//
// Where there are too few tiles to fill the device, k is cut into parts of `part` steps. The results are
// [batch][parts][m][n], and the host adds them up.
//
// Needs: T, SUM (the type of the arithmetic), DEPTH, ROWS and COLUMNS (1, 2, 4 or 8), HEIGHT and WIDTH (the work-group's
// shape), A_ALONG_K and B_ALONG_K (whether neighbours in memory are neighbours in k).

#pragma OPENCL FP_CONTRACT ON

#define TILE_M (HEIGHT * ROWS)
#define TILE_N (WIDTH * COLUMNS)
#define LOADS(tile) ((tile * DEPTH + GROUP - 1) / GROUP)

// Where in its tile a work-item's ith row or column lies. Runs of 16 bytes make for wide reads of local memory.
#define RUN(count) (count * sizeof(SUM) < 16 ? count : 16 / (uint)sizeof(SUM))
#define PLACE(i, id, count, ids) (i / RUN(count) * (RUN(count) * ids) + id * RUN(count) + i % RUN(count))

// The row or column, and the step of k, of the ith element that a work-item loads. All sizes are powers of two.
#define QUOTIENT(i, by) (t / by + i * GROUP / by)
#define REMAINDER(i, by) (t % by + i * GROUP % by)
#define SIDE(i, tile, along_k) (along_k ? QUOTIENT(i, DEPTH) : REMAINDER(i, tile))
#define STEP(i, tile, along_k) (along_k ? REMAINDER(i, DEPTH) : QUOTIENT(i, tile))
#define IN_TILE(i, tile) (tile * DEPTH >= GROUP || t < tile * DEPTH)

// Rows and columns past the edge repeat the last one, and are never stored. Steps past the end are zero.
#define POINT(pointers, base, tile, along_k, first, sides, side_stride, k_stride)                                      \
  UNROLLED(uint i = 0; i < LOADS(tile); i++)                                                                           \
    pointers[i] = base + (long)min(first + SIDE(i, tile, along_k), sides - 1) * side_stride +                          \
                  (long)(k_start + STEP(i, tile, along_k)) * k_stride
#define LOAD(values, pointers, tile, along_k, k_stride, left)                                                          \
  UNROLLED(uint i = 0; i < LOADS(tile); i++) {                                                                         \
    values[i] = IN_TILE(i, tile) && (int)STEP(i, tile, along_k) < left ? *pointers[i] : 0;                             \
    pointers[i] += DEPTH * k_stride;                                                                                   \
  }
#define KEEP(target, values, tile, along_k)                                                                            \
  UNROLLED(uint i = 0; i < LOADS(tile); i++)                                                                           \
    if (IN_TILE(i, tile)) target[STEP(i, tile, along_k)][SIDE(i, tile, along_k)] = values[i]

KERNEL product_tiles(global const T *a, ulong a_offset, long a_batch, long a_row, long a_k,
                     global const T *b, ulong b_offset, long b_batch, long b_column, long b_k,
                     global T *out, ulong m, ulong n, ulong k, uint part) {
  local SUM a_tile[2][DEPTH][TILE_M + 4] __attribute__((aligned(16)));
  local SUM b_tile[2][DEPTH][TILE_N + 4] __attribute__((aligned(16)));
  uint t = get_local_id(0), x = t % WIDTH, y = t / WIDTH;
  ulong across = (n + TILE_N - 1) / TILE_N, down = (m + TILE_M - 1) / TILE_M, parts = (k + part - 1) / part;
  ulong group = get_group_id(0), result = group / across / down;
  ulong first_column = group % across * TILE_N, first_row = group / across % down * TILE_M;
  ulong k_start = result % parts * part;
  int left = min((ulong)part, k - k_start);
  long batch = result / parts;

  global const T *a_next[LOADS(TILE_M)], *b_next[LOADS(TILE_N)];
  SUM a_loaded[LOADS(TILE_M)], b_loaded[LOADS(TILE_N)], sums[ROWS][COLUMNS];
  POINT(a_next, a + a_offset + batch * a_batch, TILE_M, A_ALONG_K, first_row, m, a_row, a_k);
  POINT(b_next, b + b_offset + batch * b_batch, TILE_N, B_ALONG_K, first_column, n, b_column, b_k);
  LOAD(a_loaded, a_next, TILE_M, A_ALONG_K, a_k, left);
  LOAD(b_loaded, b_next, TILE_N, B_ALONG_K, b_k, left);
  UNROLLED(uint i = 0; i < ROWS; i++) UNROLLED(uint j = 0; j < COLUMNS; j++) sums[i][j] = 0;

  for (uint side = 0; left > 0; side ^= 1) {
    KEEP(a_tile[side], a_loaded, TILE_M, A_ALONG_K);
    KEEP(b_tile[side], b_loaded, TILE_N, B_ALONG_K);
    barrier(CLK_LOCAL_MEM_FENCE);
    left -= DEPTH;
    LOAD(a_loaded, a_next, TILE_M, A_ALONG_K, a_k, left);
    LOAD(b_loaded, b_next, TILE_N, B_ALONG_K, b_k, left);
    UNROLLED(uint step = 0; step < DEPTH; step++) {
      SUM column[ROWS], row[COLUMNS];
      UNROLLED(uint i = 0; i < ROWS; i++) column[i] = a_tile[side][step][PLACE(i, y, ROWS, HEIGHT)];
      UNROLLED(uint j = 0; j < COLUMNS; j++) row[j] = b_tile[side][step][PLACE(j, x, COLUMNS, WIDTH)];
      UNROLLED(uint i = 0; i < ROWS; i++) UNROLLED(uint j = 0; j < COLUMNS; j++)
        sums[i][j] = column[i] * row[j] + sums[i][j];
    }
  }

  out += result * m * n;
  UNROLLED(uint i = 0; i < ROWS; i++) UNROLLED(uint j = 0; j < COLUMNS; j++) {
    ulong row = first_row + PLACE(i, y, ROWS, HEIGHT), column = first_column + PLACE(j, x, COLUMNS, WIDTH);
    if (row < m && column < n) out[row * n + column] = sums[i][j];
  }
}
