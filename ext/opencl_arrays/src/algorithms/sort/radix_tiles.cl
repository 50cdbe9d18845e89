// The radix sort for a GPU. A work-group takes its chunk a tile at a time. It sorts the tile by digit in local memory
// first, so that neighbouring work-items write to neighbouring addresses.
//
// Needs: radix.cl, prefix_sum.cl, ITEMS (the elements of a tile for each work-item).

#define TILE (GROUP * ITEMS)
#define FOR_ITEMS UNROLLED(uint i = 0; i < ITEMS; i++)

// A team of work-items ranks a stretch of the tile, TEAM neighbours at a time. It has a counter for each digit: the
// high half counts the elements so far, and the low half has a bit for each member that holds this digit now.
#define TEAM (GROUP < 16 ? GROUP : 16)
#define TEAMS (GROUP / TEAM)

// The digits whose places a work-item keeps track of.
#define OWN_DIGITS (DIGITS / GROUP)
#define FOR_OWN_DIGITS for (uint own = 0, digit = item * OWN_DIGITS; own < OWN_DIGITS; own++, digit++)

KERNEL radix_count(COUNT_PARAMETERS) {
  local uint seen[DIGITS];
  FIND_CHUNK;
  uint item = get_local_id(0);
  FOR_OWN_DIGITS seen[digit] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (; start < end; start += TILE) {
    KEY held[ITEMS];
    FOR_ITEMS held[i] = READ_KEY(min(start + i * GROUP + item, end - 1));
    FOR_ITEMS {
      if (start + i * GROUP + item < end) atomic_inc(&seen[DIGIT(held[i])]);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_OWN_DIGITS counts[chunk * DIGITS + digit] = seen[digit];
}

KERNEL radix_move(MOVE_PARAMETERS) {
  local union {
    uint counters[TEAMS][DIGITS];
    struct {
      KEY keys[TILE];
      POSITION positions[ARGSORT ? TILE : 1];
    } sorted;
  } tile;
  // What takes an element with each digit from its place in the sorted tile to that in the row.
  local POSITION offsets[DIGITS];
  local uint scratch[2 * GROUP];
  FIND_CHUNK;
  positions += row_offset;
  uint item = get_local_id(0);
  uint member = item % TEAM;
  uint first_held = item / TEAM * TEAM * ITEMS + member;
  local uint *counters = tile.counters[item / TEAM];

  POSITION next[OWN_DIGITS];
  FOR_OWN_DIGITS offsets[digit] = count_in_row(counts, digit, chunk, chunks, &next[own]);
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_OWN_DIGITS {
    for (uint smaller = 0; smaller < digit; smaller++) next[own] += offsets[smaller];
  }

  for (; start < end; start += TILE) {
    // The greatest key fills up the last tile. It stays at the end, and is not written.
    uint count = min((POSITION)TILE, end - start);
    KEY held[ITEMS];
    FOR_ITEMS held[i] = READ_KEY(start + min(first_held + i * TEAM, count - 1));
    FOR_ITEMS held[i] = first_held + i * TEAM < count ? held[i] : (KEY)-1;
    for (uint team = 0; team < TEAMS; team++) {
      FOR_OWN_DIGITS tile.counters[team][digit] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    uint ranks[ITEMS];
    FOR_ITEMS {
      local uint *counter = counters + DIGIT(held[i]);
      atomic_add(counter, 1u << member);
      barrier(CLK_LOCAL_MEM_FENCE);
      uint state = *counter;
      uint peers = state & 0xffff;
      uint earlier_peers = popcount(peers & ((1u << member) - 1));
      ranks[i] = (state >> 16) + earlier_peers;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (earlier_peers == 0) atomic_add(counter, (popcount(peers) << 16) - peers);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // Each counter becomes the place in the sorted tile at which its elements start.
    uint own_count = 0;
    FOR_OWN_DIGITS {
      for (uint team = 0; team < TEAMS; team++) own_count += tile.counters[team][digit] >> 16;
    }
    uint all;
    uint place = prefix_sum(own_count, scratch, &all);
    FOR_OWN_DIGITS {
      POSITION offset = next[own] - place;
      for (uint team = 0; team < TEAMS; team++) {
        uint team_count = tile.counters[team][digit] >> 16;
        tile.counters[team][digit] = place;
        place += team_count;
      }
      offsets[digit] = offset;
      next[own] = offset + place;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_ITEMS ranks[i] += counters[DIGIT(held[i])];
    barrier(CLK_LOCAL_MEM_FENCE);

    FOR_ITEMS tile.sorted.keys[ranks[i]] = held[i];
#if ARGSORT
    POSITION held_positions[ITEMS];
    FOR_ITEMS held_positions[i] = READ_POSITION(start + min(first_held + i * TEAM, count - 1));
    FOR_ITEMS tile.sorted.positions[ranks[i]] = held_positions[i];
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_ITEMS {
      uint at = i * GROUP + item;
      KEY key = tile.sorted.keys[at];
      if (at < count) WRITE(offsets[DIGIT(key)] + at, key, tile.sorted.positions[at]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
