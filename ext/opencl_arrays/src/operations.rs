//! The element-wise operations.
//!
//! Each is an OpenCL C expression in the vectors `a`, `b` and `c`, all of one type. In it `$T` is that type, `$U` the
//! unsigned one of the same size, and `$BITS` the size of an element.

use crate::error::{Error, Kind, Result};
use crate::types::Type;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

#[derive(Clone, Copy)]
pub enum Code<'a> {
    Vectors(&'a str),
    /// Computed on unsigned vectors, since signed overflow is undefined.
    Wrapping(&'a str),
    /// Computed on scalars, one lane at a time. It may use the `int` variable `e`.
    Scalars(&'a str),
}

use Code::{Scalars, Vectors, Wrapping};

pub struct Operation {
    pub name: &'static str,
    pub arity: usize,
    /// The type of the result, unless it is that of the operands.
    pub gives: Option<Type>,
    /// Whether integer operands become DFloat, as in `NMath`.
    pub is_math: bool,
    /// Whether an integer zero as the last operand raises.
    pub divides: bool,
    float: Option<Code<'static>>,
    signed: Option<Code<'static>>,
    unsigned: Option<Code<'static>>,
    bit: Option<Code<'static>>,
}

const fn op(name: &'static str, arity: usize) -> Operation {
    let (float, signed, unsigned, bit) = (None, None, None, None);
    Operation {
        name,
        arity,
        gives: None,
        is_math: false,
        divides: false,
        float,
        signed,
        unsigned,
        bit,
    }
}

/// An operation that gives a Bit, from a comparison of vectors.
const fn test(name: &'static str, arity: usize) -> Operation {
    op(name, arity).giving(Type::Bit)
}

const fn math(name: &'static str, arity: usize, code: Code<'static>) -> Operation {
    Operation {
        is_math: true,
        float: Some(code),
        ..op(name, arity)
    }
}

macro_rules! math {
    ($name:ident) => {
        math(
            stringify!($name),
            1,
            Vectors(concat!(stringify!($name), "(a)")),
        )
    };
}

impl Operation {
    pub fn named(name: &str) -> Result<&'static Self> {
        let found = OPERATIONS.iter().find(|operation| operation.name == name);
        found.ok_or_else(|| Error::new(Kind::Argument, format!("there is no operation {name}")))
    }

    const fn giving(self, ty: Type) -> Self {
        Self {
            gives: Some(ty),
            ..self
        }
    }

    const fn float(self, code: &'static str) -> Self {
        Self {
            float: Some(Vectors(code)),
            ..self
        }
    }

    const fn integer(self, code: Code<'static>) -> Self {
        Self {
            signed: Some(code),
            unsigned: Some(code),
            ..self
        }
    }

    const fn signed(self, code: &'static str) -> Self {
        Self {
            signed: Some(Vectors(code)),
            ..self
        }
    }

    const fn bit(self, code: &'static str) -> Self {
        Self {
            bit: Some(Vectors(code)),
            ..self
        }
    }

    const fn scalars(self, code: &'static str) -> Self {
        Self {
            float: Some(Scalars(code)),
            ..self.integer(Scalars(code))
        }
    }

    const fn arithmetic(self, code: &'static str) -> Self {
        self.float(code).integer(Wrapping(code))
    }

    const fn logic(self, code: &'static str) -> Self {
        self.integer(Vectors(code)).bit(code)
    }

    const fn any(self, code: &'static str) -> Self {
        self.logic(code).float(code)
    }

    /// The code must not trap even on a zero, which is refused at the call, nor on the least integer over -1.
    const fn division(self, code: &'static str) -> Self {
        Self {
            divides: true,
            ..self.integer(Vectors(code))
        }
    }
}

#[rustfmt::skip]
static OPERATIONS: &[Operation] = &[
    op("copy", 1).any("a"),
    op("+", 2).arithmetic("a + b"),
    op("-", 2).arithmetic("a - b"),
    op("*", 2).arithmetic("a * b"),
    op("/", 2).float("a / b").division("a / max(b, ($T)1)")
        .signed("b == ($T)-1 ? as_$T(-as_$U(a)) : a / (b == ($T)0 || b == ($T)-1 ? ($T)1 : b)"),
    op("%", 2).float("fmod(a, b)").division("a % max(b, ($T)1)")
        .signed("a % (b == ($T)0 || b == ($T)-1 ? ($T)1 : b)"),
    op("reciprocal", 1).float("($T)1 / a").division("a == ($T)1 ? a : ($T)0").signed("abs(a) == ($U)1 ? a : ($T)0"),
    op("**", 2).float("pow(a, b)").integer(Scalars("b < 0 ? 0 : integer_power(a, b)")),
    op("-@", 1).arithmetic("-a"),
    op("square", 1).arithmetic("a * a"),
    op("abs", 1).float("fabs(a)").integer(Vectors("as_$T(abs(a))")),
    op("sign", 1).float("a > ($T)0 ? ($T)1 : a < ($T)0 ? ($T)-1 : a + ($T)0")
        .integer(Vectors("min(a, ($T)1)")).signed("clamp(a, ($T)-1, ($T)1)"),

    op("&", 2).logic("a & b"),
    op("|", 2).logic("a | b"),
    op("^", 2).logic("a ^ b"),
    op("~", 1).logic("~a").bit("a ^ ($T)1"),
    op("<<", 2).integer(Wrapping("b < ($U)$BITS ? a << b : ($U)0")),
    op(">>", 2).integer(Vectors("b < ($T)$BITS ? a >> b : ($T)0")).signed("a >> min(as_$U(b), ($U)($BITS - 1))"),
    op("swap_byte", 1).bit("a").scalars("as_$T(($U)(swap_bytes(as_$U(a)) >> (64 - $BITS)))"),

    test("eq", 2).any("a == b"),
    test("ne", 2).any("a != b"),
    test("gt", 2).any("a > b"),
    test("ge", 2).any("a >= b"),
    test("lt", 2).any("a < b"),
    test("le", 2).any("a <= b"),
    test("nearly_eq", 2).logic("a == b")
        .float("fabs(a - b) <= (fabs(a) + fabs(b)) * ($T)($BITS == 32 ? 0x1p-22f : 0x1p-51f)"),
    test("signbit", 1).float("as_$U(a) >> ($BITS - 1) != ($U)0"),
    test("isnan", 1).float("a != a"),
    test("isinf", 1).float("fabs(a) == ($T)INFINITY"),
    test("isposinf", 1).float("a == ($T)INFINITY"),
    test("isneginf", 1).float("a == ($T)-INFINITY"),
    test("isfinite", 1).float("fabs(a) < ($T)INFINITY"),

    op("select", 3).any("a != ($T)0 ? b : c"),
    op("maximum", 2).logic("max(a, b)").float("a >= b || b != b ? a : b"),
    op("minimum", 2).logic("min(a, b)").float("a <= b || b != b ? a : b"),
    op("maximum_nan", 2).logic("max(a, b)").float("a >= b || a != a ? a : b"),
    op("minimum_nan", 2).logic("min(a, b)").float("a <= b || a != a ? a : b"),

    op("floor", 1).logic("a").float("floor(a)"),
    op("ceil", 1).logic("a").float("ceil(a)"),
    op("round", 1).logic("a").float("round(a)"),
    op("rint", 1).logic("a").float("rint(a)"),
    op("trunc", 1).logic("a").float("trunc(a)"),
    op("fraction", 1).float("copysign(fabs(a) == ($T)INFINITY ? ($T)0 : a - trunc(a), a)"),
    op("copysign", 2).float("copysign(a, b)"),

    math!(sqrt), math!(cbrt), math!(erf), math!(erfc),
    math!(log), math!(log2), math!(log10), math!(log1p), math!(exp), math!(exp2), math!(exp10), math!(expm1),
    math!(sin), math!(cos), math!(tan), math!(asin), math!(acos), math!(atan),
    math!(sinh), math!(cosh), math!(tanh), math!(asinh), math!(acosh), math!(atanh),
    math("sinc", 1, Vectors("a == ($T)0 ? ($T)1 : sin(a) / a")),
    math("atan2", 2, Vectors("atan2(a, b)")),
    math("hypot", 2, Vectors("hypot(a, b)")),
    math("ldexp", 2, Scalars("ldexp(a, clamp(convert_int_sat(b), -4096, 4096))")),
    math("mantissa", 1, Scalars("isfinite(a) ? frexp(a, &e) : a")),
    math("exponent", 1, Scalars("isfinite(a) ? (frexp(a, &e), e) : 0")).giving(Type::Int32),
];

/// A program's own line of OpenCL C, over scalars.
#[derive(Hash)]
pub struct Function {
    pub(crate) line: String,
    pub(crate) names: Vec<String>,
}

impl Function {
    pub fn new(line: String, names: Vec<String>) -> Result<Self> {
        let is_identifier = |name: &str| {
            name.starts_with(|first: char| !first.is_ascii_digit())
                && name
                    .chars()
                    .all(|it| it.is_ascii_alphanumeric() || it == '_')
        };
        match names.iter().find(|name| !is_identifier(name)) {
            Some(name) => Err(Error::new(
                Kind::Argument,
                format!("{name:?} is not a name in OpenCL C"),
            )),
            None => Ok(Self { line, names }),
        }
    }
}

#[derive(Clone)]
pub enum Op {
    Listed(&'static Operation),
    Own(Arc<Function>),
}

impl Op {
    pub fn named(name: &str) -> Result<Self> {
        Operation::named(name).map(Self::Listed)
    }

    pub fn copy() -> Self {
        Self::Listed(&OPERATIONS[0])
    }

    pub fn is_copy(&self) -> bool {
        matches!(self, Self::Listed(operation) if std::ptr::eq(*operation, &OPERATIONS[0]))
    }

    /// `None` if the operation does not take that type.
    pub fn code(&self, ty: Type) -> Option<Code<'_>> {
        match self {
            Self::Own(function) => Some(Scalars(&function.line)),
            Self::Listed(operation) if ty == Type::Bit => operation.bit,
            Self::Listed(operation) if ty.is_float() => operation.float,
            Self::Listed(operation) if ty.is_signed() => operation.signed,
            Self::Listed(operation) => operation.unsigned,
        }
    }
}

impl Hash for Op {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Listed(operation) => operation.name.hash(state),
            Self::Own(function) => ("", function).hash(state),
        }
    }
}
