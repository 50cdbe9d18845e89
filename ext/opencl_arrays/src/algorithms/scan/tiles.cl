// Inclusive scan of contiguous rows, for a GPU. A work-group takes a chunk of a long row, a tile at a time, or one tile
// of whole short rows. The array is cut into segments, which are the long rows or the whole, and those into chunks.
//
// Rows of several chunks take two launches, as in serial.cl.
//
// Needs: partial.cl, ITEMS (odd, which avoids bank conflicts).

#define TILE (GROUP * ITEMS)

KERNEL scan(global const T *in, global Partial *totals, global T *out, uint only_totals, ulong length,
            ulong chunk_length, ulong segment_length) {
  local T tile[TILE];
  local Partial ends[2][GROUP];
  local Partial carry;
  uint item = get_local_id(0);
  local T *own = tile + item * ITEMS;
  ulong chunks = CEIL_DIV(segment_length, chunk_length);
  ulong segment = get_group_id(0) / chunks;
  ulong chunk = get_group_id(0) % chunks;
  ulong start = segment * segment_length + chunk * chunk_length;
  ulong end = min(start + chunk_length, (segment + 1) * segment_length);
  totals += segment * chunks;

  // A work-item scans ITEMS neighbours, and starts again where a row does.
  uint period = min(length, (ulong)TILE);
  uint first_column = item * ITEMS % period;
  uint last_column = (first_column + ITEMS - 1) % period;

  bool has_carry = length > TILE && chunk > 0 && !only_totals;
  if (has_carry && item == 0) {
    Partial earlier = totals[0];
    for (ulong i = 1; i < chunk; i++) earlier = combine(earlier, totals[i]);
    carry = earlier;
  }

  for (; start < end; start += TILE, has_carry = true) {
    uint count = min((ulong)TILE, end - start);
    T loaded[ITEMS];
    UNROLLED(uint i = 0; i < ITEMS; i++) loaded[i] = in[start + min(i * GROUP + item, count - 1)];
    UNROLLED(uint i = 0; i < ITEMS; i++) tile[i * GROUP + item] = loaded[i];
    barrier(CLK_LOCAL_MEM_FENCE);

    Partial total = partial_of(own[0]);
    for (uint i = 1; i < ITEMS; i++) {
      total = i + last_column <= ITEMS - 1 ? partial_of(own[i]) : combine(total, partial_of(own[i]));
    }
    uint buffer = 0;
    ends[0][item] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint distance = 1; distance < GROUP; distance *= 2) {
      if (last_column >= distance * ITEMS) total = combine(ends[buffer][item - distance], total);
      buffer ^= 1;
      ends[buffer][item] = total;
      barrier(CLK_LOCAL_MEM_FENCE);
    }

    if (!only_totals) {
      // What came before is kept apart from the work-item's own sum, so that it does not swallow small elements.
      bool has_before = has_carry || first_column > 0;
      Partial before = ends[buffer][max(item, 1u) - 1];
      if (has_carry) before = item > 0 ? combine(carry, before) : carry;
      Partial running = total;
      for (uint i = 0, column = first_column; i < ITEMS; i++, column++) {
        bool starts_row = column == period;
        if (starts_row) {
          column = 0;
          has_before = false;
        }
        running = i == 0 || starts_row ? partial_of(own[i]) : combine(running, partial_of(own[i]));
        own[i] = value_of(has_before ? combine(before, running) : running);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // A row's last tile may be partly filled, but its total is never used.
    if (item == GROUP - 1) carry = has_carry ? combine(carry, total) : total;
    UNROLLED(uint i = 0; i < ITEMS; i++) {
      uint at = i * GROUP + item;
      if (!only_totals && at < count) out[start + at] = tile[at];
    }
  }
  if (only_totals && item == GROUP - 1) totals[chunk] = carry;
}
