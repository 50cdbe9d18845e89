float4 gather_float4_int(global const float *p, int4 at) {
  return (float4)(p[at.s0], p[at.s1], p[at.s2], p[at.s3]);
}

void scatter_float4_int(global float *p, int4 at, float4 values, int4 mask) {
  if (mask.s0) p[at.s0] = values.s0;
  if (mask.s1) p[at.s1] = values.s1;
  if (mask.s2) p[at.s2] = values.s2;
  if (mask.s3) p[at.s3] = values.s3;
}

__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void elementwise(global const float *restrict in0, global const float *restrict in1,
    global float *restrict out2, float number0, int length0, int offset0, int offset1, int offset2, int vectors) {
  const int item = (int)get_group_id(0) * 256 + (int)get_local_id(0);
  if (item >= vectors) return;
  const int i0 = item;
  const int4 unclamped = i0 + vectors * (int4)(0, 1, 2, 3);
  const int4 inside = unclamped < length0;
  const int4 lanes = select((int4)(i0), unclamped, inside);
  const float4 v0 = gather_float4_int(in0, offset0 + lanes);
  const float4 v1 = gather_float4_int(in1, offset1 + lanes);
  const float4 v2 = (float4)(number0);
  const float4 v3 = v2 * v1;
  const float4 v4 = v3 + v0;
  scatter_float4_int(out2, offset2 + lanes, v4, inside);
}
