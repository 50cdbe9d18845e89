//! The element types and how they combine. Ruby reads this table.

mod element;
mod number;

pub use element::{Element, Elements};
pub use number::{Limits, Literal, Number};

pub(crate) use element::with_element;

use opencl_core::Scalar;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Type {
    /// A `uchar` for each element, so that writes through views cannot race.
    Bit,
    Int8,
    Int16,
    Int32,
    Int64,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    SFloat,
    DFloat,
    /// A real part, then an imaginary part.
    SComplex,
    DComplex,
}

use Type::{
    Bit, DComplex, DFloat, Int8, Int16, Int32, Int64, SComplex, SFloat, UInt8, UInt16, UInt32,
    UInt64,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Bit,
    Signed,
    Unsigned,
    Float,
    Complex,
}

struct Row {
    ty: Type,
    name: &'static str,
    c_name: &'static str,
    size: usize,
    kind: TypeKind,
    /// The binary digits of a magnitude that the type holds exactly.
    digits: u32,
}

/// In the order of the variants.
#[rustfmt::skip]
const TYPES: &[Row] = &[
    Row { ty: Bit,      name: "Bit",      c_name: "uchar",   size: 1,  kind: TypeKind::Bit,      digits: 1 },
    Row { ty: Int8,     name: "Int8",     c_name: "char",    size: 1,  kind: TypeKind::Signed,   digits: 7 },
    Row { ty: Int16,    name: "Int16",    c_name: "short",   size: 2,  kind: TypeKind::Signed,   digits: 15 },
    Row { ty: Int32,    name: "Int32",    c_name: "int",     size: 4,  kind: TypeKind::Signed,   digits: 31 },
    Row { ty: Int64,    name: "Int64",    c_name: "long",    size: 8,  kind: TypeKind::Signed,   digits: 63 },
    Row { ty: UInt8,    name: "UInt8",    c_name: "uchar",   size: 1,  kind: TypeKind::Unsigned, digits: 8 },
    Row { ty: UInt16,   name: "UInt16",   c_name: "ushort",  size: 2,  kind: TypeKind::Unsigned, digits: 16 },
    Row { ty: UInt32,   name: "UInt32",   c_name: "uint",    size: 4,  kind: TypeKind::Unsigned, digits: 32 },
    Row { ty: UInt64,   name: "UInt64",   c_name: "ulong",   size: 8,  kind: TypeKind::Unsigned, digits: 64 },
    Row { ty: SFloat,   name: "SFloat",   c_name: "float",   size: 4,  kind: TypeKind::Float,    digits: 24 },
    Row { ty: DFloat,   name: "DFloat",   c_name: "double",  size: 8,  kind: TypeKind::Float,    digits: 53 },
    Row { ty: SComplex, name: "SComplex", c_name: "float2",  size: 8,  kind: TypeKind::Complex,  digits: 24 },
    Row { ty: DComplex, name: "DComplex", c_name: "double2", size: 16, kind: TypeKind::Complex,  digits: 53 },
];

impl Type {
    pub const COUNT: usize = TYPES.len();

    pub fn all() -> impl Iterator<Item = Self> {
        TYPES.iter().map(|row| row.ty)
    }

    #[inline]
    fn row(self) -> &'static Row {
        &TYPES[self as usize]
    }

    /// The name of the Ruby class.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    pub fn c_name(self) -> &'static str {
        self.row().c_name
    }

    #[inline]
    pub fn kind(self) -> TypeKind {
        self.row().kind
    }

    /// In bytes.
    #[inline]
    pub fn size(self) -> usize {
        self.row().size
    }

    /// The C type of an element, or of each part of a complex one.
    pub fn scalar(self) -> Scalar {
        match self.kind() {
            TypeKind::Bit | TypeKind::Unsigned => Scalar::Unsigned(self.size()),
            TypeKind::Signed => Scalar::Signed(self.size()),
            TypeKind::Float | TypeKind::Complex if self.needs_doubles() => Scalar::Double,
            TypeKind::Float | TypeKind::Complex => Scalar::Float,
        }
    }

    /// Whether it is SFloat or DFloat.
    #[inline]
    pub fn is_float(self) -> bool {
        self.kind() == TypeKind::Float
    }

    #[inline]
    pub fn is_complex(self) -> bool {
        self.kind() == TypeKind::Complex
    }

    /// Whether it is a signed or an unsigned integer type. Bit is neither.
    #[inline]
    pub fn is_integer(self) -> bool {
        matches!(self.kind(), TypeKind::Signed | TypeKind::Unsigned)
    }

    /// Whether it is a signed integer type.
    #[inline]
    pub fn is_signed(self) -> bool {
        self.kind() == TypeKind::Signed
    }

    #[inline]
    pub fn needs_doubles(self) -> bool {
        self.real() == DFloat
    }

    /// The type of a complex type's parts. Any other type is its own.
    #[inline]
    pub fn real(self) -> Self {
        match self {
            SComplex => SFloat,
            DComplex => DFloat,
            real => real,
        }
    }

    /// The type in which Numo combines it with a Ruby Complex.
    #[inline]
    pub fn complex(self) -> Self {
        if self.real() == SFloat {
            SComplex
        } else {
            DComplex
        }
    }

    /// The signed integer type of the size of its real type, which is also that of a comparison of vectors.
    pub fn signed(self) -> Self {
        [Int8, Int16, Int32, Int64][self.real().size().ilog2() as usize]
    }

    /// The unsigned integer type of the size of its real type.
    pub fn unsigned(self) -> Self {
        [UInt8, UInt16, UInt32, UInt64][self.real().size().ilog2() as usize]
    }

    /// The type of positions among `count` elements.
    pub fn index_for(count: usize) -> Self {
        if i32::try_from(count).is_ok() {
            Int32
        } else {
            Int64
        }
    }

    /// Whether every value of `other` is exact in this type.
    pub fn holds(self, other: Self) -> bool {
        let generality = |ty: Self| match ty.kind() {
            TypeKind::Bit | TypeKind::Unsigned => 0,
            TypeKind::Signed => 1,
            TypeKind::Float => 2,
            TypeKind::Complex => 3,
        };
        generality(self) >= generality(other) && self.row().digits >= other.row().digits
    }

    /// The type in which Numo combines the two.
    pub fn promote(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            _ if self.is_complex() || other.is_complex() => {
                self.real().promote(other.real()).complex()
            }
            (DFloat, _) | (_, DFloat) => DFloat,
            (SFloat, _) | (_, SFloat) => SFloat,
            (Bit, ty) | (ty, Bit) => ty,
            (Int8, UInt16) | (UInt16, Int8) => Int32,
            (Int8, UInt32) | (UInt32, Int8) => Int64,
            _ => {
                let wider = std::cmp::max_by_key(self, other, |ty| ty.size());
                if self.is_signed() || other.is_signed() {
                    wider.signed()
                } else {
                    wider
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_in_the_order_of_the_variants() {
        for (index, ty) in Type::all().enumerate() {
            assert_eq!(ty as usize, index);
            assert_eq!(ty.name(), format!("{ty:?}"));
            assert_eq!(ty.size(), with_element!(ty, T => size_of::<T>()));
        }
    }

    #[test]
    fn complex_types_keep_the_greater_precision() {
        assert_eq!(SComplex.promote(DFloat), DComplex);
        assert_eq!(Int64.promote(SComplex), SComplex);
        assert_eq!(SFloat.promote(DComplex), DComplex);
    }

    #[test]
    fn a_type_holds_those_whose_values_are_exact_in_it() {
        let held = |ty: Type| Type::all().filter(|it| ty.holds(*it)).collect::<Vec<_>>();
        assert_eq!(held(Int16), [Bit, Int8, Int16, UInt8]);
        assert_eq!(held(UInt16), [Bit, UInt8, UInt16]);
        assert_eq!(held(SFloat), [Bit, Int8, Int16, UInt8, UInt16, SFloat]);
        assert!(DComplex.holds(UInt32));
        assert!(!DComplex.holds(Int64));
        assert!(!DFloat.holds(SComplex));
    }
}
