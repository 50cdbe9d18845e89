//! The definitions of values, and the functions that combine partial results.

use super::Renderer;
use super::functions::vector_name;
use crate::codegen::builder::Builder;
use crate::codegen::kernel::{Step, ValueId};
use crate::ops::conversion;
use crate::types::{Number, Type};

impl Renderer<'_> {
    pub(super) fn write_value(&mut self, value: ValueId) {
        let kernel = self.kernel;
        let (ty, step) = &kernel.values[value];
        let vector = self.vector(*ty);
        let expression = match step {
            Step::Number(number) => format!("({vector})(number{number})"),
            Step::Positions(layout) if *ty == kernel.index_type => self.position_vector(*layout),
            Step::Positions(layout) => {
                format!("convert_{vector}({})", self.position_vector(*layout))
            }
            Step::Load(access) => self.load(access, *ty),
            Step::Total {
                accumulator,
                component,
            } => format!("total{accumulator}_{component}"),
            Step::Product => "values".into(),
            Step::Call(custom, operands) => {
                let operands: Vec<_> = operands
                    .iter()
                    .map(|operand| self.without_stray_lanes(*operand))
                    .collect();
                format!(
                    "{}({})",
                    self.functions.custom(custom, kernel.lanes),
                    operands.join(", ")
                )
            }
            _ => self.pure_expression(&kernel.values, value),
        };
        self.out
            .line(format!("const {vector} v{value} = {expression};"));
    }

    /// For a step that needs nothing of the kernel around it.
    fn pure_expression(&mut self, values: &[(Type, Step)], value: ValueId) -> String {
        let lanes = self.kernel.lanes;
        let (ty, step) = &values[value];
        let names: Vec<_> = step
            .operands()
            .iter()
            .map(|operand| format!("v{operand}"))
            .collect();
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        match step {
            Step::Constant(number) => constant(*number, lanes),
            Step::Convert(from) => conversion(values[*from].0, *ty, lanes, names[0]),
            Step::Call(custom, _) => format!(
                "{}({})",
                self.functions.custom(custom, lanes),
                names.join(", ")
            ),
            Step::Apply(op, operands) => {
                let operand_type = values[operands[operands.len() - 1]].0;
                for definition in op.definitions(operand_type, lanes) {
                    self.functions.add(definition);
                }
                op.expression(operand_type, lanes, &names)
            }
            _ => unreachable!("the other steps belong to a kernel"),
        }
    }

    /// An integer value as a vector of another integer type.
    pub(super) fn converted(&self, value: ValueId, ty: Type) -> String {
        if self.kernel.values[value].0 == ty {
            return format!("v{value}");
        }
        format!("convert_{}(v{value})", self.vector(ty))
    }

    /// A value, with `other` in the lanes that are past the end.
    pub(super) fn masked(&self, value: ValueId, other: &str) -> String {
        let mask_type = self.kernel.values[value].0.signed();
        if mask_type == self.kernel.index_type {
            return format!("select({other}, v{value}, inside)");
        }
        format!(
            "select({other}, v{value}, convert_{}(inside))",
            self.vector(mask_type)
        )
    }

    /// A value that a program's own function can take: that might trap on what lies past the end of a row.
    pub(super) fn without_stray_lanes(&self, value: ValueId) -> String {
        if !self.loads_whole_vectors() || !self.variations[value].across_lanes {
            return format!("v{value}");
        }
        let vector = self.vector(self.kernel.values[value].0);
        self.masked(value, &format!("({vector})(v{value}.s0)"))
    }

    /// A call that takes the state `next` into an accumulator.
    pub(super) fn combine_call(
        &self,
        accumulator: usize,
        next: impl Iterator<Item = String>,
    ) -> String {
        let components = 0..self.kernel.accumulators[accumulator].inputs.len();
        let totals = components.map(|component| format!("&total{accumulator}_{component}"));
        let arguments: Vec<_> = totals.chain(next).collect();
        format!(
            "{}_combine{accumulator}({});",
            self.name,
            arguments.join(", ")
        )
    }

    pub(super) fn write_combine_function(&mut self, accumulator: usize) {
        let combine = &self.kernel.accumulators[accumulator].combine;
        let types: Vec<_> = combine.identity().iter().map(|number| number.ty).collect();
        let count = types.len();
        let mut builder = Builder::default();
        let numbered = types.iter().chain(&types).enumerate();
        let arguments: Vec<_> = numbered
            .map(|(place, ty)| builder.push(*ty, Step::Argument(place)))
            .collect();
        let results = combine.merge(&mut builder, &arguments[..count], &arguments[count..]);

        let declare = |prefix: &'static str| {
            let numbered = types.iter().enumerate();
            numbered.map(move |(component, ty)| (*ty, format!("{prefix}{component}")))
        };
        let names: Vec<_> = declare("*total").chain(declare("next")).collect();
        let parameters: Vec<_> = names
            .iter()
            .map(|(ty, name)| format!("{} {name}", self.vector(*ty)))
            .collect();
        self.out.open_function(
            &format!("void {}_combine{accumulator}", self.name),
            &parameters,
        );
        for (value, (ty, step)) in builder.values.iter().enumerate() {
            let expression = match step {
                Step::Argument(place) => names[*place].1.clone(),
                _ => self.pure_expression(&builder.values, value),
            };
            self.out.line(format!(
                "const {} v{value} = {expression};",
                self.vector(*ty)
            ));
        }
        for (component, result) in results.iter().enumerate() {
            self.out.line(format!("*total{component} = v{result};"));
        }
        self.out.close();
        self.out.line("");
    }
}

/// A vector with a real number in every lane.
pub fn constant(number: Number, lanes: usize) -> String {
    let float = number.to_f64();
    let literal = match number.ty {
        ty if ty.is_float() && float.is_nan() => "NAN".into(),
        ty if ty.is_float() && float.is_infinite() => {
            if float < 0.0 { "-INFINITY" } else { "INFINITY" }.into()
        }
        Type::SFloat => format!("{:?}f", float as f32),
        Type::DFloat => format!("{float:?}"),
        // C has no literal for it, since the sign is applied afterwards.
        Type::Int64 if number == Number::limit(Type::Int64, false) => "LONG_MIN".into(),
        Type::UInt64 => format!("{}UL", number.to_i128()),
        _ => number.to_i128().to_string(),
    };
    format!("({})({literal})", vector_name(number.ty, lanes))
}
