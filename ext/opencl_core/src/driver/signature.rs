//! The parameters of a kernel, as the driver describes them.

use super::handle::RawHandle;
use super::query::Query;
use crate::error::Result;
use crate::generated as cl;

/// The scalar types of OpenCL C, integers by their size in bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    Signed(usize),
    Unsigned(usize),
    Half,
    Float,
    Double,
}

fn integer_size(name: &str) -> Option<usize> {
    match name {
        "char" => Some(1),
        "short" => Some(2),
        "int" => Some(4),
        "long" => Some(8),
        _ => None,
    }
}

impl Scalar {
    /// The type of that name, in any driver's spelling.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "half" => return Some(Self::Half),
            "float" => return Some(Self::Float),
            "double" => return Some(Self::Double),
            _ => {}
        }
        if let Some(base) = name.strip_prefix("unsigned ").or(name.strip_prefix('u')) {
            return integer_size(base).map(Self::Unsigned);
        }
        integer_size(name.trim_start_matches("signed ")).map(Self::Signed)
    }

    /// The type of the components of a scalar or vector type of that name, and their number.
    pub fn of_vector(name: &str) -> Option<(Self, usize)> {
        let stem = name.trim_end_matches(char::is_numeric);
        Some((Self::named(stem)?, name[stem.len()..].parse().unwrap_or(1)))
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Signed(_) | Self::Unsigned(_))
    }

    pub fn size(self) -> usize {
        match self {
            Self::Signed(size) | Self::Unsigned(size) => size,
            Self::Half => 2,
            Self::Float => 4,
            Self::Double => 8,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ParamKind {
    Pointer,
    Local,
    Image,
    Pipe,
    Sampler,
    Queue,
    Scalar(Scalar),
    /// A vector, a struct or a typedef.
    Value,
    /// The driver withholds the signature.
    Unknown,
}

impl ParamKind {
    pub fn is_by_value(self) -> bool {
        matches!(self, Self::Scalar(_) | Self::Value)
    }
}

#[derive(Clone)]
pub struct Param {
    pub kind: ParamKind,
    pub type_name: String,
    /// The type of a scalar, or of a vector's components.
    pub element: Option<Scalar>,
    /// Whether it points to memory that the kernel may only read.
    pub is_const: bool,
}

impl Param {
    pub(super) fn of(kernel: &RawHandle, index: u32) -> Self {
        Self::query(kernel, index).unwrap_or(Self {
            kind: ParamKind::Unknown,
            type_name: String::new(),
            element: None,
            is_const: false,
        })
    }

    fn query(kernel: &RawHandle, index: u32) -> Result<Self> {
        let query = Query::Arg(index);
        let type_name = kernel.info_text(query, cl::KERNEL_ARG_TYPE_NAME)?;
        let space: u32 = kernel.info_number(query, cl::KERNEL_ARG_ADDRESS_QUALIFIER)?;
        let access: u32 = kernel.info_number(query, cl::KERNEL_ARG_ACCESS_QUALIFIER)?;
        let qualifiers: u64 = kernel.info_number(query, cl::KERNEL_ARG_TYPE_QUALIFIER)?;
        let is_private = space == cl::KERNEL_ARG_ADDRESS_PRIVATE;
        let kind = if space == cl::KERNEL_ARG_ADDRESS_LOCAL {
            ParamKind::Local
        } else if qualifiers & u64::from(cl::KERNEL_ARG_TYPE_PIPE) != 0 {
            ParamKind::Pipe
        } else if type_name.ends_with('*') {
            ParamKind::Pointer
        } else if type_name == "sampler_t" {
            ParamKind::Sampler
        } else if type_name == "queue_t" {
            ParamKind::Queue
        } else if is_private && !type_name.starts_with("image") {
            Scalar::named(&type_name).map_or(ParamKind::Value, ParamKind::Scalar)
        } else if access != cl::KERNEL_ARG_ACCESS_NONE {
            ParamKind::Image
        } else if is_private {
            ParamKind::Value
        } else {
            ParamKind::Pointer
        };
        let element = Scalar::named(type_name.trim_end_matches(char::is_numeric));
        let is_const = space == cl::KERNEL_ARG_ADDRESS_CONSTANT
            || qualifiers & u64::from(cl::KERNEL_ARG_TYPE_CONST) != 0;
        Ok(Self {
            kind,
            type_name,
            element,
            is_const,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn type_names_are_read_in_each_drivers_spelling() {
        assert_eq!(Scalar::named("uint"), Some(Scalar::Unsigned(4)));
        assert_eq!(Scalar::named("unsigned long"), Some(Scalar::Unsigned(8)));
        assert_eq!(Scalar::named("signed char"), Some(Scalar::Signed(1)));
        assert_eq!(Scalar::named("int4"), None);
        assert_eq!(Scalar::named("unit"), None);
    }
}
