// Inclusive scan along the middle axis of [outer][length][inner]. A work-item walks `chunk` steps of that axis, for up
// to COLUMNS neighbouring columns.
//
// An axis of several chunks takes two launches. The first, with `only_totals`, writes each chunk's total to `out`, as
// [outer][chunks][inner]. The host scans those, and the second launch reads them as `carries`.
//
// Needs: T, COLUMNS, and an associative `T combine(T a, T b)`.

KERNEL scan_serial(global const T *restrict in, global const T *carries, global T *restrict out, uint only_totals,
                   ulong length, ulong inner, ulong chunk, ulong work_items) {
  ulong id = WORK_ITEM;
  if (id >= work_items) return;
  ulong chunks = (length + chunk - 1) / chunk, strips = (inner + COLUMNS - 1) / COLUMNS;
  ulong column = id % strips * COLUMNS, piece = id / strips % chunks, row = id / strips / chunks;
  uint columns = COLUMNS == 1 ? 1 : min((ulong)COLUMNS, inner - column);
  ulong steps = min(chunk, length - piece * chunk);
  ulong start = (row * length + piece * chunk) * inner + column, total = (row * chunks + piece) * inner + column;
  in += start;

  T sum[COLUMNS], carry[COLUMNS];
  for (uint c = 0; c < columns; c++) sum[c] = in[c];
  if (only_totals) {
    for (ulong i = 1; i < steps; i++)
      for (uint c = 0; c < columns; c++) sum[c] = combine(sum[c], in[i * inner + c]);
    for (uint c = 0; c < columns; c++) out[total + c] = sum[c];
    return;
  }

  // The carry is kept apart from the chunk's own sum, so that a large one does not swallow small elements.
  out += start;
  for (uint c = 0; c < columns; c++) {
    carry[c] = piece ? carries[total - inner + c] : sum[c];
    out[c] = piece ? combine(carry[c], sum[c]) : sum[c];
  }
  for (ulong i = 1; i < steps; i++) {
    for (uint c = 0; c < columns; c++) {
      sum[c] = combine(sum[c], in[i * inner + c]);
      out[i * inner + c] = piece ? combine(carry[c], sum[c]) : sum[c];
    }
  }
}
