// One stable pass of a radix sort of rows, on the eight bits at `shift`, for a CPU. A work-item takes one chunk of a row.
//
// `radix_count` writes counts as [row][digit][chunk]. The host scans them all as one row, which gives `ends`: where the
// elements of each digit and chunk end in the output. `radix_move` then moves the elements, and with PAYLOAD a value
// of that type with each.
//
// Needs: sort_key.cl.

KERNEL radix_count(ulong length, uint chunk, uint shift, global const BITS *in, global ulong *counts) {
  ulong chunks = (length + chunk - 1) / chunk, row = WORK_ITEM / chunks, piece = WORK_ITEM % chunks;
  uint count = min((ulong)chunk, length - piece * chunk), seen[256];
  in += row * length + piece * chunk;
  for (uint digit = 0; digit < 256; digit++) seen[digit] = 0;
  for (uint i = 0; i < count; i++) seen[digit_of(in[i], shift)]++;
  for (uint digit = 0; digit < 256; digit++) counts[(row * 256 + digit) * chunks + piece] = seen[digit];
}

KERNEL radix_move(ulong length, uint chunk, uint shift, global const ulong *ends, global const BITS *in,
                  global BITS *out
#ifdef PAYLOAD
                  , global const PAYLOAD *payload_in, global PAYLOAD *payload_out
#endif
) {
  ulong chunks = (length + chunk - 1) / chunk, row = WORK_ITEM / chunks, piece = WORK_ITEM % chunks;
  ulong start = row * length + piece * chunk, stop = row * length + min(length, (piece + 1) * chunk), next[256];
  ulong last = (ulong)get_num_groups(0) / chunks * length - 1;
  for (uint digit = 0; digit < 256; digit++) {
    ulong at = (row * 256 + digit) * chunks + piece;
    next[digit] = at ? ends[at - 1] : 0;
  }
  for (ulong i = start; i < stop; i++) {
    BITS bits = in[i];
    // The bound matters only if another queue has written to the input since it was counted.
    ulong to = min(next[digit_of(bits, shift)]++, last);
    out[to] = bits;
#ifdef PAYLOAD
    payload_out[to] = payload_in[i];
#endif
  }
}
