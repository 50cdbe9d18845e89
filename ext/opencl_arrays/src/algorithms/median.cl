// The median of each sorted row. NaN, which sorts last, is left out, or with `keep_nan` is the result.
//
// Needs: T, FLOATING.

KERNEL median(global const T *sorted, ulong rows, ulong length, uint keep_nan, global T *out) {
  ulong row = WORK_ITEM;
  if (row >= rows) return;
  sorted += row * length;
  ulong count = length;
#if FLOATING
  if (isnan(sorted[length - 1])) {
    if (keep_nan || isnan(sorted[0])) {
      out[row] = sorted[length - 1];
      return;
    }
    // A binary search for the first NaN.
    for (ulong numbers = 1; numbers < count;) {
      ulong middle = (numbers + count) / 2;
      if (isnan(sorted[middle])) count = middle;
      else numbers = middle + 1;
    }
  }
#endif
  T a = sorted[(count - 1) / 2];
  T b = sorted[count / 2];
#if FLOATING
  out[row] = isinf(a + b) ? a / 2 + b / 2 : (a + b) / 2;
#else
  // hadd cannot overflow, but rounds down where C's division truncates.
  T mean = hadd(a, b);
  out[row] = mean + (mean < 0 && (a ^ b) & 1);
#endif
}
