// What the two forms of the radix sort share. A pass orders each row stably by the eight bits at `shift`, and a
// work-group takes one chunk of a row. `radix_count` writes the counts of the digits as [row][chunk][digit], and
// `radix_move` moves the elements to the places that follow from them.
//
// The first pass reads elements and makes up their positions. The last writes elements, or only positions. In between,
// the buffers hold keys.
//
// Needs: key.cl.

#define DIGITS 256
#define DIGIT(key) ((uint)((key) >> shift) & (DIGITS - 1))
#define IS_FIRST_PASS (shift == 0)
#define IS_LAST_PASS (shift == 8 * (sizeof(KEY) - 1))
#define READ_KEY(at) (IS_FIRST_PASS ? key_of(keys[at]) : keys[at])
#define READ_POSITION(at) (IS_FIRST_PASS ? (at) : positions[at])

#define COUNT_PARAMETERS global const KEY *keys, global POSITION *counts, ulong length, ulong chunk_length, uint shift
#define MOVE_PARAMETERS                                                                                                \
  COUNT_PARAMETERS, global const POSITION *positions, global KEY *keys_out, global POSITION *positions_out

// This work-group takes the places from `start` to `end` of the row at `row_offset`.
#define FIND_CHUNK                                                                                                     \
  uint chunks = CEIL_DIV(length, chunk_length);                                                                        \
  uint chunk = get_group_id(0) % chunks;                                                                               \
  ulong row = get_group_id(0) / chunks;                                                                                \
  ulong row_offset = row * length;                                                                                     \
  POSITION start = chunk * chunk_length;                                                                               \
  POSITION end = min(length, start + chunk_length);                                                                    \
  keys += row_offset;                                                                                                  \
  counts += row * chunks * DIGITS

// Only another queue's write to the input, between the two kernels, could take a place past the row.
#define WRITE(place, key, position)                                                                                    \
  {                                                                                                                    \
    ulong target = row_offset + min((POSITION)(place), (POSITION)(length - 1));                                        \
    if (!IS_LAST_PASS) keys_out[target] = key;                                                                         \
    else if (!ARGSORT) keys_out[target] = bits_of(key);                                                                \
    if (ARGSORT) positions_out[target] = position;                                                                     \
  }

// How often a digit occurs in the row. `before` is set to how often it does in the chunks before `chunk`.
POSITION count_in_row(global const POSITION *counts, uint digit, uint chunk, uint chunks, POSITION *before) {
  POSITION total = 0;
  *before = 0;
  for (uint other = 0; other < chunks; other++) {
    POSITION count = counts[other * DIGITS + digit];
    total += count;
    *before += other < chunk ? count : 0;
  }
  return total;
}

