typedef struct __attribute__((packed)) { float16 lanes; } unaligned_float16;

float16 load_float16(global const float *p) {
  return ((global const unaligned_float16 *)p)->lanes;
}

void store_float16(global float *p, float16 values, int count) {
  if (count == 16) {
    ((global unaligned_float16 *)p)->lanes = values;
    return;
  }
  const union { float16 all; float each[16]; } lanes = {values};
  #pragma unroll 1
  for (int lane = 0; lane < count; lane++) p[lane] = lanes.each[lane];
}

void reduce_combine0(float16 *total0, float16 next0) {
  const float16 v0 = *total0;
  const float16 v1 = next0;
  const float16 v2 = v0 + v1;
  *total0 = v2;
}

__attribute__((reqd_work_group_size(1, 1, 1)))
kernel void reduce(global const float *restrict in0, global float *restrict out1, long length0, long length1,
    long length2, long offset0, long offset1, long stride0_1, long stride1_0, long vectors, long block_height,
    long block_width, long part_steps) {
  const long blocks = (vectors + block_width - 1) / block_width;
  const long first_row = (long)get_group_id(0) / blocks * block_height;
  const long end_row = min(first_row + block_height, length0);
  const long first_column = (long)get_group_id(0) % blocks * block_width;
  const long end_column = min(first_column + block_width, vectors);
  for (long row = first_row; row < end_row; row++) {
    const long i0 = row;
    for (long column = first_column; column < end_column; column++) {
      const long vector_number = column;
      const long i2 = vector_number * 16;
      const int count = min(length2 - i2, (long)16);
      const long16 unclamped = i2 + (long16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
      const long16 inside = unclamped < length2;
      const long16 lanes = select((long16)(i2), unclamped, inside);
      const long first_step = i0 * part_steps + 0;
      const long end_step = min((i0 + 1) * part_steps, length1);
      float16 total0_0 = (float16)(0.0f);
      for (long step = first_step; step < end_step; step++) {
        const long i1 = step;
        const float16 v0 = load_float16(in0 + (offset0 + i1 * stride0_1 + i2));
        reduce_combine0(&total0_0, v0);
      }
      const float16 v1 = total0_0;
      store_float16(out1 + (offset1 + i0 * stride1_0 + i2), v1, count);
    }
  }
}

void reduce2_combine0(float16 *total0, float16 next0) {
  const float16 v0 = *total0;
  const float16 v1 = next0;
  const float16 v2 = v0 + v1;
  *total0 = v2;
}

__attribute__((reqd_work_group_size(1, 1, 1)))
kernel void reduce2(global const float *restrict in0, global float *restrict out1, int length0, int length1,
    int offset0, int offset1, int stride0_0, int vectors, int block_height, int block_width) {
  const int first_column = (int)get_group_id(0) * block_width;
  const int end_column = min(first_column + block_width, vectors);
  for (int column = first_column; column < end_column; column++) {
    const int vector_number = column;
    const int i1 = vector_number * 16;
    const int count = min(length1 - i1, (int)16);
    const int16 unclamped = i1 + (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    const int16 inside = unclamped < length1;
    const int16 lanes = select((int16)(i1), unclamped, inside);
    const int first_step = 0;
    const int end_step = length0;
    float16 total0_0 = (float16)(0.0f);
    for (int step = first_step; step < end_step; step++) {
      const int i0 = step;
      const float16 v0 = load_float16(in0 + (offset0 + i0 * stride0_0 + i1));
      reduce2_combine0(&total0_0, v0);
    }
    const float16 v1 = total0_0;
    store_float16(out1 + (offset1 + i1), v1, count);
  }
}
