//! The operations on elements, for both the host and the device.

pub mod complex;
mod opencl;
mod reduction;
mod row;
mod table;

pub use complex::{Arithmetic, Parts};
pub use opencl::conversion;
pub use reduction::Reduction;
pub use row::{Loop, ScalarBodies};
pub use table::Op;

use crate::types::{Number, Type};
use row::{ResultType, Row};

/// The greatest magnitude of an exponent of [`Op::PowInteger`]. Up to it, Numo too raises floats by multiplying.
pub const MAX_INTEGER_EXPONENT: u32 = 64;

impl Op {
    pub fn all() -> impl Iterator<Item = Self> {
        table::ALL.iter().copied()
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|op| op.name() == name)
    }

    #[inline]
    fn row(self) -> &'static Row {
        &table::ROWS[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.row().name
    }

    #[inline]
    pub fn arity(self) -> usize {
        self.row().arity
    }

    /// Whether it takes operands of that type.
    #[inline]
    pub fn supports(self, ty: Type) -> bool {
        if ty.is_complex() {
            self.row().takes_complex
        } else {
            self.row().forms[ty as usize].is_some()
        }
    }

    /// The type of the result for operands of type `ty`.
    #[inline]
    pub fn result_type(self, ty: Type) -> Type {
        match self.row().result_type {
            ResultType::Same => ty,
            ResultType::Real => ty.real(),
            ResultType::Complex => ty.complex(),
            ResultType::Fixed(fixed) => fixed,
        }
    }

    /// Whether integer operands become DFloat, as in `NMath`.
    #[inline]
    pub fn is_math(self) -> bool {
        self.row().is_math
    }

    /// Whether an integer zero as the last operand raises.
    #[inline]
    pub fn divides(self) -> bool {
        self.row().divides
    }

    /// A rough measure of the time for a real element, where an addition takes 1.
    #[inline]
    pub fn cost(self) -> usize {
        self.row().cost
    }

    /// The host's loop for a real type that it supports.
    #[inline]
    pub fn host_loop(self, ty: Type) -> Option<Loop> {
        self.row().forms[ty as usize].map(|form| form.host_loop)
    }

    /// The host's functions of single floats, if it supports floats.
    #[inline]
    pub fn scalar_bodies(self) -> Option<ScalarBodies> {
        // Unlike the rows, a constant is visible to the optimiser everywhere, so a known operation is inlined.
        const BODIES: &[Option<ScalarBodies>] = &{
            let mut bodies = [None; table::ALL.len()];
            let mut index = 0;
            while index < bodies.len() {
                bodies[index] = table::ROWS[index].scalar_bodies;
                index += 1;
            }
            bodies
        };
        BODIES[self as usize]
    }
}

/// What random numbers are drawn from. The numbers have the type of the array.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Distribution {
    /// `high` is excluded. Equal integer bounds stand for the whole range of the type.
    Uniform {
        low: Number,
        high: Number,
    },
    Normal {
        mean: Number,
        deviation: Number,
    },
}
