// The radix sort for a CPU, whose work-groups are single work-items.
//
// Needs: radix.cl.

KERNEL radix_count(COUNT_PARAMETERS) {
  FIND_CHUNK;
  POSITION seen[DIGITS] = {0};
  for (POSITION at = start; at < end; at++) seen[DIGIT(READ_KEY(at))]++;
  for (uint digit = 0; digit < DIGITS; digit++) counts[chunk * DIGITS + digit] = seen[digit];
}

KERNEL radix_move(MOVE_PARAMETERS) {
  FIND_CHUNK;
  positions += row_offset;
  POSITION next[DIGITS];
  POSITION smaller = 0;
  for (uint digit = 0; digit < DIGITS; digit++) {
    POSITION before;
    POSITION total = count_in_row(counts, digit, chunk, chunks, &before);
    next[digit] = smaller + before;
    smaller += total;
  }
  for (POSITION at = start; at < end; at++) {
    KEY key = READ_KEY(at);
    POSITION place = next[DIGIT(key)]++;
    WRITE(place, key, READ_POSITION(at));
  }
}
