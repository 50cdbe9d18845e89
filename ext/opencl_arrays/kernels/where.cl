// The positions at which a mask is `wanted`. `where_count` packs the mask into words of 32 bits, WORDS for each
// work-item, and counts the bits of each work-group. The host scans the counts into `ends`, and `where_write` writes the
// positions. The mask is read once, so that a write to it in between cannot make the two disagree.
//
// Needs: INDEX, WORDS, group_sum.cl.

#define CHUNK (32 * WORDS * GROUP)

uint wanted_bits(global const uchar *mask, ulong start, ulong size, uint wanted) {
  uint bits = 0;
  if (start + 32 > size) {
    for (uint i = 0; start + i < size; i++) bits |= (uint)((mask[start + i] != 0) == wanted) << i;
    return bits;
  }
  union { uint8 words; uchar bytes[32]; } loaded = {vload8(0, (global const uint *)(mask + start))};
  UNROLLED(uint i = 0; i < 32; i++) bits |= (uint)(loaded.bytes[i] != 0) << i;
  return wanted ? bits : ~bits;
}

KERNEL where_count(global const uchar *mask, ulong size, uint wanted, global uint *words, global ulong *counts) {
  local uint scratch[2 * GROUP];
  uint count = 0, total;
  for (uint i = 0; i < WORDS; i++) {
    ulong word = WORK_ITEM * WORDS + i;
    count += popcount(words[word] = wanted_bits(mask, word * 32, size, wanted));
  }
  sum_before(count, scratch, &total);
  if (get_local_id(0) == 0) counts[get_group_id(0)] = total;
}

KERNEL where_write(global const uint *words, global const ulong *ends, global INDEX *out) {
  local uint scratch[2 * GROUP];
  local ushort positions[CHUNK];
  uint t = get_local_id(0), count = 0, total;
  words += WORK_ITEM * WORDS;
  for (uint i = 0; i < WORDS; i++) count += popcount(words[i]);
  uint at = sum_before(count, scratch, &total);
  for (uint i = 0; i < WORDS; i++)
    for (uint bits = words[i]; bits; bits &= bits - 1) positions[at++] = (t * WORDS + i) * 32 + popcount(~bits & (bits - 1));
  barrier(CLK_LOCAL_MEM_FENCE);

  ulong group = get_group_id(0);
  out += ends[group] - total;
  for (uint i = t; i < total; i += GROUP) out[i] = group * CHUNK + positions[i];
}
