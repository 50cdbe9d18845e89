//! The operations as OpenCL C. Values are vectors of 2, 4, 8 or 16 lanes, and a Bit is a `uchar` of 0 or 1.
//!
//! Operands are the names of variables. An expression has no outer parentheses.

use super::Op;
use super::row::Code;
use crate::types::Type;

const PLACEHOLDERS: [&str; 3] = ["$a", "$b", "$c"];

impl Op {
    /// The result for operands of the real type `ty`, which the operation must support.
    pub fn expression(self, ty: Type, lanes: usize, operands: &[&str]) -> String {
        match self.code(ty) {
            Code::Inline(text) => fill_in(text, ty, Some(lanes), operands),
            Code::Test(text) => to_bit(&fill_in(text, ty, Some(lanes), operands), lanes),
            Code::Function(_) => {
                let name = self.function_name(ty, Some(lanes));
                format!("{name}({})", operands.join(", "))
            }
            Code::PerLane(_) => {
                let name = self.function_name(ty, None);
                let call = |lane| {
                    let scalars = operands.iter().map(|name| format!("{name}.s{lane:x}"));
                    format!("{name}({})", scalars.collect::<Vec<_>>().join(", "))
                };
                let calls: Vec<_> = (0..lanes).map(call).collect();
                let result = c_type(self.result_type(ty), Some(lanes));
                format!("({result})({})", calls.join(", "))
            }
            Code::None => panic!("{self:?} of {ty:?} has no OpenCL C"),
        }
    }

    /// The functions that [`Self::expression`] calls. Those of one name have one text.
    pub fn definitions(self, ty: Type, lanes: usize) -> Vec<String> {
        match self.code(ty) {
            Code::Inline(_) | Code::Test(_) | Code::None => Vec::new(),
            Code::Function(body) => vec![self.function(body, ty, Some(lanes))],
            Code::PerLane(body) => vec![self.function(body, ty, None)],
        }
    }

    fn code(self, ty: Type) -> Code {
        self.row().forms[ty as usize].map_or(Code::None, |form| form.code)
    }

    fn function_name(self, ty: Type, lanes: Option<usize>) -> String {
        format!("{self:?}_{}", c_type(ty, lanes)).to_lowercase()
    }

    fn function(self, body: &str, ty: Type, lanes: Option<usize>) -> String {
        let result = c_type(self.result_type(ty), lanes);
        let name = self.function_name(ty, lanes);
        let parameters = ["$T a", "$T b"][..self.arity()].join(", ");
        let body = body.replace('\n', "\n  ");
        let text = format!("{result} {name}({parameters}) {{\n  {body}\n}}\n");
        fill_in(&text, ty, lanes, &[])
    }
}

/// Converts between real types, as [`crate::types::Element::convert`] does on the host.
pub fn conversion(from: Type, to: Type, lanes: usize, operand: &str) -> String {
    let vector = |ty| c_type(ty, Some(lanes));
    if to == Type::Bit {
        return to_bit(&format!("{operand} != ({})0", vector(from)), lanes);
    }
    if to.is_float() || !from.is_float() {
        return format!("convert_{}({operand})", vector(to));
    }
    // A float that is out of range is undefined unless it saturates.
    let saturated = match to {
        Type::UInt32 | Type::Int64 => Type::Int64,
        Type::UInt64 => Type::UInt64,
        _ => Type::Int32,
    };
    // NaN must give 0, but some of NVIDIA's conversions give the type's minimum.
    let number = format!("isnan({operand}) ? ({})0 : {operand}", vector(from));
    let integer = format!("convert_{}_sat({number})", vector(saturated));
    if saturated == to {
        integer
    } else {
        format!("convert_{}({integer})", vector(to))
    }
}

/// A vector type, or without lanes a scalar one.
fn c_type(ty: Type, lanes: Option<usize>) -> String {
    match lanes {
        Some(lanes) => format!("{}{lanes}", ty.c_name()),
        None => ty.c_name().to_owned(),
    }
}

/// A comparison of vectors gives -1 where it holds.
fn to_bit(comparison: &str, lanes: usize) -> String {
    format!("convert_uchar{lanes}({comparison}) & (uchar{lanes})1")
}

fn fill_in(text: &str, ty: Type, lanes: Option<usize>, operands: &[&str]) -> String {
    let mut text = text
        .replace("$T", &c_type(ty, lanes))
        .replace("$I", &c_type(ty.signed(), lanes))
        .replace("$U", &c_type(ty.unsigned(), lanes))
        .replace("$BITS", &(8 * ty.size()).to_string());
    for (placeholder, operand) in PLACEHOLDERS.iter().zip(operands) {
        text = text.replace(placeholder, operand);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expressions_are_plain_c() {
        let text = |op: Op, ty| op.expression(ty, 2, &["x", "y", "z"][..op.arity()]);
        assert_eq!(text(Op::Add, Type::SFloat), "x + y");
        assert_eq!(text(Op::Neg, Type::Int8), "as_char2(-as_uchar2(x))");
        assert_eq!(
            text(Op::Lt, Type::DFloat),
            "convert_uchar2(x < y) & (uchar2)1"
        );
        assert_eq!(text(Op::Sin, Type::SFloat), "sin_float2(x)");
        assert_eq!(
            text(Op::Exponent, Type::DFloat),
            "(int2)(exponent_double(x.s0), exponent_double(x.s1))"
        );
    }

    #[test]
    fn no_placeholder_is_left() {
        for op in Op::all().filter(|op| *op != Op::Complex) {
            for ty in Type::all().filter(|ty| op.supports(*ty) && !ty.is_complex()) {
                let mut texts = op.definitions(ty, 4);
                texts.push(op.expression(ty, 4, &["x", "y", "z"][..op.arity()]));
                assert!(!texts.concat().contains('$'), "{texts:?}");
            }
        }
    }
}
