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
  const float16 v2 = v0 >= v1 || v1 != v1 ? v0 : v1;
  *total0 = v2;
}

void reduce_combine1(float16 *total0, float16 next0) {
  const float16 v0 = *total0;
  const float16 v1 = next0;
  const float16 v2 = v0 + v1;
  *total0 = v2;
}

__attribute__((reqd_work_group_size(1, 1, 1)))
kernel void reduce(global const float *restrict in0, global float *restrict out1, int length0, int length1,
    int offset0, int offset1, int stride0_0, int vectors, int block_height, int block_width) {
  const int first_column = (int)get_group_id(0) * block_width;
  const int end_column = min(first_column + block_width, length0);
  for (int column = first_column; column < end_column; column++) {
    const int i0 = column;
    const int first_step = 0;
    const int end_step = vectors;
    float16 total0_0 = (float16)(NAN);
    for (int step = first_step; step < end_step; step++) {
      const int vector_number = step;
      const int i1 = vector_number * 16;
      const int count = min(length1 - i1, (int)16);
      const int16 unclamped = i1 + (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
      const int16 inside = unclamped < length1;
      const int16 lanes = select((int16)(i1), unclamped, inside);
      const float16 v0 = load_float16(in0 + (offset0 + i0 * stride0_0 + i1));
      reduce_combine0(&total0_0, select((float16)(NAN), v0, inside));
    }
    #pragma unroll
    for (int width = 16; width > 1; width /= 2) {
      const float16 odd0_0 = (float16)(total0_0.odd, total0_0.odd);
      total0_0 = (float16)(total0_0.even, total0_0.even);
      reduce_combine0(&total0_0, odd0_0);
    }
    const float16 v1 = total0_0;
    float16 total1_0 = (float16)(0.0f);
    for (int step = first_step; step < end_step; step++) {
      const int vector_number = step;
      const int i1 = vector_number * 16;
      const int count = min(length1 - i1, (int)16);
      const int16 unclamped = i1 + (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
      const int16 inside = unclamped < length1;
      const int16 lanes = select((int16)(i1), unclamped, inside);
      const float16 v0 = load_float16(in0 + (offset0 + i0 * stride0_0 + i1));
      const float16 v2 = v0 - v1;
      const float16 v3 = exp(v2);
      reduce_combine1(&total1_0, select((float16)(0.0f), v3, inside));
    }
    #pragma unroll
    for (int width = 16; width > 1; width /= 2) {
      const float16 odd1_0 = (float16)(total1_0.odd, total1_0.odd);
      total1_0 = (float16)(total1_0.even, total1_0.even);
      reduce_combine1(&total1_0, odd1_0);
    }
    const float16 v4 = total1_0;
    for (int step = first_step; step < end_step; step++) {
      const int vector_number = step;
      const int i1 = vector_number * 16;
      const int count = min(length1 - i1, (int)16);
      const int16 unclamped = i1 + (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
      const int16 inside = unclamped < length1;
      const int16 lanes = select((int16)(i1), unclamped, inside);
      const float16 v0 = load_float16(in0 + (offset0 + i0 * stride0_0 + i1));
      const float16 v2 = v0 - v1;
      const float16 v3 = exp(v2);
      const float16 v5 = v3 / v4;
      store_float16(out1 + (offset1 + i0 * stride0_0 + i1), v5, count);
    }
  }
}
