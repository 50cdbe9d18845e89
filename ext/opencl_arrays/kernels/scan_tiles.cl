// Inclusive scan of contiguous rows, for a GPU. A work-group scans one tile in local memory: a piece of a long row, or
// several whole short rows. The array is cut into runs of `run` elements, and each run into tiles of `step`.
//
// Long rows take two launches, as in scan_serial.cl.
//
// Needs: T, ITEMS (odd, which avoids bank conflicts), and an associative `T combine(T a, T b)`.

#define TILE (GROUP * ITEMS)

KERNEL scan_tiles(global const T *in, global const T *carries, global T *out, uint only_totals, ulong length, ulong run,
                  uint step) {
  local T tile[TILE], ends[2][GROUP];
  uint t = get_local_id(0), span = min(length, (ulong)TILE);
  ulong group = get_group_id(0), tiles = (run + step - 1) / step, piece = group % tiles;
  ulong start = group / tiles * run + piece * step;
  uint count = min((ulong)step, run - piece * step);
  in += start;

  T values[ITEMS];
  UNROLLED(uint i = 0; i < ITEMS; i++) values[i] = in[min(i * GROUP + t, count - 1)];
  UNROLLED(uint i = 0; i < ITEMS; i++) tile[i * GROUP + t] = values[i];
  barrier(CLK_LOCAL_MEM_FENCE);

  // Each work-item scans ITEMS neighbours, and starts again where a row does.
  uint first = t * ITEMS % span, last = first;
  values[0] = tile[t * ITEMS];
  UNROLLED(uint i = 1; i < ITEMS; i++) {
    last = last + 1 == span ? 0 : last + 1;
    values[i] = last ? combine(values[i - 1], tile[t * ITEMS + i]) : tile[t * ITEMS + i];
  }

  T end = values[ITEMS - 1];
  uint side = 0;
  ends[0][t] = end;
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED(uint distance = 1; distance < GROUP; distance *= 2) {
    if (last >= distance * ITEMS) end = combine(ends[side][t - distance], end);
    side ^= 1;
    ends[side][t] = end;
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  if (!only_totals) {
    T before = ends[side][max(t, 1u) - 1];
    UNROLLED(uint i = 0; i < ITEMS; i++)
      tile[t * ITEMS + i] = first && first + i < span ? combine(before, values[i]) : values[i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (only_totals) {
    // That of a row's last tile, which may be partly filled, is never used.
    if (t == GROUP - 1) out[group] = end;
  } else {
    bool continues = length > TILE && piece;
    T carry = continues ? carries[group - 1] : end;
    out += start;
    UNROLLED(uint i = 0; i < ITEMS; i++) {
      uint at = i * GROUP + t;
      if (at < count) out[at] = continues ? combine(carry, tile[at]) : tile[at];
    }
  }
}
