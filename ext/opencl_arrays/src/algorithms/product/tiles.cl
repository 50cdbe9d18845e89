// The matrix product for a GPU. HEIGHT by WIDTH work-items compute a tile, each ROWS by COLUMNS elements in registers.
// The operands pass through local memory DEPTH steps of k at a time, and the next steps are loaded while these are
// multiplied. Registers are double-buffered in the same way: each step reads the next one's values from local memory.
// A small tile is computed by several such SLICES of the work-group, which share out the steps.
//
// A "side" is a row of `a` or a column of `b`, and a "run" is LANES elements that are neighbours in memory.
//
// Needs: block.cl, HEIGHT, WIDTH, SLICES, DEPTH, ROWS and COLUMNS (multiples of LANES), all powers of two; LOCAL_SIZE;
// A_ALONG_K and B_ALONG_K, whether an operand's runs lie along k.

#define TILE_M (HEIGHT * ROWS)
#define TILE_N (WIDTH * COLUMNS)

// In local memory a step is a row of sides. The padding avoids bank conflicts.
#define A_PITCH (TILE_M + LANES)
#define B_PITCH (TILE_N + LANES)
#define BUFFER_SIZE (DEPTH * (A_PITCH + B_PITCH))

#define RUNS(sides) (sides * DEPTH / LANES)
#define LOADS(sides) CEIL_DIV(RUNS(sides), GROUP)
#define FOR_RUNS(sides)                                                                                                \
  UNROLLED(uint i = 0, run = item; i < LOADS(sides); i++, run += GROUP) if (RUNS(sides) >= GROUP || run < RUNS(sides))

// Neighbouring work-items cover a patch this wide, in which local memory serves their reads fastest.
#define PATCH (WIDTH < 2 ? WIDTH : 2)

// The side and the step at which a run starts. Along k, two runs make up the 32 bytes that memory delivers at once.
int2 HELPER(place)(uint run, uint sides, bool along_k) {
  if (along_k) return (int2)(run / 2 % sides, (run / 2 / sides * 2 + run % 2) * LANES);
  return (int2)(run % (sides / LANES) * LANES, run / (sides / LANES));
}

// Whether every run can be loaded as one vector.
bool HELPER(is_aligned)(global const T *start, long side_stride, long k_stride, bool along_k) {
  long between_runs = along_k ? side_stride : k_stride;
  long within_run = along_k ? k_stride : side_stride;
  return within_run == 1 && between_runs % LANES == 0 && (size_t)start % sizeof(VALUES) == 0;
}

// Elements past `sides` or `steps` are zero.
SUMS HELPER(load)(global const T *run, long side_stride, long k_stride, int sides, int steps, int2 place, bool along_k,
                  bool is_aligned) {
  int sides_left = sides - place.x;
  int steps_left = steps - place.y;
  int count = along_k ? (sides_left > 0 ? steps_left : 0) : (steps_left > 0 ? sides_left : 0);
  if (is_aligned && count >= LANES) return TO_SUMS(*(global const VALUES *)run);

  long stride = along_k ? k_stride : side_stride;
  SUM lanes[LANES];
  UNROLLED(int lane = 0; lane < LANES; lane++) lanes[lane] = lane < count ? run[lane * stride] : 0;
  return JOIN(vload, LANES)(0, lanes);
}

void HELPER(stage)(local SUM *tile, uint pitch, int2 place, bool along_k, SUMS values) {
  local SUM *start = tile + place.y * pitch + place.x;
  if (along_k) {
    SUM lanes[LANES];
    JOIN(vstore, LANES)(values, 0, lanes);
    UNROLLED(uint lane = 0; lane < LANES; lane++) start[lane * pitch] = lanes[lane];
  } else {
    *(local SUMS *)start = values;
  }
}

#define A_PLACE HELPER(place)(run, TILE_M, A_ALONG_K)
#define B_PLACE HELPER(place)(run, TILE_N, B_ALONG_K)
// Nearly all runs of a large product are whole and aligned, and one test for all of them saves a tenth of its time.
#define LOAD_OPERANDS                                                                                                  \
  if (is_whole && steps >= DEPTH) {                                                                                    \
    FOR_RUNS(TILE_M) a_runs[i] = TO_SUMS(*(global const VALUES *)a_next[i]);                                           \
    FOR_RUNS(TILE_N) b_runs[i] = TO_SUMS(*(global const VALUES *)b_next[i]);                                           \
  } else {                                                                                                             \
    FOR_RUNS(TILE_M)                                                                                                   \
      a_runs[i] = HELPER(load)(a_next[i], a_row_stride, a_k_stride, rows, steps, A_PLACE, A_ALONG_K, a_is_aligned);    \
    FOR_RUNS(TILE_N)                                                                                                   \
      b_runs[i] = HELPER(load)(b_next[i], b_column_stride, b_k_stride, columns, steps, B_PLACE, B_ALONG_K,             \
                               b_is_aligned);                                                                          \
  }                                                                                                                    \
  FOR_RUNS(TILE_M) a_next[i] += DEPTH * a_k_stride;                                                                    \
  FOR_RUNS(TILE_N) b_next[i] += DEPTH * b_k_stride

// A work-item's rows, and its columns, come in groups of LANES that are spread over the tile.
#define ROW(i) (((i) / LANES * HEIGHT + y) * LANES + (i) % LANES)
#define COLUMN(j) (((j) * WIDTH + x) * LANES)
#define FOR_SUMS UNROLLED(uint i = 0; i < ROWS; i++) UNROLLED(uint j = 0; j < COLUMNS / LANES; j++)

#define A_TILE ((local SUM *)vectors + buffer)
#define B_TILE (A_TILE + DEPTH * A_PITCH)
#define STAGE_OPERANDS                                                                                                 \
  FOR_RUNS(TILE_M) HELPER(stage)(A_TILE, A_PITCH, A_PLACE, A_ALONG_K, a_runs[i]);                                      \
  FOR_RUNS(TILE_N) HELPER(stage)(B_TILE, B_PITCH, B_PLACE, B_ALONG_K, b_runs[i]);                                      \
  barrier(CLK_LOCAL_MEM_FENCE)
#define READ_AHEAD(step)                                                                                               \
  UNROLLED(uint i = 0; i < ROWS; i += LANES)                                                                           \
    JOIN(vstore, LANES)(*(local SUMS *)(A_TILE + (step) * A_PITCH + ROW(i)), 0, a_ahead + i);                          \
  UNROLLED(uint j = 0; j < COLUMNS / LANES; j++) b_ahead[j] = *(local SUMS *)(B_TILE + (step) * B_PITCH + COLUMN(j))

KERNEL NAME(PRODUCT_PARAMETERS, PARAMETERS) {
#pragma OPENCL FP_CONTRACT ON
  local SUMS vectors[LOCAL_SIZE / LANES];
  FIND_BLOCK;
  uint item = get_local_id(0);
  uint x = item / (PATCH * HEIGHT) % (WIDTH / PATCH) * PATCH + item % PATCH;
  uint y = item / PATCH % HEIGHT;
  uint slice = item / (HEIGHT * WIDTH) % SLICES;
  bool a_is_aligned = HELPER(is_aligned)(a, a_row_stride, a_k_stride, A_ALONG_K);
  bool b_is_aligned = HELPER(is_aligned)(b, b_column_stride, b_k_stride, B_ALONG_K);
  bool is_whole = a_is_aligned && b_is_aligned && rows == TILE_M && columns == TILE_N;

  global const T *a_next[LOADS(TILE_M)];
  global const T *b_next[LOADS(TILE_N)];
  FOR_RUNS(TILE_M) a_next[i] = a + A_PLACE.x * a_row_stride + A_PLACE.y * a_k_stride;
  FOR_RUNS(TILE_N) b_next[i] = b + B_PLACE.x * b_column_stride + B_PLACE.y * b_k_stride;
  SUMS a_runs[LOADS(TILE_M)];
  SUMS b_runs[LOADS(TILE_N)];
  SUMS sums[ROWS][COLUMNS / LANES];
  LOAD_OPERANDS;
  FOR_SUMS sums[i][j] = 0;

  uint buffer = 0;
  SUM a_ahead[ROWS];
  SUMS b_ahead[COLUMNS / LANES];
  STAGE_OPERANDS;
  READ_AHEAD(slice);
  while (steps > 0) {
    steps -= DEPTH;
    LOAD_OPERANDS;
    UNROLLED(uint next = SLICES; next <= DEPTH; next += SLICES) {
      SUM a_values[ROWS];
      SUMS b_values[COLUMNS / LANES];
      UNROLLED(uint i = 0; i < ROWS; i++) a_values[i] = a_ahead[i];
      UNROLLED(uint j = 0; j < COLUMNS / LANES; j++) b_values[j] = b_ahead[j];
      if (next == DEPTH) {
        buffer ^= BUFFER_SIZE;
        STAGE_OPERANDS;
      }
      READ_AHEAD(next % DEPTH + slice);
      FOR_SUMS sums[i][j] = a_values[i] * b_values[j] + sums[i][j];
    }
  }

#if SLICES == 1
  // Registers cannot be indexed, so this must be unrolled.
  FOR_SUMS {
    int count = min(columns - (int)COLUMN(j), LANES);
    int row = ROW(i);
    if (row < rows && count > 0) STORE(first_row + row, first_column + COLUMN(j), count, TO_VALUES(sums[i][j]));
  }
#else
  const uint tile_vectors = TILE_M * TILE_N / LANES;
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_SUMS vectors[slice * tile_vectors + (ROW(i) * TILE_N + COLUMN(j)) / LANES] = sums[i][j];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint at = item; at < tile_vectors; at += GROUP) {
    SUMS total = vectors[at];
    UNROLLED(uint other = 1; other < SLICES; other++) total += vectors[other * tile_vectors + at];
    int row = at * LANES / TILE_N;
    int column = at * LANES % TILE_N;
    int count = min(columns - column, LANES);
    if (row < rows && count > 0) STORE(first_row + row, first_column + column, count, TO_VALUES(total));
  }
#endif
}
