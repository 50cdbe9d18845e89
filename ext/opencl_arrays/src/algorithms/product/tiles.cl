// The matrix product for a GPU. HEIGHT by WIDTH work-items compute a tile, each ROWS by COLUMNS elements in registers.
// The operands pass through local memory DEPTH steps of k at a time, and the next steps are loaded while these are
// multiplied. A small tile is computed by several such SLICES of the work-group, which share out the steps.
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
SUMS HELPER(load)(global const T *start, long side_stride, long k_stride, int sides, int steps, int2 place,
                  bool along_k, bool is_aligned) {
  global const T *run = start + (place.x * side_stride + place.y * k_stride);
  int sides_left = sides - place.x;
  int steps_left = steps - place.y;
  int count = along_k ? (sides_left > 0 ? steps_left : 0) : (steps_left > 0 ? sides_left : 0);
  if (is_aligned && count >= LANES) return TO_SUMS(*(global const VALUES *)run);

  long stride = along_k ? k_stride : side_stride;
  SUM lanes[LANES];
  UNROLLED(int lane = 0; lane < LANES; lane++) lanes[lane] = lane < count ? run[lane * stride] : 0;
  return VLOAD(0, lanes);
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
#define LOAD_OPERANDS                                                                                                  \
  FOR_RUNS(TILE_M)                                                                                                     \
    a_runs[i] = HELPER(load)(a, a_row_stride, a_k_stride, rows, steps, A_PLACE, A_ALONG_K, a_is_aligned);              \
  FOR_RUNS(TILE_N)                                                                                                     \
    b_runs[i] = HELPER(load)(b, b_column_stride, b_k_stride, columns, steps, B_PLACE, B_ALONG_K, b_is_aligned)

// A work-item's rows, and its columns, come in groups of LANES that are spread over the tile.
#define ROW(i) (((i) / LANES * HEIGHT + y) * LANES + (i) % LANES)
#define COLUMN(j) (((j) * WIDTH + x) * LANES)
#define FOR_SUMS UNROLLED(uint i = 0; i < ROWS; i++) UNROLLED(uint j = 0; j < COLUMNS / LANES; j++)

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

  SUMS a_runs[LOADS(TILE_M)];
  SUMS b_runs[LOADS(TILE_N)];
  SUMS sums[ROWS][COLUMNS / LANES];
  LOAD_OPERANDS;
  FOR_SUMS sums[i][j] = 0;

  for (uint buffer = 0; steps > 0; buffer ^= BUFFER_SIZE) {
    local SUM *a_tile = (local SUM *)vectors + buffer;
    local SUM *b_tile = a_tile + DEPTH * A_PITCH;
    FOR_RUNS(TILE_M) HELPER(stage)(a_tile, A_PITCH, A_PLACE, A_ALONG_K, a_runs[i]);
    FOR_RUNS(TILE_N) HELPER(stage)(b_tile, B_PITCH, B_PLACE, B_ALONG_K, b_runs[i]);
    barrier(CLK_LOCAL_MEM_FENCE);

    a += DEPTH * a_k_stride;
    b += DEPTH * b_k_stride;
    steps -= DEPTH;
    LOAD_OPERANDS;

    UNROLLED(uint round = 0; round < DEPTH / SLICES; round++) {
      uint step = round * SLICES + slice;
      SUM a_values[ROWS];
      SUMS b_values[COLUMNS / LANES];
      UNROLLED(uint i = 0; i < ROWS; i += LANES)
        JOIN(vstore, LANES)(*(local SUMS *)(a_tile + step * A_PITCH + ROW(i)), 0, a_values + i);
      UNROLLED(uint j = 0; j < COLUMNS / LANES; j++) b_values[j] = *(local SUMS *)(b_tile + step * B_PITCH + COLUMN(j));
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
