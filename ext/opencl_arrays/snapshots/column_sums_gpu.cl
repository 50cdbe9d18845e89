float4 gather_float4_long(global const float *p, long4 at) {
  return (float4)(p[at.s0], p[at.s1], p[at.s2], p[at.s3]);
}

float4 gather_float4_int(global const float *p, int4 at) {
  return (float4)(p[at.s0], p[at.s1], p[at.s2], p[at.s3]);
}

void reduce_combine0(float4 *total0, float4 next0) {
  const float4 v0 = *total0;
  const float4 v1 = next0;
  const float4 v2 = v0 + v1;
  *total0 = v2;
}

__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void reduce(global const float *restrict in0, global float *restrict out1, long length0, long length1,
    long length2, long offset0, long offset1, long stride0_1, long stride1_0, long vectors, long threads,
    long thread_stride, long part_steps) {
  local float shared0_0[256];
  const int local_id = get_local_id(0);
  const int thread = local_id / (int)thread_stride % (int)threads;
  const int in_group = thread_stride > 1 ? local_id % (int)thread_stride : local_id / (int)threads;
  const long item = (long)get_group_id(0) * (256 / (int)threads) + in_group;
  const bool is_active = item < length0 * length2;
  const long row = is_active ? item : 0;
  ulong row_rest = row;
  const long i2 = row_rest % length2;
  row_rest /= length2;
  const long i0 = row_rest;
  const long first_step = i0 * part_steps + thread;
  const long end_step = is_active ? min((i0 + 1) * part_steps, vectors) : 0;
  float4 total0_0 = (float4)(0.0f);
  for (long step = first_step; step < end_step; step += threads) {
    const long i1 = step;
    const long4 unclamped = i1 + vectors * (long4)(0, 1, 2, 3);
    const long4 inside = unclamped < length1;
    const long4 lanes = select((long4)(i1), unclamped, inside);
    const float4 v0 = gather_float4_long(in0, offset0 + i2 + lanes * stride0_1);
    reduce_combine0(&total0_0, select((float4)(0.0f), v0, convert_int4(inside)));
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
  if (thread == 0 && is_active) {
    const float4 v1 = total0_0;
    out1[offset1 + i0 * stride1_0 + i2] = v1.s0;
  }
}

void reduce2_combine0(float4 *total0, float4 next0) {
  const float4 v0 = *total0;
  const float4 v1 = next0;
  const float4 v2 = v0 + v1;
  *total0 = v2;
}

__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void reduce2(global const float *restrict in0, global float *restrict out1, int length0, int length1,
    int offset0, int offset1, int stride0_0, int vectors, int threads, int thread_stride) {
  local float shared0_0[256];
  const int local_id = get_local_id(0);
  const int thread = local_id / (int)thread_stride % (int)threads;
  const int in_group = thread_stride > 1 ? local_id % (int)thread_stride : local_id / (int)threads;
  const int item = (int)get_group_id(0) * (256 / (int)threads) + in_group;
  const bool is_active = item < length1;
  const int row = is_active ? item : 0;
  const int i1 = row;
  const int first_step = thread;
  const int end_step = is_active ? vectors : 0;
  float4 total0_0 = (float4)(0.0f);
  for (int step = first_step; step < end_step; step += threads) {
    const int i0 = step;
    const int4 unclamped = i0 + vectors * (int4)(0, 1, 2, 3);
    const int4 inside = unclamped < length0;
    const int4 lanes = select((int4)(i0), unclamped, inside);
    const float4 v0 = gather_float4_int(in0, offset0 + i1 + lanes * stride0_0);
    reduce2_combine0(&total0_0, select((float4)(0.0f), v0, inside));
  }
  #pragma unroll
  for (int width = 4; width > 1; width /= 2) {
    const float4 odd0_0 = (float4)(total0_0.odd, total0_0.odd);
    total0_0 = (float4)(total0_0.even, total0_0.even);
    reduce2_combine0(&total0_0, odd0_0);
  }
  shared0_0[local_id] = total0_0.s0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int distance = threads / 2; distance > 0; distance /= 2) {
    if (thread < distance) {
      reduce2_combine0(&total0_0, (float4)(shared0_0[local_id + distance * thread_stride]));
      shared0_0[local_id] = total0_0.s0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  total0_0 = (float4)(shared0_0[local_id - thread * thread_stride]);
  if (thread == 0 && is_active) {
    const float4 v1 = total0_0;
    out1[offset1 + i1] = v1.s0;
  }
}
