// The positions at which a mask is `wanted`. `where_count` packs the mask into words of 32 bits, WORDS for each
// work-item, and counts the bits of each work-group. The host adds up the counts into `starts`, and `where_write`
// writes the positions. The mask is read once, so that a write to it in between cannot make the two disagree.
//
// Needs: prefix_sum.cl, POSITION, WORDS.

#define CHUNK (32 * WORDS * GROUP)

uint wanted_bits(global const uchar *mask, ulong start, ulong size, uint wanted) {
  uint bits = 0;
  if (start + 32 > size) {
    for (uint i = 0; start + i < size; i++) bits |= (uint)((mask[start + i] != 0) == wanted) << i;
    return bits;
  }
  union {
    uint8 words;
    uchar bytes[32];
  } loaded = {vload8(0, (global const uint *)(mask + start))};
  UNROLLED(uint i = 0; i < 32; i++) bits |= (uint)(loaded.bytes[i] != 0) << i;
  return wanted ? bits : ~bits;
}

KERNEL where_count(global const uchar *mask, ulong size, uint wanted, global uint *words, global uint *counts) {
  local uint scratch[2 * GROUP];
  uint count = 0;
  for (uint i = 0; i < WORDS; i++) {
    ulong word = WORK_ITEM * WORDS + i;
    uint bits = wanted_bits(mask, word * 32, size, wanted);
    words[word] = bits;
    count += popcount(bits);
  }
  uint total;
  prefix_sum(count, scratch, &total);
  if (get_local_id(0) == 0) counts[get_group_id(0)] = total;
}

KERNEL where_write(global const uint *words, global const ulong *starts, global POSITION *out) {
  local uint scratch[2 * GROUP];
  local ushort places[CHUNK];
  uint item = get_local_id(0);
  words += WORK_ITEM * WORDS;
  uint count = 0;
  for (uint i = 0; i < WORDS; i++) count += popcount(words[i]);
  uint total;
  uint at = prefix_sum(count, scratch, &total);
  for (uint i = 0; i < WORDS; i++) {
    for (uint bits = words[i]; bits; bits &= bits - 1) {
      uint lowest = popcount(~bits & (bits - 1));
      places[at++] = (item * WORDS + i) * 32 + lowest;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  ulong group = get_group_id(0);
  out += starts[group];
  for (uint i = item; i < total; i += GROUP) out[i] = group * CHUNK + places[i];
}
