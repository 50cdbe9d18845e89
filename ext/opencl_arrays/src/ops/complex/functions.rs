//! The formulas. None overflows before its result does, and on a branch cut the sign of a zero picks the side, as in C99.
//!
//! The square root, `tanh` and the inverse functions follow Kahan, "Branch Cuts for Complex Elementary Functions", 1987.

use super::Arithmetic;
use super::real::Real;
use crate::ops::{MAX_INTEGER_EXPONENT, Op};
use std::f64::consts::{FRAC_PI_2, LN_2};

pub struct Complex<'c, 'a, A: Arithmetic> {
    pub re: Real<'c, 'a, A>,
    pub im: Real<'c, 'a, A>,
}

impl<A: Arithmetic> Clone for Complex<'_, '_, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A: Arithmetic> Copy for Complex<'_, '_, A> {}

impl<'c, 'a, A: Arithmetic> Complex<'c, 'a, A> {
    #[inline]
    pub fn new(re: Real<'c, 'a, A>, im: Real<'c, 'a, A>) -> Self {
        Self { re, im }
    }

    pub fn constant(self, re: f64) -> Self {
        Self::new(self.re.constant(re), self.re.constant(0.0))
    }

    #[inline]
    fn select(condition: Real<'c, 'a, A>, set: Self, clear: Self) -> Self {
        Self::new(
            condition.select(set.re, clear.re),
            condition.select(set.im, clear.im),
        )
    }

    #[inline]
    pub fn map_parts(self, op: Op) -> Self {
        Self::new(self.re.unary(op), self.im.unary(op))
    }

    #[inline]
    pub fn combine_parts(self, op: Op, other: Self) -> Self {
        Self::new(self.re.binary(op, other.re), self.im.binary(op, other.im))
    }

    /// Swapping before and after turns an odd hyperbolic function into the circular one, and back.
    #[inline]
    pub fn swap_parts(self) -> Self {
        Self::new(self.im, self.re)
    }

    #[inline]
    pub fn conj(self) -> Self {
        Self::new(self.re, -self.im)
    }

    #[inline]
    pub fn times_i(self) -> Self {
        Self::new(-self.im, self.re)
    }

    #[inline]
    pub fn scaled(self, factor: Real<'c, 'a, A>) -> Self {
        Self::new(self.re * factor, self.im * factor)
    }

    #[inline]
    pub fn abs(self) -> Real<'c, 'a, A> {
        self.re.binary(Op::Hypot, self.im)
    }

    #[inline]
    pub fn arg(self) -> Real<'c, 'a, A> {
        self.im.binary(Op::Atan2, self.re)
    }

    /// The greater magnitude of the parts.
    #[inline]
    fn larger_part(self) -> Real<'c, 'a, A> {
        self.re.abs().binary(Op::Maximum, self.im.abs())
    }

    /// Whether a sum of the parts might overflow.
    #[inline]
    fn is_huge(self) -> Real<'c, 'a, A> {
        self.larger_part().above(self.re.max_value() / 4.0)
    }

    fn is_zero(self) -> Real<'c, 'a, A> {
        self.re.equals(0.0) & self.im.equals(0.0)
    }

    pub fn nearly_equals(self, other: Self) -> Real<'c, 'a, A> {
        let epsilon = self.re.by_precision(f32::EPSILON, f64::EPSILON);
        let distance = self.combine_parts(Op::Sub, other).abs();
        distance.binary(Op::Le, (self.abs() + other.abs()) * (2.0 * epsilon))
    }

    #[inline]
    pub fn times(self, other: Self) -> Self {
        Self::new(
            self.re * other.re - self.im * other.im,
            self.re * other.im + self.im * other.re,
        )
    }

    #[inline]
    pub fn square(self) -> Self {
        let product = self.re * self.im;
        Self::new(self.re * self.re - self.im * self.im, product + product)
    }

    /// Smith's division, which divides through by the larger part of the divisor.
    #[inline]
    pub fn over(self, divisor: Self) -> Self {
        let scale = (self.is_huge() | divisor.is_huge()).select(0.5, 1.0);
        let swaps = divisor.re.abs().below(divisor.im.abs());
        let Self { re: a, im: b } = Self::select(swaps, self.swap_parts(), self).scaled(scale);
        let Self { re: c, im: d } =
            Self::select(swaps, divisor.swap_parts(), divisor).scaled(scale);
        let ratio = (d.equals(0.0) | c.is_infinite()).select(0.0, d / c);
        let denominator = c + c.is_infinite().select(0.0, d * ratio);
        let cross = a * ratio;
        Self::new(
            (a + b * ratio) / denominator,
            swaps.select(cross - b, b - cross) / denominator,
        )
    }

    pub fn pow(self, exponent: Self) -> Self {
        let power = exponent.times(self.log()).exp(Op::Exp, 1.0);
        let vanishes = self.is_zero() & exponent.re.above(0.0);
        let power = Self::select(vanishes, self.constant(0.0), power);
        Self::select(exponent.is_zero(), self.constant(1.0), power)
    }

    pub fn pow_integer(self, exponent: Real<'c, 'a, A>) -> Self {
        let mut rest = exponent.abs();
        let mut result = self.constant(1.0);
        // From the highest bit of the exponent down.
        for bit in (0..=MAX_INTEGER_EXPONENT.ilog2()).rev() {
            let weight = f64::from(1 << bit);
            let is_set = rest.binary(Op::Ge, weight);
            rest = is_set.select(rest - weight, rest);
            let square = result.square();
            result = Self::select(is_set, square.times(self), square);
        }
        let reciprocal = self.constant(1.0).over(result);
        Self::select(exponent.below(0.0), reciprocal, result)
    }

    pub fn sqrt(self) -> Self {
        let Self { re: x, im: y } = self;
        let is_huge = self.is_huge();
        let is_tiny = self.larger_part().below(0.5_f64.powi(100));
        let scale = is_huge.select(0.25, is_tiny.select(2.0_f64.powi(64), 1.0));
        let unscale = is_huge.select(2.0, is_tiny.select(0.5_f64.powi(32), 1.0));
        let scaled = self.scaled(scale);
        let larger = ((scaled.re.abs() + scaled.abs()) * 0.5).unary(Op::Sqrt) * unscale;
        let smaller = larger.equals(0.0).select(0.0, y.abs() / (larger + larger));
        let is_left = x.below(0.0);
        let root = Self::new(
            is_left.select(smaller, larger),
            is_left.select(larger, smaller).with_sign_of(y),
        );
        Self::select(y.is_infinite(), Self::new(y.abs(), y), root)
    }

    pub fn cbrt(self) -> Self {
        let is_huge = self.is_huge();
        let scaled = self.scaled(is_huge.select(0.125, 1.0));
        let radius = scaled.abs().unary(Op::Cbrt) * is_huge.select(2.0, 1.0);
        let angle = self.arg() / 3.0;
        Self::new(
            radius * angle.unary(Op::Cos),
            times_factor(radius, angle.unary(Op::Sin)),
        )
    }

    fn log_abs(self) -> Real<'c, 'a, A> {
        let larger = self.larger_part();
        let smaller = self.re.abs().binary(Op::MinimumNan, self.im.abs());
        let ratio = (smaller.equals(0.0) | larger.is_infinite()).select(0.0, smaller / larger);
        larger.unary(Op::Log) + (ratio * ratio).unary(Op::Log1p) * 0.5
    }

    pub fn log(self) -> Self {
        Self::new(self.log_abs(), self.arg())
    }

    /// `op` is the real exponential function of a base whose natural logarithm is `log_base`.
    pub fn exp(self, op: Op, log_base: f64) -> Self {
        let x = self.re;
        // A radius that would overflow is applied as its square root, twice.
        let is_split = x.above(x.max_value().ln().floor() / log_base);
        let first = is_split.select(x * 0.5, x).unary(op);
        let second = is_split.select(first, 1.0);
        let angle = first
            .equals(0.0)
            .select(self.im.unary(Op::IsFinite).select(self.im, 0.0), self.im)
            * log_base;
        let sine = angle.unary(Op::Sin);
        Self::new(
            first * angle.unary(Op::Cos) * second,
            angle.equals(0.0).select(angle, first * sine * second),
        )
    }

    pub fn sinh(self) -> Self {
        let Self { re: x, im: y } = self;
        Self::new(
            x.unary(Op::Sinh) * y.unary(Op::Cos),
            times_factor(x.unary(Op::Cosh), y.unary(Op::Sin)),
        )
    }

    pub fn cosh(self) -> Self {
        let Self { re: x, im: y } = self;
        Self::new(
            x.unary(Op::Cosh) * y.unary(Op::Cos),
            times_factor(x.unary(Op::Sinh), y.unary(Op::Sin)),
        )
    }

    pub fn sin(self) -> Self {
        self.swap_parts().sinh().swap_parts()
    }

    pub fn sinc(self) -> Self {
        Self::select(self.is_zero(), self.constant(1.0), self.sin().over(self))
    }

    pub fn tanh(self) -> Self {
        let Self { re: x, im: y } = self;
        let tangent = y.unary(Op::Tan);
        let secant_squared = tangent * tangent + 1.0;
        let sinh = x.unary(Op::Sinh);
        let cosh = (sinh * sinh + 1.0).unary(Op::Sqrt);
        let denominator = secant_squared * sinh * sinh + 1.0;
        let near = Self::new(
            secant_squared * cosh * sinh / denominator,
            tangent / denominator,
        );
        let far = Self::new(
            x.constant(1.0).with_sign_of(x),
            tangent / secant_squared * 4.0 * (x.abs() * -2.0).unary(Op::Exp),
        );
        Self::select(x.abs().above(x.by_precision(11.0, 22.0)), far, near)
    }

    /// The square roots of `1 - z` and `1 + z`, and the magnitude of the imaginary part of both `asin` and `acos`.
    fn inverse_terms(self) -> (Self, Self, Real<'c, 'a, A>) {
        let minus = Self::new(-self.re + 1.0, -self.im).sqrt();
        let plus = Self::new(self.re + 1.0, self.im).sqrt();
        let near = ((minus.re * plus.im).abs() + (minus.im * plus.re).abs()).unary(Op::Asinh);
        let magnitude = self.is_huge().select(self.log_abs() + LN_2, near);
        (minus, plus, magnitude)
    }

    pub fn asin(self) -> Self {
        let (minus, plus, magnitude) = self.inverse_terms();
        let near = minus.re * plus.re - minus.im * plus.im;
        let adjacent = self.is_huge().select(self.im.abs(), near);
        Self::new(
            self.re.binary(Op::Atan2, adjacent),
            magnitude.with_sign_of(self.im),
        )
    }

    pub fn acos(self) -> Self {
        let (minus, plus, magnitude) = self.inverse_terms();
        let is_huge = self.is_huge();
        let far = Self::new(self.re, self.im.abs());
        let halfway = Self::new(plus.re, minus.re);
        let angle = Self::select(is_huge, far, halfway).arg() * is_huge.select(1.0, 2.0);
        Self::new(angle, -magnitude.with_sign_of(self.im))
    }

    pub fn acosh(self) -> Self {
        let acos = self.acos();
        Self::new(acos.im.abs(), acos.re.with_sign_of(self.im))
    }

    pub fn atanh(self) -> Self {
        let x = self.re.abs();
        let y = self.im;
        let gap = -x + 1.0;
        let re = (x * 4.0 / (gap * gap + y * y)).unary(Op::Log1p) * 0.25;
        // Beside a pole, the square of `y` may underflow.
        let is_at_pole = gap.equals(0.0) & y.abs().below(1e-9);
        let re = is_at_pole.select((-y.abs().unary(Op::Log) + LN_2) * 0.5, re);
        let near = Self::new(re, (y + y).binary(Op::Atan2, gap * (x + 1.0) - y * y) * 0.5);

        let half_radius = Self::new(x * 0.5, y * 0.5).abs();
        let reciprocal = x * 0.25 / half_radius / half_radius;
        let far = Self::new(
            half_radius.is_infinite().select(0.0, reciprocal),
            y.unary(Op::IsNan)
                .select(y, y.constant(FRAC_PI_2).with_sign_of(y)),
        );
        let is_far = self.larger_part().above(x.max_value().sqrt() / 4.0);
        let result = Self::select(is_far, far, near);
        Self::new(result.re.with_sign_of(self.re), result.im)
    }
}

/// A product in which a `factor` of zero outweighs an infinite `value`.
fn times_factor<'c, 'a, A: Arithmetic>(
    value: Real<'c, 'a, A>,
    factor: Real<'c, 'a, A>,
) -> Real<'c, 'a, A> {
    let sign = value.constant(1.0).with_sign_of(value);
    factor.equals(0.0).select(sign, value) * factor
}
