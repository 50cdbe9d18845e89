// The kernels of radix_serial.cl for a GPU. A work-group takes one chunk of a row, a tile at a time. It sorts the tile
// by digit in local memory first, so that neighbouring work-items write to neighbouring addresses.
//
// Needs: ITEMS (odd, which avoids bank conflicts), sort_key.cl, group_sum.cl.

#define TILE (GROUP * ITEMS)
#define EACH_ITEM UNROLLED(uint i = 0; i < ITEMS; i++)

KERNEL radix_count(ulong length, uint chunk, uint shift, global const BITS *in, global ulong *counts) {
  local uint seen[256];
  ulong chunks = (length + chunk - 1) / chunk, row = get_group_id(0) / chunks, piece = get_group_id(0) % chunks;
  uint t = get_local_id(0), count = min((ulong)chunk, length - piece * chunk);
  in += row * length + piece * chunk;
  for (uint digit = t; digit < 256; digit += GROUP) seen[digit] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint done = 0; done < count; done += TILE) {
    BITS values[ITEMS];
    EACH_ITEM values[i] = in[min(done + i * GROUP + t, count - 1)];
    EACH_ITEM if (done + i * GROUP + t < count) atomic_inc(&seen[digit_of(values[i], shift)]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint digit = t; digit < 256; digit += GROUP) counts[(row * 256 + digit) * chunks + piece] = seen[digit];
}

// Sorts `entries` stably by the four bits at `shift`. Each work-item counts its ITEMS neighbours in 16 counters of its
// own, two to a word, and a scan of all counters gives the new places. A ninth word makes that scan's stride odd.
void sort_entries(local uint *entries, uint shift, local uint *counters, local uint *scratch) {
  uint t = get_local_id(0), own[ITEMS], ranks[ITEMS], words[9], sum = 0, total;
  UNROLLED(uint i = 0; i < 9; i++) counters[i * GROUP + t] = 0;
  EACH_ITEM own[i] = entries[t * ITEMS + i];
  EACH_ITEM {
    uint word = (own[i] >> shift & 7) * GROUP + t;
    ranks[i] = counters[word];
    counters[word] = ranks[i] + (own[i] >> shift & 8 ? 0x10000 : 1);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  UNROLLED(uint i = 0; i < 9; i++) {
    words[i] = sum;
    sum += counters[t * 9 + i];
  }
  sum = sum_before(sum, scratch, &total);
  sum += total << 16;
  UNROLLED(uint i = 0; i < 9; i++) counters[t * 9 + i] = sum + words[i];
  barrier(CLK_LOCAL_MEM_FENCE);

  EACH_ITEM {
    uint both = ranks[i] + counters[(own[i] >> shift & 7) * GROUP + t];
    entries[own[i] >> shift & 8 ? both >> 16 : both & 0xffff] = own[i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

KERNEL radix_move(ulong length, uint chunk, uint shift, global const ulong *ends, global const BITS *in,
                  global BITS *out
#ifdef PAYLOAD
                  , global const PAYLOAD *payload_in, global PAYLOAD *payload_out
#endif
) {
  // An entry has an element's digit in its low byte, and its place in the tile above that.
  local union {
    uint entries[TILE];
    BITS values[TILE];
#ifdef PAYLOAD
    PAYLOAD payloads[TILE];
#endif
  } tile;
  local uint counters[GROUP < 32 ? 256 : 9 * GROUP], scratch[2 * GROUP];
  local ulong next[256];
  ulong chunks = (length + chunk - 1) / chunk, row = get_group_id(0) / chunks, piece = get_group_id(0) % chunks;
  ulong start = row * length + piece * chunk, stop = row * length + min(length, (piece + 1) * chunk);
  ulong last = (ulong)get_num_groups(0) / chunks * length - 1;
  uint t = get_local_id(0);
  for (uint digit = t; digit < 256; digit += GROUP) {
    ulong at = (row * 256 + digit) * chunks + piece;
    next[digit] = at ? ends[at - 1] : 0;
  }

  for (; start < stop; start += TILE) {
    uint count = min((ulong)TILE, stop - start), entries[ITEMS], firsts = 0;
    BITS values[ITEMS];
    EACH_ITEM values[i] = in[start + min(i * GROUP + t, count - 1)];
    EACH_ITEM {
      uint place = i * GROUP + t;
      tile.entries[place] = place << 8 | (place < count ? digit_of(values[i], shift) : 255);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    sort_entries(tile.entries, 0, counters, scratch);
    sort_entries(tile.entries, 4, counters, scratch);

    // While the tile is written, next[digit] + place is where the element at that sorted place goes.
    EACH_ITEM {
      uint place = i * GROUP + t;
      entries[i] = tile.entries[place];
      if (place == 0 || (uchar)tile.entries[place - 1] != (uchar)entries[i]) {
        next[entries[i] & 255] -= place;
        if (place) counters[tile.entries[place - 1] & 255] = place;
        firsts |= 1 << i;
      }
    }
    if (t == GROUP - 1) counters[entries[ITEMS - 1] & 255] = TILE;
    barrier(CLK_LOCAL_MEM_FENCE);

    EACH_ITEM tile.values[i * GROUP + t] = values[i];
    barrier(CLK_LOCAL_MEM_FENCE);
#define TARGET min(next[entries[i] & 255] + i * GROUP + t, last)
    EACH_ITEM if (i * GROUP + t < count) out[TARGET] = tile.values[entries[i] >> 8];
    barrier(CLK_LOCAL_MEM_FENCE);
#ifdef PAYLOAD
    EACH_ITEM tile.payloads[i * GROUP + t] = payload_in[start + min(i * GROUP + t, count - 1)];
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_ITEM if (i * GROUP + t < count) payload_out[TARGET] = tile.payloads[entries[i] >> 8];
    barrier(CLK_LOCAL_MEM_FENCE);
#endif

    // counters[digit] holds the sorted place at which that digit ends.
    EACH_ITEM if (firsts >> i & 1) next[entries[i] & 255] += counters[entries[i] & 255];
  }
}
