// bincount for a CPU. A work-item of `bincount_chunks` fills bins of its own from one chunk of a row, as
// [row][chunk][bin], and `bincount_totals` adds up the chunks, BLOCK bins to a work-item.
//
// Needs: VALUE (unsigned), RESULT, SUM, WEIGHTED, BLOCK.

KERNEL bincount_chunks(global const VALUE *values, global const RESULT *weights, global SUM *restrict sums,
                       ulong length, ulong chunk_length, ulong bins) {
  ulong chunks = CEIL_DIV(length, chunk_length);
  ulong row = WORK_ITEM / chunks;
  ulong start = row * length + WORK_ITEM % chunks * chunk_length;
  ulong end = min(start + chunk_length, (row + 1) * length);
  sums += WORK_ITEM * bins;
  for (ulong bin = 0; bin < bins; bin++) sums[bin] = 0;
  // Only another queue's write to the values, since they were checked, could take one past the bins.
  for (ulong at = start; at < end; at++) sums[min((ulong)values[at], bins - 1)] += WEIGHTED ? weights[at] : 1;
}

KERNEL bincount_totals(global const SUM *sums, global RESULT *restrict out, ulong chunks, ulong bins) {
  ulong blocks = CEIL_DIV(bins, BLOCK);
  ulong row = WORK_ITEM / blocks;
  ulong start = WORK_ITEM % blocks * BLOCK;
  ulong end = min(start + BLOCK, bins);
  sums += row * chunks * bins;
  for (ulong bin = start; bin < end; bin++) {
    SUM total = sums[bin];
    ROLLED(ulong chunk = 1; chunk < chunks; chunk++) total += sums[chunk * bins + bin];
    out[row * bins + bin] = total;
  }
}
