use super::*;
use num_complex::{Complex32, Complex64, c32, c64};
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, LN_2, PI};

fn unary(op: Op, z: Complex64) -> Complex64 {
    apply(op, &[&[z]])[0]
}

#[track_caller]
fn assert_close(actual: Complex64, expected: Complex64) {
    let is_close = |a: f64, b: f64| (a - b).abs() <= 1e-13 * b.abs().max(1e-2);
    let both = is_close(actual.re, expected.re) && is_close(actual.im, expected.im);
    assert!(both, "{actual} is not {expected}");
}

#[test]
fn functions_agree_with_the_num_complex_crate_in_each_quadrant() {
    type Function = fn(Complex64) -> Complex64;
    let functions: [(Op, Function); 22] = [
        (Op::Reciprocal, |z| z.inv()),
        (Op::Sqrt, Complex64::sqrt),
        (Op::Cbrt, Complex64::cbrt),
        (Op::Log, Complex64::ln),
        (Op::Log2, Complex64::log2),
        (Op::Log10, Complex64::log10),
        (Op::Exp, Complex64::exp),
        (Op::Exp2, Complex64::exp2),
        (Op::Exp10, |z| z.expf(10.0)),
        (Op::Sin, Complex64::sin),
        (Op::Cos, Complex64::cos),
        (Op::Tan, Complex64::tan),
        (Op::Asin, Complex64::asin),
        (Op::Acos, Complex64::acos),
        (Op::Atan, Complex64::atan),
        (Op::Sinh, Complex64::sinh),
        (Op::Cosh, Complex64::cosh),
        (Op::Tanh, Complex64::tanh),
        (Op::Asinh, Complex64::asinh),
        (Op::Acosh, Complex64::acosh),
        (Op::Atanh, Complex64::atanh),
        (Op::Sinc, |z| z.sin() / z),
    ];
    for (op, function) in functions {
        for z in [
            c64(0.3, 0.4),
            c64(-1.5, 0.7),
            c64(-0.2, -2.5),
            c64(2.0, -1.1),
        ] {
            assert_close(unary(op, z), function(z));
        }
    }
}

#[test]
fn the_sign_of_zero_picks_the_side_of_a_branch_cut() {
    let acosh_2 = (2.0 + 3.0_f64.sqrt()).ln();
    let atanh_half = 3.0_f64.ln() / 2.0;
    for side in [1.0, -1.0] {
        let zero = 0.0 * side;
        assert_eq!(unary(Op::Sqrt, c64(-4.0, zero)), c64(0.0, 2.0 * side));
        assert_close(unary(Op::Log, c64(-2.0, zero)), c64(LN_2, PI * side));
        assert_close(
            unary(Op::Asin, c64(2.0, zero)),
            c64(FRAC_PI_2, acosh_2 * side),
        );
        assert_close(unary(Op::Acos, c64(-2.0, zero)), c64(PI, -acosh_2 * side));
        assert_close(unary(Op::Acosh, c64(-2.0, zero)), c64(acosh_2, PI * side));
        assert_close(
            unary(Op::Atanh, c64(2.0, zero)),
            c64(atanh_half, FRAC_PI_2 * side),
        );
        assert_close(
            unary(Op::Asinh, c64(zero, 2.0)),
            c64(acosh_2 * side, FRAC_PI_2),
        );
        assert_close(
            unary(Op::Atan, c64(zero, 2.0)),
            c64(FRAC_PI_2 * side, atanh_half),
        );
    }
}

#[test]
fn nothing_overflows_before_its_result_does() {
    let huge = c32(f32::MAX, f32::MAX);
    let tiny = c32(1e-30, 1e-30);
    let quotients = apply::<_, Complex32>(
        Op::Div,
        &[&[huge, huge, tiny], &[huge, c32(2.0, 2.0), tiny]],
    );
    assert_eq!(
        quotients,
        [c32(1.0, 0.0), c32(f32::MAX / 2.0, 0.0), c32(1.0, 0.0)]
    );
    let scale = 2.0_f32.powi(100);
    assert_eq!(
        apply::<_, f32>(Op::Abs, &[&[c32(3.0, 4.0) * scale]]),
        [5.0 * scale]
    );

    let huge = c64(f64::MAX, f64::MAX);
    assert_close(unary(Op::Log, huge), c64(1024.5 * LN_2, FRAC_PI_4));
    assert_close(unary(Op::Asinh, huge), c64(1025.5 * LN_2, FRAC_PI_4));
    assert_close(unary(Op::Tanh, c64(1000.0, 1.0)), c64(1.0, 0.0));
    assert!(unary(Op::Sqrt, huge).is_finite());
    assert!(unary(Op::Exp, c64(710.0, FRAC_PI_4)).is_finite());
}

#[test]
fn whole_powers_are_exact() {
    let bases = [c64(1.0, 1.0); 4];
    let exponents = [2.0, 0.0, -2.0, 64.0].map(Complex64::from);
    let powers = apply::<_, Complex64>(Op::PowInteger, &[&bases, &exponents]);
    assert_eq!(
        powers,
        [
            c64(0.0, 2.0),
            c64(1.0, 0.0),
            c64(0.0, -0.5),
            c64(4_294_967_296.0, 0.0)
        ]
    );
}

#[test]
fn every_operation_that_takes_complex_numbers_gives_its_result_type() {
    for ty in [Type::SComplex, Type::DComplex] {
        let buffer = Buffer::filled(Number::complex(ty, 1.0, 2.0), 2).unwrap();
        for op in Op::all().filter(|op| op.supports(ty)) {
            let operands = vec![view(&buffer, 0, &[1]); op.arity()];
            let result = map(op, ty, &[2], &operands, &never()).unwrap();
            assert_eq!(
                result.as_bytes().len(),
                2 * op.result_type(ty).size(),
                "{op:?}"
            );
        }
    }
}
