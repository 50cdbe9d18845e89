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

impl Scalar {
    /// The type of that name, in any driver's spelling.
    pub fn named(name: &str) -> Option<Self> {
        let size = |name| {
            ["char", "short", "int", "long"]
                .iter()
                .position(|known| *known == name)
                .map(|at| 1 << at)
        };
        match name {
            "half" => Some(Self::Half),
            "float" => Some(Self::Float),
            "double" => Some(Self::Double),
            _ => match name
                .strip_prefix("unsigned ")
                .or_else(|| name.strip_prefix('u'))
            {
                Some(base) => size(base).map(Self::Unsigned),
                None => size(name.trim_start_matches("signed ")).map(Self::Signed),
            },
        }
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
}

impl Param {
    pub(super) fn of(kernel: &RawHandle, index: u32) -> Self {
        let query = Query::Arg(index);
        let describe = || -> Result<Self> {
            let type_name = kernel.info_text(query, cl::KERNEL_ARG_TYPE_NAME)?;
            let space: u32 = kernel.info_number(query, cl::KERNEL_ARG_ADDRESS_QUALIFIER)?;
            let access: u32 = kernel.info_number(query, cl::KERNEL_ARG_ACCESS_QUALIFIER)?;
            let qualifiers: u64 = kernel.info_number(query, cl::KERNEL_ARG_TYPE_QUALIFIER)?;
            let kind = match type_name.as_str() {
                _ if space == cl::KERNEL_ARG_ADDRESS_LOCAL => ParamKind::Local,
                _ if qualifiers & u64::from(cl::KERNEL_ARG_TYPE_PIPE) != 0 => ParamKind::Pipe,
                name if name.ends_with('*') => ParamKind::Pointer,
                "sampler_t" => ParamKind::Sampler,
                "queue_t" => ParamKind::Queue,
                _ if space == cl::KERNEL_ARG_ADDRESS_PRIVATE && !type_name.starts_with("image") => {
                    Scalar::named(&type_name).map_or(ParamKind::Value, ParamKind::Scalar)
                }
                _ if access == cl::KERNEL_ARG_ACCESS_NONE
                    && space == cl::KERNEL_ARG_ADDRESS_PRIVATE =>
                {
                    ParamKind::Value
                }
                _ if access == cl::KERNEL_ARG_ACCESS_NONE => ParamKind::Pointer,
                _ => ParamKind::Image,
            };
            Ok(Self {
                kind,
                element: Scalar::named(type_name.trim_end_matches(char::is_numeric)),
                type_name,
            })
        };
        describe().unwrap_or(Self {
            kind: ParamKind::Unknown,
            type_name: String::new(),
            element: None,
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
