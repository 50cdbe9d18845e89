//! Snapshots of the generated source. After a deliberate change, write them again with `UPDATE_SNAPSHOTS=1`, and read
//! the difference.

use super::kernel::Kernel;
use crate::graph::Operand;
use crate::ops::{Op, Reduction};
use crate::runtime::{KernelSource, Limits};
use crate::schedule::testing::{input, launches, map, number, reduce, rotated, softmax};
use std::fs;
use std::path::Path;

/// Compares the programs for a CPU and for a GPU with their snapshots.
fn check(name: &str, goal: &Operand) {
    for (device, limits) in [("cpu", Limits::cpu()), ("gpu", Limits::gpu())] {
        let launches = launches(&[goal], &limits);
        let kernels: Vec<_> = launches.iter().map(|launch| &launch.kernel).collect();
        let text = Kernel::render(&kernels).text;
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("snapshots");
        let path = folder.join(format!("{name}_{device}.cl"));
        if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
            fs::write(&path, &text).unwrap();
        }
        assert_eq!(
            text,
            fs::read_to_string(&path).unwrap(),
            "{}",
            path.display()
        );
    }
}

#[test]
fn elementwise() {
    let scaled = map(Op::Mul, &[&number(2.5), &input(&[1000])]);
    check("axpy", &map(Op::Add, &[&scaled, &input(&[1000])]));
}

#[test]
fn three_passes_over_a_row() {
    check("softmax", &softmax(&input(&[4096, 512])));
}

#[test]
fn columns_in_parts() {
    check(
        "column_sums",
        &reduce(Reduction::Sum, &input(&[65536, 256]), 0),
    );
}

#[test]
fn concatenation() {
    check("rotation", &rotated(&input(&[1000])));
}
