// The LU factorisation of a panel of at most PANEL columns, with partial pivoting, by one work-group. A column is
// brought up to date only when its turn comes, so each is written twice and not once for every column before it.
//
// `first` is the panel's first row in the whole matrix, and `pivots` gets rows of that matrix, counted from 1.
//
// Needs: PANEL and SWAPPED.

KERNEL lu_panel(MATRIX(a), uint rows, uint width, uint first, global int *pivots) {
  local T upper[PANEL][PANEL], pivot_row[PANEL], sizes[GROUP];
  local uint places[GROUP];
  uint t = get_local_id(0);
  for (uint place = t; place < PANEL * PANEL; place += GROUP) upper[place / PANEL][place % PANEL] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  // The divisor of the column before this one, which is divided as it is read.
  T divisor = 1;
  for (uint j = 0; j < width; j++) {
    T largest = -1;
    uint place = j;
    for (uint i = j + t; i < rows; i += GROUP) {
      T earlier[PANEL - 2];
      UNROLLED(uint k = 0; k < PANEL - 2; k++) earlier[k] = k + 1 < j ? AT(a, i, k) : 0;
      T last = j > 0 ? AT(a, i, j - 1) : 0;
      T value = AT(a, i, j);
      UNROLLED(uint k = 0; k < PANEL - 2; k++) value -= earlier[k] * upper[k][j];
      if (j > 0) {
        last /= divisor;
        value -= last * upper[j - 1][j];
        AT(a, i, j - 1) = last;
        AT(a, i, j) = value;
      }
      if (fabs(value) > largest) {
        largest = fabs(value);
        place = i;
      }
    }
    sizes[t] = largest;
    places[t] = place;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    for (uint half_width = GROUP / 2; half_width > 0; half_width /= 2) {
      uint other = t + half_width;
      if (t < half_width && (sizes[other] > sizes[t] || (sizes[other] == sizes[t] && places[other] < places[t]))) {
        sizes[t] = sizes[other];
        places[t] = places[other];
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }

    uint pivot = places[0];
    if (t == 0) pivots[first + j] = first + pivot + 1;
    for (uint column = t; column < width; column += GROUP) {
      T displaced = AT(a, j, column);
      pivot_row[column] = AT(a, pivot, column);
      AT(a, pivot, column) = displaced;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    divisor = pivot_row[j] == 0 ? 1 : pivot_row[j];
    for (uint column = t; column < width; column += GROUP) {
      T value = pivot_row[column];
      if (column > j) {
        for (uint k = 0; k < j; k++) value -= pivot_row[k] * upper[k][column];
        upper[j][column] = value;
      }
      AT(a, j, column) = value;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
  for (uint i = width + t; i < rows; i += GROUP) AT(a, i, width - 1) /= divisor;
}

// Makes a panel's swaps in the matrix's other `columns`. A work-group takes only SWAPPED of them, since each work-item
// is at a cache line of its own.
KERNEL swap_rows(MATRIX(a), ulong columns, uint first, uint width, global const int *pivots) {
  ulong column = (ulong)get_group_id(0) * SWAPPED + get_local_id(0);
  if (get_local_id(0) >= SWAPPED || column >= columns) return;
  if (column >= first) column += width;
  for (uint row = first; row < first + width; row++) {
    uint pivot = pivots[row] - 1;
    T displaced = AT(a, row, column);
    AT(a, row, column) = AT(a, pivot, column);
    AT(a, pivot, column) = displaced;
  }
}
