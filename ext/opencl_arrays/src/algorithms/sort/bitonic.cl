// Sorts short rows in local memory. `padded` is the power of two at or above `length`. Every comparison of this bitonic
// network puts the smaller element first, so the padding would never move, and need not exist.
//
// The tile has SLOTS slots, each with the elements at one place of LANES rows, which a CPU compares as a vector. With
// ARGSORT, each element's position moves with it, and orders equal ones.
//
// Needs: key.cl, SLOTS, LANES.

#if LANES == 1
#define VECTOR(type) type
#else
#define VECTOR(type) JOIN(type, LANES)
#endif
#define SLOT(type) union { VECTOR(type) all; type lanes[LANES]; }
#define TO_POSITIONS JOIN(convert_, VECTOR(POSITION))

#if ARGSORT
#define RESULT POSITION
#else
#define RESULT KEY
#endif

KERNEL sort_bitonic(global const KEY *in, global RESULT *out, ulong all_rows, uint length, uint padded) {
  local SLOT(KEY) keys[SLOTS];
#if ARGSORT
  local SLOT(POSITION) positions[SLOTS];
#endif
  uint item = get_local_id(0);
  uint row_shift = 31 - clz(padded);
  ulong tile_rows = SLOTS / padded * LANES;
  ulong first_row = get_group_id(0) * tile_rows;
  uint rows = min(tile_rows, all_rows - first_row);
  uint slots = CEIL_DIV(rows, LANES) * padded;
  in += first_row * length;
  out += first_row * length;

  for (uint slot = item; slot < slots; slot += GROUP) {
    uint column = slot & (padded - 1);
    if (column >= length) continue;
    for (uint lane = 0; lane < LANES; lane++) {
      uint row = min((slot >> row_shift) * LANES + lane, rows - 1);
      keys[slot].lanes[lane] = key_of(in[row * length + column]);
    }
#if ARGSORT
    positions[slot].all = column;
#endif
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint merged = 2; merged <= padded; merged *= 2) {
    for (uint distance = merged / 2; distance; distance /= 2) {
      uint partner = distance == merged / 2 ? merged - 1 : distance;
      for (uint pair = item; pair < slots / 2; pair += GROUP) {
        uint low = 2 * pair - (pair & (distance - 1));
        uint high = low ^ partner;
        if ((high & (padded - 1)) >= length) continue;
        VECTOR(KEY) a = keys[low].all;
        VECTOR(KEY) b = keys[high].all;
        keys[low].all = min(a, b);
        keys[high].all = max(a, b);
#if ARGSORT
        VECTOR(POSITION) p = positions[low].all;
        VECTOR(POSITION) q = positions[high].all;
        VECTOR(POSITION) first = select(select(p, q, TO_POSITIONS(a > b)), min(p, q), TO_POSITIONS(a == b));
        positions[low].all = first;
        positions[high].all = first ^ p ^ q;
#endif
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }

  for (uint slot = item; slot < slots; slot += GROUP) {
    uint column = slot & (padded - 1);
    for (uint lane = 0; lane < LANES; lane++) {
      uint row = (slot >> row_shift) * LANES + lane;
      if (column >= length || row >= rows) continue;
#if ARGSORT
      out[row * length + column] = positions[slot].lanes[lane];
#else
      out[row * length + column] = bits_of(keys[slot].lanes[lane]);
#endif
    }
  }
}
