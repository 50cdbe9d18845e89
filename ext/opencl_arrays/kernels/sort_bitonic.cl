// Sorts short rows in local memory. `padded` is the power of two at or above `length`. Every comparison of this bitonic
// network puts the smaller element first, so the padding would never move, and need not exist.
//
// The tile has SLOTS slots, each with the elements at one place of LANES rows, which a CPU compares as a vector. With
// PAYLOAD, a value of that type moves with each element, and orders equal ones.
//
// Needs: SLOTS, LANES, sort_key.cl.

#if LANES == 1
#define VECTOR(type) type
#else
#define VECTOR(type) JOIN(type, LANES)
#endif
#define SLOT(type) union { VECTOR(type) all; type lanes[LANES]; }

KERNEL sort_bitonic(ulong rows, uint length, uint padded, global const BITS *in, global BITS *out
#ifdef PAYLOAD
                    , global const PAYLOAD *payload_in, global PAYLOAD *payload_out
#endif
) {
  local SLOT(BITS) tile[SLOTS];
#ifdef PAYLOAD
  local SLOT(PAYLOAD) payloads[SLOTS];
#endif
  uint t = get_local_id(0), most = SLOTS / padded * LANES, row_shift = 31 - clz(padded);
  ulong first = (ulong)get_group_id(0) * most, start = first * length;
  uint count = min((ulong)most, rows - first), slots = (count + LANES - 1) / LANES * padded;

  for (uint slot = t; slot < slots; slot += GROUP) {
    uint column = slot & (padded - 1);
    if (column >= length) continue;
    for (uint lane = 0; lane < LANES; lane++) {
      ulong at = start + min((slot >> row_shift) * LANES + lane, count - 1) * length + column;
      tile[slot].lanes[lane] = key_of(in[at]);
#ifdef PAYLOAD
      payloads[slot].lanes[lane] = payload_in[at];
#endif
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint merged = 2; merged <= padded; merged *= 2) {
    for (uint distance = merged / 2; distance; distance /= 2) {
      uint partner = distance == merged / 2 ? merged - 1 : distance;
      for (uint pair = t; pair < slots / 2; pair += GROUP) {
        uint low = 2 * pair - (pair & (distance - 1)), high = low ^ partner;
        if ((high & (padded - 1)) >= length) continue;
        VECTOR(BITS) a = tile[low].all, b = tile[high].all;
        tile[low].all = min(a, b);
        tile[high].all = max(a, b);
#ifdef PAYLOAD
        VECTOR(PAYLOAD) p = payloads[low].all, q = payloads[high].all;
        VECTOR(PAYLOAD) greater = JOIN(convert_, VECTOR(PAYLOAD))(a > b), equal = JOIN(convert_, VECTOR(PAYLOAD))(a == b);
        VECTOR(PAYLOAD) lower = select(select(p, q, greater), min(p, q), equal);
        payloads[low].all = lower;
        payloads[high].all = lower ^ p ^ q;
#endif
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }

  for (uint slot = t; slot < slots; slot += GROUP) {
    uint column = slot & (padded - 1);
    for (uint lane = 0; lane < LANES; lane++) {
      uint row = (slot >> row_shift) * LANES + lane;
      if (column >= length || row >= count) continue;
      out[start + row * length + column] = bits_of(tile[slot].lanes[lane]);
#ifdef PAYLOAD
      payload_out[start + row * length + column] = payloads[slot].lanes[lane];
#endif
    }
  }
}
