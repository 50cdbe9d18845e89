//! What a row of the table of operations holds, and the macros that write one.

use crate::types::{Element, Elements, Type};
use bytemuck::cast_slice;

/// OpenCL C for the operands `$a`, `$b` and `$c`. `$T` is their type, `$I` and `$U` are the signed and the unsigned
/// integer type of the same size, and `$BITS` is the size of an element.
#[derive(Clone, Copy)]
pub enum Code {
    /// An expression in vectors.
    Inline(&'static str),
    /// A comparison of vectors, whose result becomes a Bit.
    Test(&'static str),
    /// The body of a function of the vectors `a` and `b`.
    Function(&'static str),
    /// The body of a function of the scalars `a` and `b`, which is called for each lane.
    PerLane(&'static str),
    None,
}

/// Appends the results for operands of equal length, which are given as the bytes of their elements.
pub type Loop = fn(operands: &[&[u8]], results: &mut Elements);

/// An operation on single floats. A unary one ignores the second, and a Bit result is 0.0 or 1.0.
#[derive(Clone, Copy)]
pub struct ScalarBodies {
    pub single: fn(f32, f32) -> f32,
    pub double: fn(f64, f64) -> f64,
}

/// An operation for one type.
#[derive(Clone, Copy)]
pub struct Form {
    pub code: Code,
    pub host_loop: Loop,
}

/// An operation for several types that share its text.
pub struct Forms {
    pub code: Code,
    pub loops: &'static [(Type, Loop)],
    pub scalar_bodies: Option<ScalarBodies>,
}

#[derive(Clone, Copy)]
pub enum ResultType {
    Same,
    Real,
    Complex,
    Fixed(Type),
}

pub struct Row {
    pub name: &'static str,
    pub arity: usize,
    pub result_type: ResultType,
    pub cost: usize,
    pub is_math: bool,
    pub divides: bool,
    pub takes_complex: bool,
    pub forms: [Option<Form>; Type::COUNT],
    pub scalar_bodies: Option<ScalarBodies>,
}

pub const fn row(name: &'static str, arity: usize) -> Row {
    Row {
        name,
        arity,
        result_type: ResultType::Same,
        cost: 1,
        is_math: false,
        divides: false,
        takes_complex: false,
        forms: [None; Type::COUNT],
        scalar_bodies: None,
    }
}

/// An operation that gives a Bit.
pub const fn test(name: &'static str, arity: usize) -> Row {
    row(name, arity).result(ResultType::Fixed(Type::Bit))
}

/// A function of `NMath`.
pub const fn math(name: &'static str, arity: usize) -> Row {
    let mut row = row(name, arity).cost(10);
    row.is_math = true;
    row
}

impl Row {
    pub const fn result(mut self, result_type: ResultType) -> Self {
        self.result_type = result_type;
        self
    }

    pub const fn cost(mut self, cost: usize) -> Self {
        self.cost = cost;
        self
    }

    /// An integer zero is refused at the call, but the code must not trap on one, nor on the least integer over -1.
    pub const fn division(mut self) -> Self {
        self.divides = true;
        self.cost(4)
    }

    /// It takes complex operands too, as [`super::complex`] defines.
    pub const fn complex(mut self) -> Self {
        self.takes_complex = true;
        self
    }

    /// Replaces the OpenCL C for DFloat.
    pub const fn for_doubles(mut self, code: Code) -> Self {
        let form = self.forms[Type::DFloat as usize].as_mut();
        form.expect("the form for floats comes first").code = code;
        self
    }

    pub const fn on(mut self, forms: Forms) -> Self {
        let mut index = 0;
        while index < forms.loops.len() {
            let (ty, host_loop) = forms.loops[index];
            self.forms[ty as usize] = Some(Form {
                code: forms.code,
                host_loop,
            });
            index += 1;
        }
        if forms.scalar_bodies.is_some() {
            self.scalar_bodies = forms.scalar_bodies;
        }
        self
    }
}

#[inline]
pub fn unary<T: Element, R: Element>(
    operands: &[&[u8]],
    results: &mut Elements,
    body: impl Fn(T) -> R,
) {
    let values: &[T] = cast_slice(operands[0]);
    results.typed_mut().extend(values.iter().map(|a| body(*a)));
}

#[inline]
pub fn binary<T: Element, R: Element>(
    operands: &[&[u8]],
    results: &mut Elements,
    body: impl Fn(T, T) -> R,
) {
    let left: &[T] = cast_slice(operands[0]);
    let right: &[T] = cast_slice(operands[1]);
    results
        .typed_mut()
        .extend(left.iter().zip(right).map(|(a, b)| body(*a, *b)));
}

#[inline]
pub fn ternary<F: Element, T: Element>(
    operands: &[&[u8]],
    results: &mut Elements,
    body: impl Fn(F, T, T) -> T,
) {
    let first: &[F] = cast_slice(operands[0]);
    let left: &[T] = cast_slice(operands[1]);
    let right: &[T] = cast_slice(operands[2]);
    let triples = first.iter().zip(left.iter().zip(right));
    results
        .typed_mut()
        .extend(triples.map(|(a, (b, c))| body(*a, *b, *c)));
}

/// The [`Loop`] of a closure, in which `T` is `$rust`.
macro_rules! host_loop {
    ($rust:ty, (|$a:ident| $body:expr)) => {
        host_loop!($rust, unary, |$a: T| $body)
    };
    ($rust:ty, (|$a:ident, $b:ident| $body:expr)) => {
        host_loop!($rust, binary, |$a: T, $b: T| $body)
    };
    ($rust:ty, (|$a:ident: $first:ty, $b:ident, $c:ident| $body:expr)) => {
        host_loop!($rust, ternary, |$a: $first, $b: T, $c: T| $body)
    };
    ($rust:ty, $shape:ident, $closure:expr) => {
        |operands, results| {
            type T = $rust;
            $crate::ops::row::$shape(operands, results, $closure)
        }
    };
}

macro_rules! scalar_body {
    ($rust:ty, (|$a:ident| $body:expr)) => {
        scalar_body!($rust, (|$a, _unused| $body))
    };
    ($rust:ty, (|$a:ident, $b:ident| $body:expr)) => {{
        type T = $rust;
        |$a: T, $b: T| $crate::types::Element::convert::<T>($body)
    }};
}

macro_rules! forms {
    ([$($ty:ident $rust:ty),+], $code:expr, $closure:tt) => {
        $crate::ops::row::Forms {
            code: $code,
            loops: &[$(($crate::types::Type::$ty, host_loop!($rust, $closure))),+],
            scalar_bodies: None,
        }
    };
}

// Each of these takes the OpenCL C and the Rust closure for the types that it is named after.

macro_rules! floats {
    ($code:expr, $($closure:tt)+) => {
        $crate::ops::row::Forms {
            scalar_bodies: Some($crate::ops::row::ScalarBodies {
                single: scalar_body!(f32, ($($closure)+)),
                double: scalar_body!(f64, ($($closure)+)),
            }),
            ..forms!([SFloat f32, DFloat f64], $code, ($($closure)+))
        }
    };
}

macro_rules! signed {
    ($code:expr, $($closure:tt)+) => {
        forms!([Int8 i8, Int16 i16, Int32 i32, Int64 i64], $code, ($($closure)+))
    };
}

macro_rules! unsigned {
    ($code:expr, $($closure:tt)+) => {
        forms!([UInt8 u8, UInt16 u16, UInt32 u32, UInt64 u64], $code, ($($closure)+))
    };
}

macro_rules! integers {
    ($code:expr, $($closure:tt)+) => {
        forms!([Int8 i8, Int16 i16, Int32 i32, Int64 i64, UInt8 u8, UInt16 u16, UInt32 u32, UInt64 u64],
               $code, ($($closure)+))
    };
}

macro_rules! bits {
    ($code:expr, $($closure:tt)+) => {
        forms!([Bit u8], $code, ($($closure)+))
    };
}

macro_rules! integers_and_bits {
    ($code:expr, $($closure:tt)+) => {
        forms!([Bit u8, Int8 i8, Int16 i16, Int32 i32, Int64 i64, UInt8 u8, UInt16 u16, UInt32 u32, UInt64 u64],
               $code, ($($closure)+))
    };
}

macro_rules! reals {
    ($code:expr, $($closure:tt)+) => {
        $crate::ops::row::Forms {
            scalar_bodies: floats!($code, $($closure)+).scalar_bodies,
            ..any_real!($code, $($closure)+)
        }
    };
}

/// As `reals`, without the functions of single floats.
macro_rules! any_real {
    ($code:expr, $($closure:tt)+) => {
        forms!([Bit u8, Int8 i8, Int16 i16, Int32 i32, Int64 i64, UInt8 u8, UInt16 u16, UInt32 u32, UInt64 u64,
                SFloat f32, DFloat f64], $code, ($($closure)+))
    };
}

pub(super) use {
    any_real, bits, floats, forms, host_loop, integers, integers_and_bits, reals, scalar_body,
    signed, unsigned,
};
