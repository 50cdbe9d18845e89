use super::*;

#[test]
fn integers_wrap_and_never_trap() {
    let run = |op, a: &[i8], b: &[i8]| apply::<i8, i8>(op, &[a, b]);
    assert_eq!(run(Op::Add, &[127], &[1]), [-128]);
    assert_eq!(run(Op::Div, &[-7, -128], &[2, -1]), [-3, -128]);
    assert_eq!(run(Op::Rem, &[-7, -128], &[2, -1]), [-1, 0]);
    assert_eq!(run(Op::Pow, &[3, 2, 0, 3], &[4, -1, 0, 5]), [81, 0, 1, -13]);
    assert_eq!(run(Op::Shl, &[1, 1, 1], &[7, 8, -1]), [-128, 0, 0]);
    assert_eq!(run(Op::Shr, &[-8, -8, 8], &[1, 100, -1]), [-4, -1, 0]);
}

#[test]
fn whole_powers_of_floats_are_exact() {
    let bases = [3.0, 2.0, f64::NAN, -1.0];
    let powers = apply::<f64, f64>(Op::PowInteger, &[&bases, &[5.0, -64.0, 0.0, 63.0]]);
    assert_eq!(
        powers,
        [243.0, 1.0 / 18_446_744_073_709_551_616.0, 1.0, -1.0]
    );
}

#[test]
fn operands_of_any_type_and_layout_are_combined() {
    // Rows shorter than a borrowed run, longer than that, and longer than a chunk.
    for columns in [3, 100, 1500] {
        let rows = 7;
        let table = scrambled(rows * columns);
        let row: Vec<i16> = (0..columns as i16).collect();
        let buffers = [Buffer::from(table.clone()), Buffer::from(row)];
        let upside_down = [-(columns as isize), 1];
        let operands = [
            view(&buffers[0], (6 * columns) as isize, &upside_down),
            view(&buffers[1], columns as isize - 1, &[0, -1]),
        ];
        let result = map(Op::Sub, Type::DFloat, &[rows, columns], &operands, &never());
        let expected = (0..rows * columns).map(|at| {
            let column = at % columns;
            table[(6 - at / columns) * columns + column] as f64 - (columns - 1 - column) as f64
        });
        assert_eq!(values::<f64>(result), expected.collect::<Vec<_>>());
    }
}

#[test]
fn select_takes_any_condition_numbers_and_positions() {
    let condition = Buffer::from(vec![0.0_f32, 0.25, 0.0]);
    let of = |data| Strided {
        data,
        offset: 10,
        strides: &[2],
    };
    let operands = [
        view(&condition, 0, &[1]),
        of(Data::Number(Number::integer(Type::Int8, -1))),
        of(Data::Positions(Type::Int64)),
    ];
    let result = map(Op::Select, Type::Int32, &[3], &operands, &never());
    assert_eq!(values::<i32>(result), [10, -1, 14]);
}

#[test]
fn writes_go_through_views_and_lists() {
    let mut target = Buffer::from(vec![0_i32; 6]);
    let source = Buffer::from(vec![1.9_f64, -2.9]);
    assign(&mut target, &[2, 2], 2, &[3, -2], view(&source, 0, &[0, 1]));
    assert_eq!(target.values::<i32>(), [-2, 0, 1, -2, 0, 1]);

    let list = Buffer::from(vec![1_u8, 0, 1]);
    let lists = [(view(&list, 0, &[1]), 3)];
    let places = positions(&[3], 2, &[0], &lists, &never()).unwrap();
    assert_eq!(places, [5, 2, 5]);
    scatter(&mut target, &places, &vec![7_i32, 8, 9].into());
    assert_eq!(values::<i32>(gather(&target, &places, &never())), [9, 8, 9]);
}

#[test]
fn bits_from_bytes_are_zero_or_one() {
    let bits = Buffer::from_bytes(Type::Bit, &[0, 200, 1]).unwrap();
    assert_eq!(bits.as_bytes(), [0, 1, 1]);
    assert_eq!(
        values::<i32>(positions_where(&bits, true, &never())),
        [1, 2]
    );
    assert_eq!(values::<i32>(positions_where(&bits, false, &never())), [0]);
}

#[test]
fn a_lack_of_memory_is_an_error() {
    for value in [0, 1] {
        let result = Buffer::filled(Number::integer(Type::Int32, value), 1 << 59);
        assert!(matches!(result, Err(Error::Refusal(Kind::NoMemory, _))));
    }
}

#[test]
fn an_interrupt_stops_the_work() {
    let stop = Interrupt::default();
    stop.request();
    let buffer = Buffer::from(vec![1.0_f32; 4]);
    let square = view(&buffer, 0, &[2, 1]);
    let ty = Type::SFloat;
    let results = [
        map(Op::Exp, ty, &[2, 2], &[square], &stop),
        reduce(crate::ops::Reduction::Sum, ty, &[2, 2], 1, square, &stop),
        product(ty, &[], [2, 2, 2], square, square, &stop),
        scan(Op::Add, false, &buffer, [1, 4, 1], &stop),
        sort(&buffer, 4, &stop),
    ];
    for result in results {
        assert_eq!(result.unwrap_err(), Error::Interrupted);
    }
}
