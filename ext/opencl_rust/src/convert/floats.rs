//! Ruby's Floats in fewer bits. A number that would become infinite does not fit.

use half::f16;

pub fn to_single(double: f64) -> Option<f32> {
    let single = double as f32;
    (single.is_finite() == double.is_finite()).then_some(single)
}

pub fn to_half(double: f64) -> Option<f16> {
    let half = f16::from_f32(round_to_odd(double));
    (half.is_finite() == double.is_finite()).then_some(half)
}

/// `f16::from_f64` drops the low bits first, and so takes a number just above a tie for the tie. An odd last bit
/// stands for what was dropped, which makes the second rounding right.
fn round_to_odd(double: f64) -> f32 {
    let single = double as f32;
    let is_exact = f64::from(single) == double;
    if is_exact || !single.is_finite() || single.to_bits() % 2 == 1 {
        single
    } else if f64::from(single) < double {
        single.next_up()
    } else {
        single.next_down()
    }
}
