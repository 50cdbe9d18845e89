//! A program's own lines of OpenCL C.

use super::elementwise::{Input, common_type};
use crate::Session;
use crate::codegen::custom_check;
use crate::error::{Error, Kind, Result};
use crate::graph::{Custom, Function, Operand, Reducer};
use crate::types::{Literal, Number, Type};
use std::sync::Arc;

impl Session<'_> {
    /// Computes a line for each element. Unless it has a `result_type`, the result has the common type of the inputs.
    pub fn apply_custom(
        &self,
        line: &str,
        names: &[String],
        inputs: &[Input],
        result_type: Option<Type>,
    ) -> Result<Operand> {
        if inputs.len() != names.len() || inputs.is_empty() {
            let text = format!(
                "the function takes {} operands, not {}",
                names.len(),
                inputs.len()
            );
            return Err(Error::new(Kind::Argument, text));
        }
        let common = common_type(inputs);
        let ty = self.exact_type(common, names, inputs)?;
        let parameter = |(name, input): (&String, &Input)| {
            let is_bit = input
                .operand()
                .is_some_and(|operand| operand.ty == Type::Bit);
            // C takes no float as a condition or beside a bitwise operator.
            let stays_bit = is_bit && ty.is_float() && is_used_as_condition(line, name);
            (name.clone(), if stays_bit { Type::Bit } else { ty })
        };
        let result_type = result_type.unwrap_or(common);
        let custom = self.built(Custom {
            line: line.into(),
            parameters: names.iter().zip(inputs).map(parameter).collect(),
            ty,
            result_type,
        })?;
        self.map(Function::Custom(custom), [ty, result_type], inputs)
    }

    /// A reduction by a line in `a` and `b`, which is applied in any order.
    pub fn reduce_custom(
        &self,
        line: &str,
        identity: Literal,
        operand: &Operand,
        axes: &[usize],
    ) -> Result<Operand> {
        let ty = operand.ty;
        let identity = identity.to(ty)?;
        let function = self.built(Custom {
            line: line.into(),
            parameters: vec![("a".into(), ty), ("b".into(), ty)],
            ty,
            result_type: ty,
        })?;
        self.reduction(
            Reducer::Custom { function, identity },
            [ty, ty],
            &[operand],
            axes,
        )
    }

    /// Builds the function alone, so that a mistake in it raises now, and in no kernel that it is fused into later.
    fn built(&self, custom: Custom) -> Result<Arc<Custom>> {
        for (name, _) in &custom.parameters {
            Custom::check_name(name)?;
        }
        let stream = self.stream()?;
        for ty in [custom.ty, custom.result_type] {
            if ty.is_complex() {
                let text = "a line of OpenCL C takes and gives real numbers; pass the real and imag of a complex array";
                return Err(Error::new(Kind::Type, text));
            }
            stream.check_type(ty)?;
        }
        stream.program(("custom", &custom), || custom_check(&custom))?;
        Ok(Arc::new(custom))
    }

    /// The common type; or if that would change the value of an integer, the widest of its kind.
    fn exact_type(&self, common: Type, names: &[String], inputs: &[Input]) -> Result<Type> {
        let candidates: &[Type] = match common {
            _ if common.is_complex() => return Ok(common),
            Type::SFloat if self.can_use_device(true)? => &[common, Type::DFloat],
            Type::SFloat | Type::DFloat => &[common],
            _ => &[common, Type::Int32, Type::Int64, Type::UInt64],
        };
        let mut misfit = 0;
        for ty in candidates {
            match self.first_misfit(*ty, inputs)? {
                Some(index) => misfit = index,
                None => return Ok(*ty),
            }
        }
        let text = format!(
            "{} has integers that cannot be held exactly beside the other operands, in {}; cast the operands to the \
             type that the line is to compute in",
            names[misfit],
            common.name(),
        );
        Err(Error::new(Kind::Range, text))
    }

    /// The first input with an integer that is not exact in `ty`.
    fn first_misfit(&self, ty: Type, inputs: &[Input]) -> Result<Option<usize>> {
        let is_exact = |value: i128| Number::integer(ty, value).to_i128() == value;
        for (index, input) in inputs.iter().enumerate() {
            let fits = match input {
                Input::Literal(Literal::Integer(value)) => is_exact(*value),
                Input::Literal(_) => true,
                Input::Operand(operand) if ty.holds(operand.ty) || operand.size() == 0 => true,
                Input::Operand(operand) => {
                    let (min, max) = self.integer_range(operand)?;
                    // A float holds all integers up to the first that it skips.
                    let is_dense = |value: i128| !ty.is_float() || is_exact(value - value.signum());
                    [min, max]
                        .into_iter()
                        .all(|value| is_exact(value) && is_dense(value))
                }
            };
            if !fits {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }
}

/// Whether the name comes before a `?`, or beside a bitwise or logical operator.
fn is_used_as_condition(line: &str, name: &str) -> bool {
    let is_in_name = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let is_padding = |character: char| character.is_whitespace() || "()".contains(character);
    line.match_indices(name).any(|(start, _)| {
        let before = &line[..start];
        let after = &line[start + name.len()..];
        let is_whole = !before.ends_with(is_in_name) && !after.starts_with(is_in_name);
        let follows_operator = before
            .trim_end_matches(is_padding)
            .ends_with(['&', '|', '^', '~']);
        is_whole
            && (follows_operator
                || after
                    .trim_start_matches(is_padding)
                    .starts_with(['?', '&', '|', '^']))
    })
}
