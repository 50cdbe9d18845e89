//! How each reduction is accumulated: its state, what goes into that, and what comes out.

use super::builder::{Builder, Value, components, from_components};
use super::kernel::{Combine, Step, ValueId};
use crate::graph::Reducer;
use crate::ops::{Op, Parts, Reduction};
use crate::shape::SmallVec;
use crate::types::{Number, Type};

/// Holds the sum of the exponents of any number of elements.
const EXPONENT_TYPE: Type = Type::Int64;

impl Combine {
    /// For elements of type `ty`, and a result of type `result_type`.
    pub fn of(reducer: &Reducer, ty: Type, result_type: Type) -> Self {
        match reducer {
            Reducer::Builtin(Reduction::KahanSum) => Self::Compensated(ty),
            Reducer::Builtin(Reduction::Prod) if ty.real().is_float() => Self::ScaledProduct(ty),
            Reducer::Builtin(reduction) => Self::Plain(*reduction, ty),
            Reducer::Locate(reduction) => Self::Locate {
                reduction: *reduction,
                ty,
                position_type: result_type,
            },
            Reducer::Custom { function, identity } => Self::Custom(function.clone(), *identity),
        }
    }

    /// The state before any element, a number for each component.
    pub fn identity(&self) -> SmallVec<Number> {
        let parts = |number: Number| {
            number
                .parts()
                .into_iter()
                .take(1 + usize::from(number.ty.is_complex()))
        };
        match self {
            Self::Plain(reduction, ty) => parts(reduction.identity(*ty)).collect(),
            Self::Compensated(ty) => {
                let zero = Number::integer(*ty, 0);
                parts(zero).chain(parts(zero)).collect()
            }
            Self::ScaledProduct(ty) => {
                let exponent = Number::integer(EXPONENT_TYPE, 0);
                parts(Number::integer(*ty, 1)).chain([exponent]).collect()
            }
            Self::Locate {
                reduction,
                ty,
                position_type,
            } => SmallVec::from_slice(&[
                reduction.identity(*ty),
                Number::limit(*position_type, true),
            ]),
            Self::Custom(_, identity) => SmallVec::from_slice(&[*identity]),
        }
    }

    /// The state after one element alone.
    pub fn state_of(&self, builder: &mut Builder, operands: &[Value]) -> SmallVec<ValueId> {
        let mut state: SmallVec<_> = operands.iter().flat_map(components).copied().collect();
        match self {
            Self::Compensated(ty) => {
                let zero = builder.constant(Number::integer(ty.real(), 0));
                state.resize(2 * state.len(), zero);
            }
            Self::ScaledProduct(ty) => {
                let magnitude = largest_magnitude(builder, &state);
                let exponent = builder.apply_real(Op::Exponent, &[magnitude]);
                let down = builder.apply_real(Op::Neg, &[exponent]);
                let down = builder.convert_real(down, ty.real());
                for part in &mut state {
                    *part = builder.apply_real(Op::Ldexp, &[*part, down]);
                }
                state.push(builder.convert_real(exponent, EXPONENT_TYPE));
            }
            Self::Plain(..) | Self::Locate { .. } | Self::Custom(..) => {}
        }
        state
    }

    /// The state of two runs of elements together.
    pub fn merge(&self, builder: &mut Builder, a: &[ValueId], b: &[ValueId]) -> SmallVec<ValueId> {
        match self {
            Self::Plain(reduction, ty) => {
                let operands = [a, b].map(|state| from_components(*ty, |index| state[index]));
                SmallVec::from_slice(components(&builder.apply(reduction.op(), *ty, &operands)))
            }
            Self::Compensated(_) => merge_compensated(builder, a, b),
            Self::ScaledProduct(ty) => merge_products(builder, *ty, a, b),
            Self::Locate { reduction, .. } => merge_located(builder, *reduction, a, b),
            Self::Custom(function, _) => {
                let call = Step::Call(function.clone(), SmallVec::from_slice(&[a[0], b[0]]));
                SmallVec::from_slice(&[builder.push(function.result_type, call)])
            }
        }
    }

    /// The result, from the state after all elements.
    pub fn result(&self, builder: &mut Builder, state: &[ValueId]) -> Value {
        match self {
            Self::Plain(_, ty) => from_components(*ty, |index| state[index]),
            Self::Compensated(ty) => {
                let (sums, errors) = state.split_at(state.len() / 2);
                from_components(*ty, |index| {
                    builder.apply_real(Op::Add, &[sums[index], errors[index]])
                })
            }
            Self::ScaledProduct(ty) => {
                let exponent = builder.convert_real(state[state.len() - 1], ty.real());
                from_components(*ty, |index| {
                    builder.apply_real(Op::Ldexp, &[state[index], exponent])
                })
            }
            Self::Locate { .. } => Parts::Real(state[1]),
            Self::Custom(..) => Parts::Real(state[0]),
        }
    }
}

fn largest_magnitude(builder: &mut Builder, parts: &[ValueId]) -> ValueId {
    let magnitudes: SmallVec<_> = parts
        .iter()
        .map(|part| builder.apply_real(Op::Abs, &[*part]))
        .collect();
    match magnitudes[..] {
        [only] => only,
        _ => builder.apply_real(Op::Maximum, &magnitudes),
    }
}

/// Knuth's two-sum gives the rounding error of each addition exactly.
fn merge_compensated(builder: &mut Builder, a: &[ValueId], b: &[ValueId]) -> SmallVec<ValueId> {
    let count = a.len() / 2;
    let mut state = SmallVec::from_slice(a);
    let zero = builder.constant(Number::integer(builder.ty(a[0]), 0));
    let mut apply = |op, operands: &[ValueId]| builder.apply_real(op, operands);
    for part in 0..count {
        let sum = apply(Op::Add, &[a[part], b[part]]);
        let taken_of_b = apply(Op::Sub, &[sum, a[part]]);
        let taken_of_a = apply(Op::Sub, &[sum, taken_of_b]);
        let lost_of_a = apply(Op::Sub, &[a[part], taken_of_a]);
        let lost_of_b = apply(Op::Sub, &[b[part], taken_of_b]);
        let lost = apply(Op::Add, &[lost_of_a, lost_of_b]);
        let is_finite = apply(Op::IsFinite, &[sum]);
        let lost = apply(Op::Select, &[is_finite, lost, zero]);
        let errors = apply(Op::Add, &[a[count + part], b[count + part]]);
        state[part] = sum;
        state[count + part] = apply(Op::Add, &[errors, lost]);
    }
    state
}

/// Multiplies the mantissas, and scales their product back to between a half and one by exact powers of two.
fn merge_products(
    builder: &mut Builder,
    ty: Type,
    a: &[ValueId],
    b: &[ValueId],
) -> SmallVec<ValueId> {
    let mantissas = [a, b].map(|state| from_components(ty, |index| state[index]));
    let mut state = SmallVec::from_slice(components(&builder.apply(Op::Mul, ty, &mantissas)));
    let mut exponent = builder.apply_real(Op::Add, &[a[state.len()], b[state.len()]]);
    // The larger part of a complex product can be out by more, and in either direction.
    let corrections: &[(Op, f64, i128)] = match ty.is_complex() {
        true => &[(Op::Ge, 1.0, 1), (Op::Lt, 0.5, -1), (Op::Lt, 0.5, -1)],
        false => &[(Op::Lt, 0.5, -1)],
    };
    for (comparison, bound, change) in corrections {
        let magnitude = largest_magnitude(builder, &state);
        let bound = builder.constant(Number::float(ty.real(), *bound));
        let is_outside = builder.apply_real(*comparison, &[magnitude, bound]);
        let factor = builder.constant(Number::float(ty.real(), 0.5_f64.powi(*change as i32)));
        for part in &mut state {
            let scaled = builder.apply_real(Op::Mul, &[*part, factor]);
            *part = builder.apply_real(Op::Select, &[is_outside, scaled, *part]);
        }
        let change = builder.constant(Number::integer(EXPONENT_TYPE, *change));
        let changed = builder.apply_real(Op::Add, &[exponent, change]);
        exponent = builder.apply_real(Op::Select, &[is_outside, changed, exponent]);
    }
    state.push(exponent);
    state
}

/// Keeps the value that wins, with its position; of equals, the first. NaN wins or loses against all numbers.
fn merge_located(
    builder: &mut Builder,
    reduction: Reduction,
    a: &[ValueId],
    b: &[ValueId],
) -> SmallVec<ValueId> {
    let is_float = builder.ty(a[0]).is_float();
    let is_minimum = matches!(reduction, Reduction::Min | Reduction::MinNan);
    let mut apply = |op, operands: &[ValueId]| builder.apply_real(op, operands);
    let mut is_better = apply(if is_minimum { Op::Lt } else { Op::Gt }, &[b[0], a[0]]);
    let mut is_equal = apply(Op::Eq, &[b[0], a[0]]);
    if is_float {
        let a_is_nan = apply(Op::IsNan, &[a[0]]);
        let b_is_nan = apply(Op::IsNan, &[b[0]]);
        let both_are_nan = apply(Op::And, &[a_is_nan, b_is_nan]);
        let nan_wins = matches!(reduction, Reduction::MinNan | Reduction::MaxNan);
        let wins_by_nan = apply(
            Op::Xor,
            &[if nan_wins { b_is_nan } else { a_is_nan }, both_are_nan],
        );
        is_better = apply(Op::Or, &[is_better, wins_by_nan]);
        is_equal = apply(Op::Or, &[is_equal, both_are_nan]);
    }
    let is_earlier = apply(Op::Lt, &[b[1], a[1]]);
    let wins_tie = apply(Op::And, &[is_equal, is_earlier]);
    let wins = apply(Op::Or, &[is_better, wins_tie]);
    (0..2)
        .map(|component| apply(Op::Select, &[wins, b[component], a[component]]))
        .collect()
}
