// What the two kernels of the matrix product [m][k] x [k][n] share. A work-group computes one block of one result.
//
// Needs: NAME; PARAMETERS and STORE, which are the caller's; T; SUM, the type of the arithmetic; LANES.

#define VALUES JOIN(T, LANES)
#define SUMS JOIN(SUM, LANES)
#define TO_VALUES JOIN(convert_, VALUES)
#define TO_SUMS JOIN(convert_, SUMS)
#define HELPER(name) JOIN(NAME, _##name)

// `parts` results of each batch take `part_length` steps of k each. A result is `down` by `across` blocks.
#define PRODUCT_PARAMETERS                                                                                             \
  global const T *a, global const T *b,                                                                                \
  long a_offset, long a_outer_stride, long a_inner_stride, long a_row_stride, long a_k_stride,                         \
  long b_offset, long b_outer_stride, long b_inner_stride, long b_k_stride, long b_column_stride,                      \
  long m, long n, long k, long part_length, long block_height, long block_width,                                       \
  uint inner_batches, uint parts, uint down, uint across

// Moves `a` and `b` to this work-group's block, which is `rows` by `columns` by `steps`, and whose first element goes
// to `first_row` and `first_column` of the output.
#define FIND_BLOCK                                                                                                     \
  uint group = get_group_id(0);                                                                                        \
  uint result = group / across / down;                                                                                 \
  long outer_batch = result / parts / inner_batches;                                                                   \
  long inner_batch = result / parts % inner_batches;                                                                   \
  long first_step = result % parts * part_length;                                                                      \
  long first_row = group / across % down * block_height;                                                               \
  long first_column = group % across * block_width;                                                                    \
  int rows = min(block_height, m - first_row);                                                                         \
  int columns = min(block_width, n - first_column);                                                                    \
  int steps = min(part_length, k - first_step);                                                                        \
  a += a_offset + outer_batch * a_outer_stride + inner_batch * a_inner_stride;                                         \
  a += first_row * a_row_stride + first_step * a_k_stride;                                                             \
  b += b_offset + outer_batch * b_outer_stride + inner_batch * b_inner_stride;                                         \
  b += first_column * b_column_stride + first_step * b_k_stride;                                                       \
  first_row += result * m

