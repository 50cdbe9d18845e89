float4 gather_float4_int(global const float *p, int4 at) {
  return (float4)(p[at.s0], p[at.s1], p[at.s2], p[at.s3]);
}

void scatter_float4_int(global float *p, int4 at, float4 values, int4 mask) {
  if (mask.s0) p[at.s0] = values.s0;
  if (mask.s1) p[at.s1] = values.s1;
  if (mask.s2) p[at.s2] = values.s2;
  if (mask.s3) p[at.s3] = values.s3;
}

void reduce_combine0(float4 *total0, float4 next0) {
  const float4 v0 = *total0;
  const float4 v1 = next0;
  const float4 v2 = v0 >= v1 || v1 != v1 ? v0 : v1;
  *total0 = v2;
}

void reduce_combine1(float4 *total0, float4 next0) {
  const float4 v0 = *total0;
  const float4 v1 = next0;
  const float4 v2 = v0 + v1;
  *total0 = v2;
}

__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void reduce(global const float *restrict in0, global float *restrict out1, int length0, int length1,
    int offset0, int offset1, int stride0_0, int vectors, int threads, int thread_stride) {
  local float shared0_0[256];
  local float shared1_0[256];
  const int local_id = get_local_id(0);
  const int thread = local_id / (int)thread_stride % (int)threads;
  const int in_group = thread_stride > 1 ? local_id % (int)thread_stride : local_id / (int)threads;
  const int item = (int)get_group_id(0) * (256 / (int)threads) + in_group;
  const bool is_active = item < length0;
  const int row = is_active ? item : 0;
  const int i0 = row;
  const int first_step = thread;
  const int end_step = is_active ? vectors : 0;
  float4 total0_0 = (float4)(NAN);
  for (int step = first_step; step < end_step; step += threads) {
    const int i1 = step;
    const int4 unclamped = i1 + vectors * (int4)(0, 1, 2, 3);
    const int4 inside = unclamped < length1;
    const int4 lanes = select((int4)(i1), unclamped, inside);
    const float4 v0 = gather_float4_int(in0, offset0 + i0 * stride0_0 + lanes);
    reduce_combine0(&total0_0, select((float4)(NAN), v0, inside));
  }
  #pragma unroll
  for (int width = 4; width > 1; width /= 2) {
    const float4 odd0_0 = (float4)(total0_0.odd, total0_0.odd);
    total0_0 = (float4)(total0_0.even, total0_0.even);
    reduce_combine0(&total0_0, odd0_0);
  }
  shared0_0[local_id] = total0_0.s0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int distance = threads / 2; distance > 0; distance /= 2) {
    if (thread < distance) {
      reduce_combine0(&total0_0, (float4)(shared0_0[local_id + distance * thread_stride]));
      shared0_0[local_id] = total0_0.s0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  total0_0 = (float4)(shared0_0[local_id - thread * thread_stride]);
  const float4 v1 = total0_0;
  float4 total1_0 = (float4)(0.0f);
  for (int step = first_step; step < end_step; step += threads) {
    const int i1 = step;
    const int4 unclamped = i1 + vectors * (int4)(0, 1, 2, 3);
    const int4 inside = unclamped < length1;
    const int4 lanes = select((int4)(i1), unclamped, inside);
    const float4 v0 = gather_float4_int(in0, offset0 + i0 * stride0_0 + lanes);
    const float4 v2 = v0 - v1;
    const float4 v3 = exp(v2);
    reduce_combine1(&total1_0, select((float4)(0.0f), v3, inside));
  }
  #pragma unroll
  for (int width = 4; width > 1; width /= 2) {
    const float4 odd1_0 = (float4)(total1_0.odd, total1_0.odd);
    total1_0 = (float4)(total1_0.even, total1_0.even);
    reduce_combine1(&total1_0, odd1_0);
  }
  shared1_0[local_id] = total1_0.s0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int distance = threads / 2; distance > 0; distance /= 2) {
    if (thread < distance) {
      reduce_combine1(&total1_0, (float4)(shared1_0[local_id + distance * thread_stride]));
      shared1_0[local_id] = total1_0.s0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  total1_0 = (float4)(shared1_0[local_id - thread * thread_stride]);
  const float4 v4 = total1_0;
  for (int step = first_step; step < end_step; step += threads) {
    const int i1 = step;
    const int4 unclamped = i1 + vectors * (int4)(0, 1, 2, 3);
    const int4 inside = unclamped < length1;
    const int4 lanes = select((int4)(i1), unclamped, inside);
    const float4 v0 = gather_float4_int(in0, offset0 + i0 * stride0_0 + lanes);
    const float4 v2 = v0 - v1;
    const float4 v3 = exp(v2);
    const float4 v5 = v3 / v4;
    scatter_float4_int(out1, offset1 + i0 * stride0_0 + lanes, v5, inside);
  }
}
