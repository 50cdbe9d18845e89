//! The loops of the operations on complex numbers, which compute the formulas of [`crate::ops::complex`] on floats.

use crate::ops::{self, Arithmetic, Op, Parts};
use crate::types::{Element, Elements, Type};
use bytemuck::cast_slice;
use num_complex::Complex;
use std::marker::PhantomData;

/// The type of a complex number's parts.
trait Part: Element {
    fn apply(op: Op, first: Self, last: Self) -> Self;
}

macro_rules! part {
    ($rust:ty, $body:ident) => {
        impl Part for $rust {
            #[inline(always)]
            fn apply(op: Op, first: Self, last: Self) -> Self {
                let bodies = op.scalar_bodies().expect("the formulas apply it to floats");
                (bodies.$body)(first, last)
            }
        }
    };
}

part!(f32, single);
part!(f64, double);

/// Arithmetic on floats, in which a Bit is 0.0 or 1.0.
struct Floats<T>(PhantomData<T>);

impl<T: Part> Arithmetic for Floats<T> {
    type Value = T;

    #[inline(always)]
    fn apply(&mut self, op: Op, operands: &[T]) -> T {
        let first = operands[0];
        let last = operands[operands.len() - 1];
        match op {
            Op::Select if first.to_bit() == 1 => operands[1],
            Op::Select => last,
            Op::And => (first.to_bit() & last.to_bit()).convert(),
            Op::Or => (first.to_bit() | last.to_bit()).convert(),
            Op::Not => (first.to_bit() ^ 1).convert(),
            _ => T::apply(op, first, last),
        }
    }

    #[inline(always)]
    fn constant(&mut self, value: f64) -> T {
        value.convert()
    }
}

/// Appends the results for chunks of the complex type `ty`.
pub fn apply(op: Op, ty: Type, operands: &[&[u8]], results: &mut Elements) {
    if ty.needs_doubles() {
        apply_typed::<f64>(op, operands, results);
    } else {
        apply_typed::<f32>(op, operands, results);
    }
}

fn apply_typed<T: Part>(op: Op, operands: &[&[u8]], results: &mut Elements)
where
    Complex<T>: Element,
{
    let last: &[[T; 2]] = cast_slice(operands[operands.len() - 1]);
    if op == Op::Select {
        let choices = cast_slice::<_, [T; 2]>(operands[1]).iter().zip(last);
        let chosen = operands[0].iter().zip(choices).map(|(bit, (set, clear))| {
            let [re, im] = if *bit != 0 { *set } else { *clear };
            Complex::new(re, im)
        });
        return results.typed_mut().extend(chosen);
    }

    let first: &[[T; 2]] = cast_slice(operands[0]);
    let pairs = first.iter().zip(last);
    // The cheap operations get loops of their own, in which the formula is inlined.
    macro_rules! inlined {
        ($op:expr, $result:ident) => {
            results
                .typed_mut()
                .extend(pairs.map(|(z, w)| $result(formula($op, *z, *w))))
        };
    }
    match op {
        Op::Add => inlined!(Op::Add, complex),
        Op::Sub => inlined!(Op::Sub, complex),
        Op::Mul => inlined!(Op::Mul, complex),
        Op::Div => inlined!(Op::Div, complex),
        Op::Neg => inlined!(Op::Neg, complex),
        Op::Square => inlined!(Op::Square, complex),
        Op::Conj => inlined!(Op::Conj, complex),
        Op::Real => inlined!(Op::Real, real),
        Op::Imag => inlined!(Op::Imag, real),
        Op::Abs => inlined!(Op::Abs, real),
        _ => {
            let gives_bits = op.result_type(Complex::<T>::TYPE) == Type::Bit;
            for (z, w) in pairs {
                match formula(op, *z, *w) {
                    Parts::Real(bit) if gives_bits => results.typed_mut().push(bit.to_bit()),
                    Parts::Real(value) => results.typed_mut().push(value),
                    Parts::Complex([re, im]) => results.typed_mut().push(Complex::new(re, im)),
                }
            }
        }
    }
}

/// A unary operation ignores `w`.
#[inline(always)]
fn formula<T: Part>(op: Op, z: [T; 2], w: [T; 2]) -> Parts<T> {
    ops::complex::apply(&mut Floats(PhantomData), op, T::TYPE.complex(), &[z, w])
}

#[inline(always)]
fn complex<T>(parts: Parts<T>) -> Complex<T> {
    match parts {
        Parts::Complex([re, im]) => Complex::new(re, im),
        Parts::Real(_) => unreachable!("the operation gives a complex number"),
    }
}

#[inline(always)]
fn real<T>(parts: Parts<T>) -> T {
    match parts {
        Parts::Real(value) => value,
        Parts::Complex(_) => unreachable!("the operation gives a real number"),
    }
}
