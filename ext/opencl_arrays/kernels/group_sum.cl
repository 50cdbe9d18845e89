// The sum of `value` over the work-items before this one, and over all in `total`. The whole work-group calls it, with
// 2 * GROUP words of scratch memory, and with a barrier between two calls.

uint sum_before(uint value, local uint *scratch, uint *total) {
  uint t = get_local_id(0), sum = value, side = 0;
  scratch[t] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED(uint distance = 1; distance < GROUP; distance *= 4) {
    UNROLLED(uint i = 1; i < 4; i++)
      if (t >= i * distance) sum += scratch[side + t - i * distance];
    side ^= GROUP;
    scratch[side + t] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  *total = scratch[side + GROUP - 1];
  return sum - value;
}
