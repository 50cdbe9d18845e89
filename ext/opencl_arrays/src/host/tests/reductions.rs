use super::*;
use crate::ops::Reduction;

fn reduce_all<T: Element>(reduction: Reduction, elements: Vec<T>) -> T {
    let buffer = Buffer::from(elements);
    let whole = view(&buffer, 0, &[1]);
    values(reduce(
        reduction,
        T::TYPE,
        &[buffer.len()],
        0,
        whole,
        &never(),
    ))[0]
}

fn positions_from(offset: isize, strides: &[isize]) -> Strided<'_> {
    Strided {
        data: Data::Positions(Type::Int32),
        offset,
        strides,
    }
}

#[test]
fn every_loop_order_gives_the_sums_and_the_first_maxima() {
    for [kept, reduced] in [[5, 3], [700, 40], [3, 2500], [1100, 130], [1, 9], [9, 1]] {
        let table = scrambled(kept * reduced);
        let buffer = Buffer::from(table.clone());
        for strides in [[reduced, 1], [1, kept]] {
            let position = |i: usize, j: usize| i * strides[0] + j * strides[1];
            let row = |i| (0..reduced).map(move |j| position(i, j));
            let shape = [kept, reduced];
            let strides = strides.map(|stride| stride as isize);
            let operand = view(&buffer, 0, &strides);

            let sums = reduce(Reduction::Sum, Type::Int64, &shape, 1, operand, &never());
            let expected = (0..kept).map(|i| row(i).map(|at| table[at]).sum());
            assert_eq!(values::<i64>(sums), expected.collect::<Vec<i64>>());

            let positions = positions_from(0, &strides);
            let maxima = locate(Reduction::Max, &shape, 1, operand, positions, &never());
            let expected = (0..kept).map(|i| row(i).min_by_key(|at| -table[*at]).unwrap() as i32);
            assert_eq!(values::<i32>(maxima), expected.collect::<Vec<_>>());
        }
    }
}

#[test]
fn the_lowest_position_wins_in_whatever_order_the_positions_lie() {
    let buffer = Buffer::from(vec![5, 1, 1, 5, 1, 5]);
    let operand = view(&buffer, 0, &[3, 1]);
    let find = |positions| {
        values::<i32>(locate(
            Reduction::Min,
            &[2, 3],
            0,
            operand,
            positions,
            &never(),
        ))
    };
    assert_eq!(find(positions_from(0, &[1, 2])), [2]);
    assert_eq!(find(positions_from(15, &[-3, -1])), [11]);
}

#[test]
fn nan_is_passed_over_or_wins() {
    let elements = vec![f64::NAN, 2.0, f64::NAN, -1.0];
    assert_eq!(reduce_all(Reduction::Min, elements.clone()), -1.0);
    assert!(reduce_all(Reduction::MaxNan, elements.clone()).is_nan());
    let buffer = Buffer::from(elements);
    let operand = view(&buffer, 1, &[1]);
    let find = |by| {
        values::<i32>(locate(
            by,
            &[3],
            0,
            operand,
            positions_from(0, &[1]),
            &never(),
        ))
    };
    assert_eq!(find(Reduction::Min), [2]);
    assert_eq!(find(Reduction::MinNan), [1]);
}

#[test]
fn a_large_total_does_not_swallow_small_elements() {
    let mut elements = vec![1.0_f32; 1 << 16];
    elements[0] = 2.0_f32.powi(24);
    let sum = reduce_all(Reduction::Sum, elements);
    assert!(sum > 2.0_f32.powi(24) + 65_000.0, "{sum}");
    assert_eq!(
        reduce_all(Reduction::KahanSum, vec![1.0, 1e100, 1.0, -1e100]),
        2.0
    );
}

#[test]
fn a_product_is_taken_in_order() {
    let sequence = (0..100).map(|i| i as f32).collect();
    assert_eq!(reduce_all(Reduction::Prod, sequence), 0.0);
    let alternating = [2.0_f32.powi(100), 0.5_f32.powi(100)].repeat(1500);
    assert_eq!(reduce_all(Reduction::Prod, alternating), 1.0);
}
