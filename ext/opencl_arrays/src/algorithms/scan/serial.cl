// Inclusive scan along the middle axis of [outer][length][inner]. A work-item walks one chunk of that axis, for up to
// COLUMNS neighbouring columns.
//
// An axis of several chunks takes two launches. The first, with `only_totals`, writes the chunks' totals as
// [outer][chunks][inner]. In the second, each chunk starts from the totals of those before it.
//
// Needs: partial.cl, COLUMNS.

#define FOR_COLUMNS for (uint c = 0; c < columns; c++)

KERNEL scan(global const T *restrict in, global Partial *restrict totals, global T *restrict out, uint only_totals,
            ulong length, ulong chunk_length, ulong inner, ulong work_items) {
  ulong item = WORK_ITEM;
  if (item >= work_items) return;
  ulong chunks = CEIL_DIV(length, chunk_length);
  ulong strips = CEIL_DIV(inner, COLUMNS);
  ulong column = item % strips * COLUMNS;
  ulong chunk = item / strips % chunks;
  ulong row = item / strips / chunks;
  uint columns = COLUMNS == 1 ? 1 : min((ulong)COLUMNS, inner - column);
  ulong steps = min(chunk_length, length - chunk * chunk_length);
  ulong start = (row * length + chunk * chunk_length) * inner + column;
  in += start;
  out += start;
  totals += row * chunks * inner + column;

  Partial own[COLUMNS];
  FOR_COLUMNS own[c] = partial_of(in[c]);
  if (only_totals) {
    for (ulong step = 1; step < steps; step++) {
      FOR_COLUMNS own[c] = combine(own[c], partial_of(in[step * inner + c]));
    }
    FOR_COLUMNS totals[chunk * inner + c] = own[c];
    return;
  }

  // The carry is kept apart from the chunk's own sum, so that a large one does not swallow small elements.
  Partial carry[COLUMNS];
  FOR_COLUMNS carry[c] = chunk > 0 ? totals[c] : own[c];
  for (ulong earlier = 1; earlier < chunk; earlier++) {
    FOR_COLUMNS carry[c] = combine(carry[c], totals[earlier * inner + c]);
  }
  FOR_COLUMNS out[c] = value_of(chunk > 0 ? combine(carry[c], own[c]) : own[c]);
  for (ulong step = 1; step < steps; step++) {
    FOR_COLUMNS {
      own[c] = combine(own[c], partial_of(in[step * inner + c]));
      out[step * inner + c] = value_of(chunk > 0 ? combine(carry[c], own[c]) : own[c]);
    }
  }
}
