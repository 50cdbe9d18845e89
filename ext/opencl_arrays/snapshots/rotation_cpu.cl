typedef struct __attribute__((packed)) { float16 lanes; } unaligned_float16;

float16 load_float16(global const float *p) {
  return ((global const unaligned_float16 *)p)->lanes;
}

float16 checked_load_float16(global const float *p, long at, long last) {
  if (at >= 0 && at <= last - 15) return load_float16(p + at);
  union { float16 all; float each[16]; } lanes = {(float16)(0)};
  if (at <= -16 || at > last) return lanes.all;
  #pragma unroll 1
  for (int lane = 0; lane < 16; lane++) {
    if (at + lane >= 0 && at + lane <= last) lanes.each[lane] = p[at + lane];
  }
  return lanes.all;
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
kernel void elementwise(global const float *restrict in0, global float *restrict out1, uint number0, int length0,
    int offset0, int offset1, int offset2, int offset3, int last0, int vectors, int block_height, int block_width) {
  const int first_column = (int)get_group_id(0) * block_width;
  const int end_column = min(first_column + block_width, vectors);
  for (int column = first_column; column < end_column; column++) {
    const int vector_number = column;
    const int i0 = vector_number * 16;
    const int count = min(length0 - i0, (int)16);
    const int16 unclamped = i0 + (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    const int16 inside = unclamped < length0;
    const int16 lanes = select((int16)(i0), unclamped, inside);
    const float16 v0 = checked_load_float16(in0, offset0 + i0, last0);
    const float16 v1 = (float16)(in0[clamp(offset1, (int)0, last0)]);
    const uint16 v2 = convert_uint16(offset2 + lanes);
    const uint16 v3 = (uint16)(number0);
    const uchar16 v4 = convert_uchar16(v2 < v3) & (uchar16)1;
    const float16 v5 = convert_int16(v4) != (int16)0 ? v1 : v0;
    store_float16(out1 + (offset3 + i0), v5, count);
  }
}
