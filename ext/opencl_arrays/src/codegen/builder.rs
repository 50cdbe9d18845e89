//! Writing the steps of a kernel. A complex value becomes two real ones here.

use super::kernel::{Step, ValueId};
use crate::ops::{Arithmetic, Op, Parts, complex};
use crate::shape::SmallVec;
use crate::types::{Number, Type};

/// A real or a complex value.
pub type Value = Parts<ValueId>;

#[derive(Default)]
pub struct Builder {
    pub values: Vec<(Type, Step)>,
    /// The arguments for the `Step::Number`s.
    pub numbers: SmallVec<Number>,
}

/// The builder, for operations on the parts of complex numbers of one type.
struct RealArithmetic<'a> {
    builder: &'a mut Builder,
    ty: Type,
}

impl Arithmetic for RealArithmetic<'_> {
    type Value = ValueId;

    fn apply(&mut self, op: Op, operands: &[ValueId]) -> ValueId {
        self.builder.apply_real(op, operands)
    }

    fn constant(&mut self, value: f64) -> ValueId {
        self.builder.constant(Number::float(self.ty, value))
    }
}

/// The one or two real values in a value.
pub fn components(value: &Value) -> &[ValueId] {
    match value {
        Parts::Real(real) => std::slice::from_ref(real),
        Parts::Complex(parts) => parts,
    }
}

/// A value of type `ty`, from what `component` gives for each of its real parts.
pub fn from_components(ty: Type, mut component: impl FnMut(usize) -> ValueId) -> Value {
    if ty.is_complex() {
        Parts::Complex([component(0), component(1)])
    } else {
        Parts::Real(component(0))
    }
}

impl Builder {
    pub fn push(&mut self, ty: Type, step: Step) -> ValueId {
        self.values.push((ty, step));
        self.values.len() - 1
    }

    pub fn ty(&self, value: ValueId) -> Type {
        self.values[value].0
    }

    /// A real number that is written in the source.
    pub fn constant(&mut self, number: Number) -> ValueId {
        self.push(number.ty, Step::Constant(number))
    }

    /// A real number that is an argument, so that another needs no new kernel.
    pub fn argument(&mut self, number: Number) -> ValueId {
        self.numbers.push(number);
        self.push(number.ty, Step::Number(self.numbers.len() - 1))
    }

    pub fn number(&mut self, number: Number) -> Value {
        if !number.ty.is_complex() {
            return Parts::Real(self.argument(number));
        }
        Parts::Complex(number.parts().map(|part| self.argument(part)))
    }

    pub fn convert_real(&mut self, value: ValueId, ty: Type) -> ValueId {
        if self.ty(value) == ty {
            return value;
        }
        self.push(ty, Step::Convert(value))
    }

    pub fn convert(&mut self, value: Value, ty: Type) -> Value {
        match value {
            Parts::Complex(parts) if ty == Type::Bit => {
                let [re, im] = parts.map(|part| self.convert_real(part, ty));
                Parts::Real(self.apply_real(Op::Or, &[re, im]))
            }
            _ => from_components(ty, |index| match components(&value).get(index) {
                Some(part) => self.convert_real(*part, ty.real()),
                None => self.constant(Number::integer(ty.real(), 0)),
            }),
        }
    }

    /// The last operand has the operation's type.
    pub fn apply_real(&mut self, op: Op, operands: &[ValueId]) -> ValueId {
        let last = operands[operands.len() - 1];
        if op == Op::Copy {
            return last;
        }
        let step = Step::Apply(op, SmallVec::from_slice(operands));
        self.push(op.result_type(self.ty(last)), step)
    }

    /// The operands have the type `ty`, except for a condition.
    pub fn apply(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let part = |operand: usize, index: usize| components(&operands[operand])[index];
        match op {
            Op::Copy => operands[0],
            Op::Complex => Parts::Complex([part(0, 0), part(1, 0)]),
            Op::Select => from_components(ty, |index| {
                self.apply_real(op, &[part(0, 0), part(1, index), part(2, index)])
            }),
            _ if ty.is_complex() => {
                let pairs: SmallVec<_> = (0..operands.len())
                    .map(|it| [part(it, 0), part(it, 1)])
                    .collect();
                let mut arithmetic = RealArithmetic {
                    builder: self,
                    ty: ty.real(),
                };
                complex::apply(&mut arithmetic, op, ty, &pairs)
            }
            _ => {
                let reals: SmallVec<_> = (0..operands.len()).map(|it| part(it, 0)).collect();
                Parts::Real(self.apply_real(op, &reals))
            }
        }
    }
}
