use super::*;
use crate::ops::Distribution;
use num_complex::Complex64;

#[test]
fn products_equal_the_sums_of_their_terms_in_every_layout() {
    let sizes = [
        [1, 1, 2100],
        [1, 5, 1100],
        [6, 1, 20],
        [2, 3, 4],
        [3, 4, 1],
        [9, 11, 300],
        [520, 2, 3],
    ];
    for [m, n, k] in sizes {
        let a = scrambled(2 * m * k);
        let b = scrambled(k * n + 5);
        let floats = |it: &[i64]| Buffer::from(it.iter().map(|x| *x as f64).collect::<Vec<_>>());
        let buffers = [floats(&a), floats(&b)];
        let [rows, columns, terms] = [m, n, k].map(|length| length as isize);
        for a_strides in [
            [rows * terms, terms, 1],
            [rows * terms, 1, rows],
            [1, 2 * terms, 2],
        ] {
            for (offset, b_strides) in [
                (5, [0, columns, 1]),
                (0, [0, 1, terms]),
                (terms - 1, [0, -1, terms]),
            ] {
                let term = |batch: isize, i: isize, j: isize, l: isize| {
                    a[(batch * a_strides[0] + i * a_strides[1] + l * a_strides[2]) as usize]
                        * b[(offset + l * b_strides[1] + j * b_strides[2]) as usize]
                };
                let element = |at: isize| {
                    let terms = (0..terms)
                        .map(|l| term(at / (rows * columns), at / columns % rows, at % columns, l));
                    terms.sum::<i64>()
                };
                let left = view(&buffers[0], 0, &a_strides);
                let right = view(&buffers[1], offset, &b_strides);
                for ty in [Type::DFloat, Type::Int64, Type::DComplex] {
                    let result = product(ty, &[2], [m, n, k], left, right, &never()).unwrap();
                    assert_eq!(result.len(), 2 * m * n);
                    for at in 0..result.len() {
                        assert_eq!(result.get(at).to_i128(), element(at as isize).into());
                    }
                }
            }
        }
    }
}

#[test]
fn scans_run_along_the_middle_axis() {
    for [outer, length, inner] in [[2, 5, 3], [2, 9000, 1], [1, 4100, 2]] {
        let mut expected = scrambled(outer * length * inner);
        let buffer = Buffer::from(expected.clone());
        for at in (0..expected.len()).filter(|at| at / inner % length > 0) {
            expected[at] += expected[at - inner];
        }
        let result = scan(Op::Add, false, &buffer, [outer, length, inner], &never());
        assert_eq!(values::<i64>(result), expected);
    }
}

#[test]
fn a_scan_can_skip_nan() {
    let buffer = Buffer::from(vec![f32::NAN, 2.0, f32::NAN, 3.0]);
    let result = values::<f32>(scan(Op::Mul, true, &buffer, [1, 4, 1], &never()));
    assert!(result[0].is_nan());
    assert_eq!(result[1..], [2.0, 2.0, 6.0]);
}

#[test]
fn floats_sort_with_nan_last() {
    let buffer = Buffer::from(vec![f32::NAN, 0.0, f32::INFINITY, -f32::NAN, -0.0, -1.5]);
    let sorted = values::<f32>(sort(&buffer, 6, &never()));
    assert_eq!(format!("{sorted:?}"), "[-1.5, -0.0, 0.0, inf, NaN, NaN]");
    assert_eq!(
        values::<i32>(argsort(&buffer, 6, &never())),
        [5, 1, 4, 2, 0, 3]
    );
}

#[test]
fn a_long_row_is_merged_from_pieces_and_equals_keep_their_order() {
    let elements: Vec<i16> = scrambled(270_000)
        .iter()
        .map(|it| *it as i16 - 500)
        .collect();
    let mut expected: Vec<i32> = (0..270_000).collect();
    expected.sort_by_key(|at| elements[*at as usize]);
    assert_eq!(
        values::<i32>(argsort(&elements.into(), 270_000, &never())),
        expected
    );
}

#[test]
fn medians_leave_out_nan_and_do_not_overflow() {
    let floats = Buffer::from(vec![4.0, f64::NAN, 1.0, 9.0, 7.0, 8.0]);
    assert_eq!(
        values::<f64>(median(&floats, 3, false, &never())),
        [2.5, 8.0]
    );
    assert!(values::<f64>(median(&floats, 3, true, &never()))[0].is_nan());
    let bytes = Buffer::from(vec![127_i8, 125, -1, -2]);
    assert_eq!(values::<i8>(median(&bytes, 2, false, &never())), [126, -1]);
}

#[test]
fn bincount_counts_or_weighs_each_row() {
    let keys = Buffer::from(vec![0_i8, 2, 2, 1, 1, 1]);
    assert_eq!(
        values::<u32>(bincount(&keys, None, 3, 3, &never())),
        [1, 0, 2, 0, 3, 0]
    );
    let weights = Buffer::from(vec![0.5_f32, 1.0, 2.0, 4.0, 8.0, 16.0]);
    assert_eq!(
        values::<f32>(bincount(&keys, Some(&weights), 6, 3, &never())),
        [0.5, 28.0, 3.0]
    );
}

#[test]
fn random_numbers_fill_their_range() {
    let uniform = |low: Number, high| {
        let distribution = Distribution::Uniform { low, high };
        random(low.ty, 301, distribution, [7, 0], &never())
    };
    let byte = |value| Number::integer(Type::Int8, value);
    let mut integers = values::<i8>(uniform(byte(-2), byte(3)));
    integers.sort_unstable();
    integers.dedup();
    assert_eq!(integers, [-2, -1, 0, 1, 2]);

    let corner = |re, im| Number::complex(Type::DComplex, re, im);
    let points = values::<Complex64>(uniform(corner(0.0, 10.0), corner(1.0, 12.0)));
    assert_eq!(points.len(), 301);
    for point in points {
        assert!((0.0..1.0).contains(&point.re) && (10.0..12.0).contains(&point.im));
    }
}
