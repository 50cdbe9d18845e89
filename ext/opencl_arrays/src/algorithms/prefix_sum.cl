// The sum of `value` over the work-items before this one, and over all in `total`. The whole work-group calls it, with
// 2 * GROUP words of scratch memory, and with a barrier between two calls.
uint prefix_sum(uint value, local uint *scratch, uint *total) {
  uint item = get_local_id(0);
  uint sum = value;
  uint buffer = 0;
  scratch[item] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED(uint distance = 1; distance < GROUP; distance *= 4) {
    UNROLLED(uint i = 1; i < 4; i++) {
      if (item >= i * distance) sum += scratch[buffer + item - i * distance];
    }
    buffer ^= GROUP;
    scratch[buffer + item] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  *total = scratch[buffer + GROUP - 1];
  return sum - value;
}

