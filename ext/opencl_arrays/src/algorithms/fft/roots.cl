// Complex arithmetic for the transforms.
//
// Needs: T, which is float or double.

#pragma OPENCL FP_CONTRACT ON

typedef JOIN(T, 2) number;

number times(number a, number b) { return (number)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

number times_minus_i(number a) { return (number)(a.y, -a.x); }

// exp(-iπ angle)
number root(T angle) { return (number)(cospi(angle), -sinpi(angle)); }

// The root `index` of `count`, where `step` is 2 / count. Its angle is kept within ±1, which halves its rounding error.
number root_of(long index, long count, T step) { return root((T)(2 * index > count ? index - count : index) * step); }
