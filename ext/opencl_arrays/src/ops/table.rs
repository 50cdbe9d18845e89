//! The element-wise operations. A row has the Ruby name and the arity, then the OpenCL C and the Rust for each group of
//! types. [`Code`] explains the placeholders. In the Rust, `T` is the operands' type.
//!
//! Signed overflow is undefined in OpenCL C, so integers are computed as unsigned ones.

use super::row::Code::{self, Function, Inline, PerLane, Test};
use super::row::{ResultType, Row, math, row, test};
use super::row::{any_real, bits, floats, integers, integers_and_bits, reals, signed, unsigned};
use super::row::{forms, host_loop, scalar_body};
use crate::types::Type;
use libm::Libm;
use num_complex::Complex;
use std::ops::Mul;

macro_rules! operations {
    ($($(#[$doc:meta])* $op:ident => $row:expr,)+) => {
        /// An element-wise operation. Its operands all have one type, except that the first of `Select` is a Bit.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Op {
            $($(#[$doc])* $op,)+
        }

        pub(super) const ALL: &[Op] = &[$(Op::$op),+];
        pub(super) static ROWS: [Row; ALL.len()] = [$($row),+];
    };
}

/// On PoCL, one lane of 2**23 or more spoils the sine, cosine and tangent of the smaller lanes. So large lanes get a
/// pass of their own. A loop, unlike a second call, does not double the code to compile.
macro_rules! trigonometric {
    ($function:literal, $result:literal) => {
        Function(concat!(
            "$I is_large = fabs(a) >= ($T)0x1p23f;\n",
            "$T result = a;\n",
            "#pragma unroll 1\n",
            "for (int pass = 0; pass <= any(is_large); pass++) {\n",
            "  $I is_chosen = pass == 0 ? ~is_large : is_large;\n",
            concat!(
                "  result = is_chosen ? ",
                $function,
                "(is_chosen ? a : ($T)0) : result;\n"
            ),
            "}\n",
            concat!("return ", $result, ";"),
        ))
    };
}

/// Where denormals are flushed, PoCL's `hypot` and `atan2` of singles near the end of the range are wrong. So `$result`
/// is given `x` and `y`, which are `a` and `b` scaled down wherever `is_huge`.
macro_rules! scaled_down {
    ($result:literal) => {
        Function(concat!(
            "$I is_huge = fmax(fabs(a), fabs(b)) > ($T)0x1p124f;\n",
            "$T x = is_huge ? a * ($T)0x1p-4f : a;\n",
            "$T y = is_huge ? b * ($T)0x1p-4f : b;\n",
            concat!("return ", $result, ";"),
        ))
    };
}

/// In PoCL's `pow` of vectors of doubles, a base at either end of the range spoils its own lane or another. Its `pow` of
/// scalars is right.
const DOUBLE_POWER: Code = Function(
    "$I is_ordinary = fabs(a) >= ($T)0x1p-1022 && fabs(a) < ($T)0x1p1023;
$T result = pow(is_ordinary ? a : ($T)1, b);
if (all(is_ordinary)) return result;
union { $T vector; double lanes[sizeof(a) / 8]; } x = {is_ordinary ? ($T)1 : a}, y = {b}, z = {result};
#pragma unroll 1
for (uint i = 0; i < sizeof(a) / 8; i++) {
  if (x.lanes[i] != 1) z.lanes[i] = pow(x.lanes[i], y.lanes[i]);
}
return z.vector;",
);

/// PoCL's `fmod` of vectors of doubles mixes up their lanes, and takes seconds for a zero or an infinity.
const DOUBLE_REMAINDER: Code = PerLane(
    "if (fabs(a) < fabs(b)) return a;
return isfinite(a) && fabs(b) > 0 ? fmod(a, b) : NAN;",
);

const INTEGER_POWER: Code = Function(
    "$U square = as_$U(a);
$U result = ($U)1;
for ($U rest = as_$U(b); any(rest != ($U)0); rest >>= 1) {
  result = (rest & ($U)1) != ($U)0 ? result * square : result;
  square *= square;
}
return b < ($T)0 ? ($T)0 : as_$T(result);",
);

const MULTIPLIED_POWER: Code = Function(
    "$T square = a;
$T result = ($T)1;
for ($I rest = convert_$I(fmin(fabs(b), ($T)127)); any(rest != ($I)0); rest >>= 1) {
  result = (rest & ($I)1) != ($I)0 ? result * square : result;
  square *= square;
}
return b < ($T)0 ? ($T)1 / result : result;",
);

/// Raises by repeated squaring.
#[inline]
fn power<T: Copy>(base: T, exponent: u64, one: T, multiply: impl Fn(T, T) -> T) -> T {
    let mut square = base;
    let mut result = one;
    let mut rest = exponent;
    while rest != 0 {
        if rest & 1 == 1 {
            result = multiply(result, square);
        }
        square = multiply(square, square);
        rest >>= 1;
    }
    result
}

operations! {
    Copy => row("copy", 1).complex()
        .on(any_real!(Inline("$a"), |a| a)),
    Add => row("+", 2).complex()
        .on(floats!(Inline("$a + $b"), |a, b| a + b))
        .on(integers!(Inline("as_$T(as_$U($a) + as_$U($b))"), |a, b| a.wrapping_add(b))),
    Sub => row("-", 2).complex()
        .on(floats!(Inline("$a - $b"), |a, b| a - b))
        .on(integers!(Inline("as_$T(as_$U($a) - as_$U($b))"), |a, b| a.wrapping_sub(b))),
    Mul => row("*", 2).complex()
        .on(floats!(Inline("$a * $b"), |a, b| a * b))
        .on(integers!(Inline("as_$T(as_$U($a) * as_$U($b))"), |a, b| a.wrapping_mul(b))),
    /// `a * b + c`, rounded once.
    MulAdd => row("fma", 3)
        .on(forms!([SFloat f32, DFloat f64], Inline("fma($a, $b, $c)"), (|a: T, b, c| a.mul_add(b, c)))),
    Div => row("/", 2).division().complex()
        .on(floats!(Inline("$a / $b"), |a, b| a / b))
        .on(unsigned!(Inline("$a / max($b, ($T)1)"), |a, b| a / b.max(1)))
        .on(signed!(Inline("$b == ($T)-1 ? as_$T(-as_$U($a)) : $a / ($b == ($T)0 || $b == ($T)-1 ? ($T)1 : $b)"),
            |a, b| if b == 0 { a } else { a.wrapping_div(b) })),
    Rem => row("%", 2).division()
        .on(floats!(Inline("fmod($a, $b)"), |a, b| a % b)).for_doubles(DOUBLE_REMAINDER)
        .on(unsigned!(Inline("$a % max($b, ($T)1)"), |a, b| a % b.max(1)))
        .on(signed!(Inline("$a % ($b == ($T)0 || $b == ($T)-1 ? ($T)1 : $b)"), |a, b| a.checked_rem(b).unwrap_or(0))),
    Reciprocal => row("reciprocal", 1).division().complex()
        .on(floats!(Inline("($T)1 / $a"), |a| 1.0 / a))
        .on(unsigned!(Inline("$a == ($T)1 ? $a : ($T)0"), |a| T::from(a == 1)))
        .on(signed!(Inline("abs($a) == ($U)1 ? $a : ($T)0"), |a| if a.unsigned_abs() == 1 { a } else { 0 })),
    Pow => row("**", 2).cost(10).complex()
        .on(floats!(Inline("pow($a, $b)"), |a, b| a.powf(b))).for_doubles(DOUBLE_POWER)
        .on(integers!(INTEGER_POWER, |a, b| match u64::try_from(i128::from(b)) {
            Ok(exponent) => power(a, exponent, 1, T::wrapping_mul),
            Err(_) => 0,
        })),
    /// The power 0.5, which many programs write for a square root. The two differ at -0 and at minus infinity.
    PowHalf => row("half_power", 1).cost(4)
        .on(floats!(Inline("$a == -INFINITY ? -$a : fabs(sqrt($a))"),
            |a| if a == T::NEG_INFINITY { -a } else { a.sqrt().abs() })),
    /// A power by multiplication, which is exact wherever it can be. The exponent is a whole number of at most
    /// [`super::MAX_INTEGER_EXPONENT`] in magnitude.
    PowInteger => row("integer_power", 2).cost(4).complex()
        .on(floats!(MULTIPLIED_POWER, |a, b| {
            let result = power(a, (b.abs().min(127.0) as u8).into(), 1.0, T::mul);
            if b < 0.0 { 1.0 / result } else { result }
        })),
    Neg => row("-@", 1).complex()
        .on(floats!(Inline("-$a"), |a| -a))
        .on(integers!(Inline("as_$T(-as_$U($a))"), |a| a.wrapping_neg())),
    Square => row("square", 1).complex()
        .on(floats!(Inline("$a * $a"), |a| a * a))
        .on(integers!(Inline("as_$T(as_$U($a) * as_$U($a))"), |a| a.wrapping_mul(a))),
    Abs => row("abs", 1).result(ResultType::Real).complex()
        .on(floats!(Inline("fabs($a)"), |a| a.abs()))
        .on(unsigned!(Inline("$a"), |a| a))
        .on(signed!(Inline("as_$T(abs($a))"), |a| a.wrapping_abs())),
    Sign => row("sign", 1).complex()
        .on(floats!(Inline("$a > ($T)0 ? ($T)1 : $a < ($T)0 ? ($T)-1 : $a + ($T)0"),
            |a| if a > 0.0 { 1.0 } else if a < 0.0 { -1.0 } else { a + 0.0 }))
        .on(unsigned!(Inline("min($a, ($T)1)"), |a| a.min(1)))
        .on(signed!(Inline("clamp($a, ($T)-1, ($T)1)"), |a| a.signum())),

    And => row("&", 2).on(integers_and_bits!(Inline("$a & $b"), |a, b| a & b)),
    Or => row("|", 2).on(integers_and_bits!(Inline("$a | $b"), |a, b| a | b)),
    Xor => row("^", 2).on(integers_and_bits!(Inline("$a ^ $b"), |a, b| a ^ b)),
    Not => row("~", 1)
        .on(integers!(Inline("~$a"), |a| !a))
        .on(bits!(Inline("$a ^ ($T)1"), |a| a ^ 1)),
    Shl => row("<<", 2)
        .on(integers!(Inline("as_$T(as_$U($b) < ($U)$BITS ? as_$U($a) << as_$U($b) : ($U)0)"),
            |a, b| if (0..T::BITS as T).contains(&b) { a << b } else { 0 })),
    Shr => row(">>", 2)
        .on(unsigned!(Inline("$b < ($T)$BITS ? $a >> $b : ($T)0"), |a, b| if b < T::BITS as T { a >> b } else { 0 }))
        .on(signed!(Inline("$a >> min(as_$U($b), ($U)($BITS - 1))"),
            |a, b| if (0..T::BITS as T).contains(&b) { a >> b } else { a >> (T::BITS - 1) })),
    SwapBytes => row("swap_byte", 1).complex()
        .on(floats!(SWAP_BYTES, |a| T::from_bits(a.to_bits().swap_bytes())))
        .on(integers!(SWAP_BYTES, |a| a.swap_bytes()))
        .on(bits!(Inline("$a"), |a| a)),

    Eq => test("eq", 2).complex().on(reals!(Test("$a == $b"), |a, b| u8::from(a == b))),
    Ne => test("ne", 2).complex().on(reals!(Test("$a != $b"), |a, b| u8::from(a != b))),
    Gt => test("gt", 2).on(reals!(Test("$a > $b"), |a, b| u8::from(a > b))),
    Ge => test("ge", 2).on(reals!(Test("$a >= $b"), |a, b| u8::from(a >= b))),
    Lt => test("lt", 2).on(reals!(Test("$a < $b"), |a, b| u8::from(a < b))),
    Le => test("le", 2).on(reals!(Test("$a <= $b"), |a, b| u8::from(a <= b))),
    NearlyEq => test("nearly_eq", 2).complex()
        .on(floats!(Test("fabs($a - $b) <= (fabs($a) + fabs($b)) * ($T)($BITS == 32 ? 0x1p-22f : 0x1p-51f)"),
            |a, b| u8::from((a - b).abs() <= (a.abs() + b.abs()) * (2.0 * T::EPSILON))))
        .on(integers_and_bits!(Test("$a == $b"), |a, b| u8::from(a == b))),
    Signbit => test("signbit", 1)
        .on(floats!(Test("as_$I($a) < ($I)0"), |a| u8::from(a.is_sign_negative()))),
    IsNan => test("isnan", 1).complex()
        .on(floats!(Test("$a != $a"), |a| u8::from(a.is_nan()))),
    IsInf => test("isinf", 1).complex()
        .on(floats!(Test("fabs($a) == ($T)INFINITY"), |a| u8::from(a.is_infinite()))),
    IsPosInf => test("isposinf", 1).complex()
        .on(floats!(Test("$a == ($T)INFINITY"), |a| u8::from(a == T::INFINITY))),
    IsNegInf => test("isneginf", 1).complex()
        .on(floats!(Test("$a == ($T)-INFINITY"), |a| u8::from(a == T::NEG_INFINITY))),
    IsFinite => test("isfinite", 1).complex()
        .on(floats!(Test("fabs($a) < ($T)INFINITY"), |a| u8::from(a.is_finite()))),

    Select => row("select", 3).complex()
        .on(any_real!(Inline("convert_$I($a) != ($I)0 ? $b : $c"), |a: u8, b, c| if a != 0 { b } else { c })),
    /// A NaN is passed over.
    Maximum => row("maximum", 2)
        .on(floats!(Inline("$a >= $b || $b != $b ? $a : $b"), |a, b| if a >= b || b.is_nan() { a } else { b }))
        .on(integers_and_bits!(Inline("max($a, $b)"), |a, b| a.max(b))),
    Minimum => row("minimum", 2)
        .on(floats!(Inline("$a <= $b || $b != $b ? $a : $b"), |a, b| if a <= b || b.is_nan() { a } else { b }))
        .on(integers_and_bits!(Inline("min($a, $b)"), |a, b| a.min(b))),
    /// A NaN is the result.
    MaximumNan => row("maximum_nan", 2)
        .on(floats!(Inline("$a >= $b || $a != $a ? $a : $b"), |a, b| if a >= b || a.is_nan() { a } else { b }))
        .on(integers_and_bits!(Inline("max($a, $b)"), |a, b| a.max(b))),
    MinimumNan => row("minimum_nan", 2)
        .on(floats!(Inline("$a <= $b || $a != $a ? $a : $b"), |a, b| if a <= b || a.is_nan() { a } else { b }))
        .on(integers_and_bits!(Inline("min($a, $b)"), |a, b| a.min(b))),

    Floor => rounding("floor").on(floats!(Inline("floor($a)"), |a| a.floor())),
    Ceil => rounding("ceil").on(floats!(Inline("ceil($a)"), |a| a.ceil())),
    Round => rounding("round").on(floats!(Inline("round($a)"), |a| a.round())),
    Rint => rounding("rint").on(floats!(Inline("rint($a)"), |a| a.round_ties_even())),
    Trunc => rounding("trunc").on(floats!(Inline("trunc($a)"), |a| a.trunc())),
    Fraction => row("fraction", 1)
        .on(floats!(Inline("copysign(fabs($a) == ($T)INFINITY ? ($T)0 : $a - trunc($a), $a)"),
            |a| T::copysign(if a.is_infinite() { 0.0 } else { a.fract() }, a))),
    Copysign => row("copysign", 2).complex().on(floats!(Inline("copysign($a, $b)"), |a, b| a.copysign(b))),

    Sqrt => math("sqrt", 1).cost(4).complex().on(floats!(Inline("sqrt($a)"), |a| a.sqrt())),
    Cbrt => math("cbrt", 1).complex().on(floats!(Inline("cbrt($a)"), |a| a.cbrt())),
    Erf => math("erf", 1).on(floats!(Inline("erf($a)"), |a| Libm::<T>::erf(a))),
    Erfc => math("erfc", 1).on(floats!(Inline("erfc($a)"), |a| Libm::<T>::erfc(a))),
    Log => math("log", 1).complex().on(floats!(Inline("log($a)"), |a| a.ln())),
    Log2 => math("log2", 1).complex().on(floats!(Inline("log2($a)"), |a| a.log2())),
    Log10 => math("log10", 1).complex().on(floats!(Inline("log10($a)"), |a| a.log10())),
    Log1p => math("log1p", 1).on(floats!(Inline("log1p($a)"), |a| a.ln_1p())),
    Exp => math("exp", 1).complex().on(floats!(Inline("exp($a)"), |a| a.exp())),
    Exp2 => math("exp2", 1).complex().on(floats!(Inline("exp2($a)"), |a| a.exp2())),
    Exp10 => math("exp10", 1).complex().on(floats!(Inline("exp10($a)"), |a| T::powf(10.0, a))),
    Expm1 => math("expm1", 1).on(floats!(Inline("expm1($a)"), |a| a.exp_m1())),
    Sin => math("sin", 1).complex().on(floats!(trigonometric!("sin", "result"), |a| a.sin())),
    Cos => math("cos", 1).complex().on(floats!(trigonometric!("cos", "result"), |a| a.cos())),
    Tan => math("tan", 1).complex().on(floats!(trigonometric!("tan", "result"), |a| a.tan())),
    Asin => math("asin", 1).complex().on(floats!(Inline("asin($a)"), |a| a.asin())),
    Acos => math("acos", 1).complex().on(floats!(Inline("acos($a)"), |a| a.acos())),
    Atan => math("atan", 1).complex().on(floats!(Inline("atan($a)"), |a| a.atan())),
    Sinh => math("sinh", 1).complex().on(floats!(Inline("sinh($a)"), |a| a.sinh())),
    Cosh => math("cosh", 1).complex().on(floats!(Inline("cosh($a)"), |a| a.cosh())),
    Tanh => math("tanh", 1).complex().on(floats!(Inline("tanh($a)"), |a| a.tanh())),
    // The standard library's own inverse hyperbolic functions overflow early, and lose digits.
    Asinh => math("asinh", 1).complex().on(floats!(Inline("asinh($a)"), |a| Libm::<T>::asinh(a))),
    Acosh => math("acosh", 1).complex()
        .on(floats!(Inline("acosh($a)"), |a| if a < 1.0 { T::NAN } else { Libm::<T>::acosh(a) })),
    Atanh => math("atanh", 1).complex().on(floats!(Inline("atanh($a)"), |a| Libm::<T>::atanh(a))),
    Sinc => math("sinc", 1).complex()
        .on(floats!(trigonometric!("sin", "a == ($T)0 ? ($T)1 : result / a"),
            |a| if a == 0.0 { 1.0 } else { a.sin() / a })),
    Atan2 => math("atan2", 2)
        .on(floats!(scaled_down!("atan2(x, y)"), |a, b| a.atan2(b)))
        .for_doubles(Inline("atan2($a, $b)")),
    Hypot => math("hypot", 2)
        .on(floats!(scaled_down!("hypot(x, y) * (is_huge ? ($T)0x1p4f : ($T)1)"), |a, b| a.hypot(b)))
        .for_doubles(Inline("hypot($a, $b)")),
    Ldexp => math("ldexp", 2).cost(4)
        .on(floats!(PerLane("return isnan(b) ? a : ldexp(a, clamp(convert_int_sat(b), -4096, 4096));"),
            |a, b| Libm::<T>::ldexp(a, (b as i32).clamp(-4096, 4096)))),
    Mantissa => math("mantissa", 1).cost(4)
        .on(floats!(PerLane("int exponent;\nreturn isfinite(a) ? frexp(a, &exponent) : a;"),
            |a| Libm::<T>::frexp(a).0)),
    Exponent => math("exponent", 1).cost(4).result(ResultType::Fixed(Type::Int32))
        .on(floats!(PerLane("int exponent;\nfrexp(a, &exponent);\nreturn isfinite(a) ? exponent : 0;"),
            |a| if a.is_finite() { Libm::<T>::frexp(a).1 } else { 0 })),

    Real => row("real", 1).result(ResultType::Real).complex(),
    Imag => row("imag", 1).result(ResultType::Real).complex(),
    Arg => row("arg", 1).cost(10).result(ResultType::Real).complex(),
    Conj => row("conj", 1).complex(),
    /// The product with the imaginary unit.
    TimesI => row("im", 1).complex(),
    /// The complex number of two floats. A kernel keeps the parts as two values, so there is no OpenCL C.
    Complex => row("complex", 2).result(ResultType::Complex)
        .on(forms!([SFloat f32, DFloat f64], Code::None, (|a, b| Complex::new(a, b)))),
}

const SWAP_BYTES: Code = PerLane(
    "uchar8 bytes = as_uchar8((ulong)as_$U(a));
return as_$T(($U)(as_ulong(bytes.s76543210) >> (64 - $BITS)));",
);

/// An operation that leaves integers as they are.
const fn rounding(name: &'static str) -> Row {
    row(name, 1)
        .complex()
        .on(integers_and_bits!(Inline("$a"), |a| a))
}
