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

__attribute__((reqd_work_group_size(1, 1, 1)))
kernel void elementwise(global const float *restrict in0, global const float *restrict in1,
    global float *restrict out2, float number0, int length0, int offset0, int offset1, int offset2, int vectors,
    int block_height, int block_width) {
  const int first_column = (int)get_group_id(0) * block_width;
  const int end_column = min(first_column + block_width, vectors);
  for (int column = first_column; column < end_column; column++) {
    const int vector_number = column;
    const int i0 = vector_number * 16;
    const int count = min(length0 - i0, (int)16);
    const int16 unclamped = i0 + (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    const int16 inside = unclamped < length0;
    const int16 lanes = select((int16)(i0), unclamped, inside);
    const float16 v0 = load_float16(in0 + (offset0 + i0));
    const float16 v1 = load_float16(in1 + (offset1 + i0));
    const float16 v2 = (float16)(number0);
    const float16 v3 = v2 * v1;
    const float16 v4 = v3 + v0;
    store_float16(out2 + (offset2 + i0), v4, count);
  }
}
