// Counts of the values in sorted rows, or with WEIGHTED the sums of their weights. Sorting first needs no atomic
// operations, so floating-point sums are the same on every run.
//
// `sums` holds the sum of each whole BLOCK of weights, so that one work-item need not add up a very full bin alone.
//
// Needs: T (unsigned), RESULT, WEIGHTED, BLOCK.

ulong count_below(global const T *sorted, ulong length, ulong value) {
  ulong low = 0;
  while (low < length) {
    ulong middle = (low + length) / 2;
    if (sorted[middle] < value) low = middle + 1;
    else length = middle;
  }
  return low;
}

KERNEL bincount(global const T *sorted, ulong length, ulong bins, ulong work_items, global RESULT *out
#if WEIGHTED
                , global const RESULT *weights, global const RESULT *sums
#endif
) {
  ulong id = WORK_ITEM, row = id / bins * length;
  if (id >= work_items) return;
  ulong at = row + count_below(sorted + row, length, id % bins);
  ulong end = row + count_below(sorted + row, length, id % bins + 1);
#if WEIGHTED
  RESULT edges = 0, blocks = 0;
  for (; at < end && at % BLOCK; at++) edges += weights[at];
  for (ulong block = at / BLOCK; block < end / BLOCK; block++, at += BLOCK) blocks += sums[block];
  for (; at < end; at++) edges += weights[at];
  out[id] = edges + blocks;
#else
  out[id] = end - at;
#endif
}
