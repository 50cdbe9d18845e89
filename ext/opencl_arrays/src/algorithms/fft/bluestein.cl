// The element-wise steps of Bluestein's transform. With the chirp c(n) = exp(-iπ n² / length), the transform of x is c
// times the convolution of x c with the conjugate of c. Arrays are [outer][along the axis][inner].

number chirp(ulong n, ulong length) { return root_of(n * n % (2 * length), 2 * length, 1 / (T)length); }

// Multiplies by the chirp, and pads with zeros or cuts. The signs conjugate, as an inverse transform needs.
KERNEL chirp_and_resize(global const number *in, global number *out, ulong count, ulong in_length, ulong out_length,
                        ulong inner, T in_sign, T out_sign, T scale) {
  ulong item = WORK_ITEM, length = min(in_length, out_length);
  if (item >= count) return;
  ulong outer = item / inner / out_length, n = item / inner % out_length;
  number value = 0;
  if (n < length) {
    value = in[(outer * in_length + n) * inner + item % inner];
    value = times((number)(value.x, value.y * in_sign), chirp(n, length));
  }
  out[item] = (number)(value.x, value.y * out_sign) * scale;
}

// The conjugate chirp, from 1 - length to length - 1, wrapped around.
KERNEL chirp_filter(global number *filter, ulong padded, ulong length) {
  ulong item = WORK_ITEM;
  if (item >= padded) return;
  ulong distance = min(item, padded - item);
  number value = distance < length ? chirp(distance, length) : (number)0;
  filter[item] = (number)(value.x, -value.y);
}

KERNEL apply_filter(global number *spectra, global const number *filter, ulong count, ulong padded, ulong inner) {
  ulong item = WORK_ITEM;
  if (item < count) spectra[item] = times(spectra[item], filter[item / inner & (padded - 1)]);
}
