//! The rules of fusion, seen in the number of launches and of different kernels.

use super::Body;
use super::testing::*;
use crate::graph::Operand;
use crate::ops::Op::{Add, Div, Exp, Mul, Sqrt, Square, Sub, Tanh};
use crate::ops::Reduction::{Max, Min, Sum};
use crate::runtime::Limits;
use std::collections::HashSet;

/// On a CPU and on a GPU.
fn launch_counts(goals: &[&Operand]) -> [usize; 2] {
    [Limits::cpu(), Limits::gpu()].map(|limits| launches(goals, &limits).len())
}

/// How many different kernels a GPU needs for all of these, computed one at a time.
fn kernel_count(results: impl IntoIterator<Item = Operand>) -> usize {
    let all = results
        .into_iter()
        .flat_map(|result| launches(&[&result], &Limits::gpu()));
    all.map(|launch| launch.kernel)
        .collect::<HashSet<_>>()
        .len()
}

#[test]
fn an_expression_is_one_launch() {
    let scaled = map(Mul, &[&number(2.5), &input(&[1000, 1])]);
    assert_eq!(
        launch_counts(&[&map(Add, &[&scaled, &input(&[1000, 1])])]),
        [1, 1]
    );
}

#[test]
fn softmax_and_layer_norm_are_one_launch_each() {
    let x = input(&[4096, 512]);
    let mean = |x: &Operand| map(Div, &[&reduce(Sum, x, 1), &number(512.0)]);
    let centred = map(Sub, &[&x, &mean(&x)]);
    let deviation = map(Sqrt, &[&mean(&map(Square, &[&centred]))]);
    let normal = map(Mul, &[&map(Div, &[&centred, &deviation]), &input(&[512])]);
    assert_eq!(launch_counts(&[&softmax(&x)]), [1, 1]);
    assert_eq!(launch_counts(&[&normal]), [1, 1]);
}

#[test]
fn a_row_too_long_for_a_work_group_is_reduced_in_parts_first() {
    let x = input(&[1, 1 << 24]);
    let total = reduce(Sum, &x, 1);
    assert_eq!(launch_counts(&[&total]), [2, 2]);
    assert_eq!(launch_counts(&[&map(Div, &[&total, &number(3.0)])]), [2, 2]);
    assert_eq!(launch_counts(&[&map(Div, &[&x, &total])]), [3, 3]);
}

#[test]
fn a_minimum_and_a_maximum_share_a_pass() {
    let x = input(&[1000, 1000]);
    assert_eq!(
        launch_counts(&[&reduce(Min, &x, 1), &reduce(Max, &x, 1)]),
        [1, 1]
    );
}

#[test]
fn reductions_along_different_axes_do_not() {
    let x = input(&[100, 100]);
    assert_eq!(
        launch_counts(&[&reduce(Sum, &x, 0), &reduce(Sum, &x, 1)]),
        [2, 2]
    );
}

#[test]
fn results_of_one_shape_share_a_launch() {
    let x = input(&[1000]);
    let goals = [
        &map(Exp, &[&x]),
        &map(Tanh, &[&x]),
        &map(Exp, &[&input(&[999])]),
    ];
    assert_eq!(launch_counts(&goals[..2]), [1, 1]);
    assert_eq!(launch_counts(&goals), [2, 2]);
}

#[test]
fn equal_subexpressions_are_computed_once() {
    let x = input(&[1000]);
    let twice = map(Add, &[&map(Exp, &[&x]), &map(Exp, &[&x])]);
    let (_, schedule) = plan(&[&twice], &Limits::gpu());
    let computed = schedule.groups[0]
        .items
        .iter()
        .filter(|item| !matches!(item.body, Body::Load));
    assert_eq!(computed.count(), 2);

    let a = input(&[256, 256]);
    assert_eq!(
        launch_counts(&[&map(Add, &[&product(&a, &a), &product(&a, &a)])]),
        [1, 1]
    );
}

#[test]
fn work_after_a_product_is_done_at_its_store() {
    let layer = product(&input(&[256, 128]), &input(&[128, 512]));
    let biased = map(Add, &[&layer, &input(&[512])]);
    assert_eq!(launch_counts(&[&map(Tanh, &[&biased])]), [1, 1]);
}

#[test]
fn what_is_read_through_several_views_is_stored_unless_it_is_cheap() {
    let x = input(&[1000]);
    let differences = |values: &Operand| map(Sub, &[&run(values, 1, 999), &run(values, 0, 999)]);
    assert_eq!(launch_counts(&[&differences(&map(Exp, &[&x]))]), [2, 2]);
    assert_eq!(launch_counts(&[&differences(&map(Square, &[&x]))]), [1, 1]);
}

#[test]
fn what_is_broadcast_is_stored() {
    let row = map(Exp, &[&input(&[100])]);
    assert_eq!(
        launch_counts(&[&map(Add, &[&input(&[100, 100]), &row])]),
        [2, 2]
    );
}

#[test]
fn a_shift_with_wrapped_edges_needs_no_launch_of_its_own() {
    let x = input(&[1000]);
    assert_eq!(
        launch_counts(&[&map(Add, &[&x, &rotated(&rotated(&x))])]),
        [1, 1]
    );
}

#[test]
fn no_kernel_has_more_parameters_than_the_device_allows() {
    let limits = Limits {
        max_parameter_bytes: 256,
        ..Limits::gpu()
    };
    let sum = (0..40).fold(input(&[100]), |sum, _| map(Add, &[&sum, &input(&[100])]));
    assert!(
        launches(&[&sum], &limits)
            .iter()
            .all(|launch| launch.parameter_bytes() <= 256)
    );
}

#[test]
fn new_sizes_and_numbers_need_no_new_kernel() {
    let scaled = |size: usize| {
        map(
            Mul,
            &[
                &number(size as f64),
                &run(&input(&[size + 9]), size % 9, size),
            ],
        )
    };
    assert_eq!(kernel_count([1, 2, 17, 1000, 1 << 24].map(scaled)), 1);
    assert_eq!(
        kernel_count([32, 100, 1000, 9999].map(|size| softmax(&input(&[size, size])))),
        1
    );
}

#[test]
fn a_loop_has_two_kernels_for_any_number_of_steps() {
    let after = |steps: usize| {
        let step = |w: Operand, _| map(Add, &[&map(Mul, &[&w, &number(0.99)]), &number(1.0)]);
        (0..steps).fold(input(&[1000]), step)
    };
    assert_eq!(kernel_count((32..100).map(after)), 2);
}

#[test]
fn a_stencil_is_cut_only_between_steps() {
    let mut u = input(&[1000]);
    for _ in 0..30 {
        let count = u.size() - 3;
        let sum = (1..4).fold(run(&u, 0, count), |sum, start| {
            map(Add, &[&sum, &run(&u, start, count)])
        });
        u = map(Mul, &[&sum, &number(0.25)]);
    }
    assert_eq!(launch_counts(&[&u]), [30, 30]);
    assert_eq!(kernel_count([u]), 1);
}

#[test]
fn a_loop_with_branches_has_a_kernel_for_each() {
    let stride = input(&[1000]);
    let walk = |seed: u32| {
        let goes_up = |step: u32| (step + seed).pow(3).count_ones().is_multiple_of(2);
        let step = |w: Operand, step| map(if goes_up(step) { Add } else { Sub }, &[&w, &stride]);
        (0..200).fold(input(&[1000]), step)
    };
    assert_eq!(kernel_count([0, 300, 600].map(walk)), 2);
}
