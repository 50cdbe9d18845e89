//! What a pending node computes.

use super::{Node, Operand};
use crate::algorithms::Product;
use crate::error::{Error, Kind, Result};
use crate::ops::{Op, Reduction};
use crate::shape::{SmallVec, size_of_shape};
use crate::types::{Number, Type};
use std::hash::{Hash, Hasher};
use std::mem::discriminant;
use std::sync::Arc;

/// In the time of one element-wise step, which writes new memory, a matrix product does about this many multiplications,
/// or reads this many elements of an operand.
const MULTIPLICATIONS_PER_STEP: usize = 16;
const READS_PER_STEP: usize = 8;

#[derive(Clone)]
pub struct Expr {
    pub kind: ExprKind,
    pub operands: smallvec::SmallVec<[Operand; 2]>,
}

#[derive(Clone, PartialEq)]
pub enum ExprKind {
    /// The operands have the node's shape, and are converted to `ty`.
    Map { function: Function, ty: Type },
    /// The first `kept` axes of the operands stay. Their elements are converted to `ty`.
    Reduce {
        reducer: Reducer,
        ty: Type,
        kept: usize,
        /// Whether the program's last axis is among those reduced, so that neighbours in memory probably are.
        along_rows: bool,
    },
    /// The operands are strided views of nodes of the product's type, each with two axes of batches.
    Product(Product),
    /// Each operand fills a rectangle from its start, over what the earlier ones put there.
    Concatenate { starts: Vec<SmallVec<usize>> },
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Function {
    Op(Op),
    Custom(Arc<Custom>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Reducer {
    Builtin(Reduction),
    /// Gives the element of the second operand that lies where the first has its minimum or maximum.
    Locate(Reduction),
    Custom {
        function: Arc<Custom>,
        identity: Number,
    },
}

/// A program's own line of OpenCL C, over scalars.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Custom {
    pub line: String,
    pub parameters: Vec<(String, Type)>,
    /// The type that the line knows as `T`.
    pub ty: Type,
    pub result_type: Type,
}

impl Custom {
    pub fn check_name(name: &str) -> Result<()> {
        let is_identifier = name.starts_with(|first: char| !first.is_ascii_digit())
            && name
                .chars()
                .all(|it| it.is_ascii_alphanumeric() || it == '_');
        if is_identifier {
            return Ok(());
        }
        Err(Error::new(
            Kind::Argument,
            format!("{name:?} is not a name in OpenCL C"),
        ))
    }
}

impl Function {
    /// The type that an operand is converted to, where the others are converted to `ty`.
    pub fn operand_type(&self, index: usize, ty: Type) -> Type {
        match self {
            Self::Op(Op::Select) if index == 0 => Type::Bit,
            Self::Op(_) => ty,
            Self::Custom(custom) => custom.parameters[index].1,
        }
    }
}

impl Expr {
    pub fn map(op: Op, ty: Type, operands: impl IntoIterator<Item = Operand>) -> Self {
        let function = Function::Op(op);
        Self {
            kind: ExprKind::Map { function, ty },
            operands: operands.into_iter().collect(),
        }
    }

    /// The nodes of its operands and of their index lists.
    pub fn nodes(&self) -> impl Iterator<Item = &Arc<Node>> {
        self.operands.iter().flat_map(Operand::nodes)
    }

    /// The operand, if all it does is to pass that on, perhaps converted.
    pub fn copied_operand(&self) -> Option<&Operand> {
        let is_copy = matches!(
            self.kind,
            ExprKind::Map {
                function: Function::Op(Op::Copy),
                ..
            }
        );
        Some(&self.operands[0]).filter(|operand| is_copy && operand.view.lists.is_empty())
    }

    /// Whether it runs a program's own OpenCL C, which the host cannot.
    pub fn is_custom(&self) -> bool {
        matches!(
            self.kind,
            ExprKind::Map {
                function: Function::Custom(_),
                ..
            } | ExprKind::Reduce {
                reducer: Reducer::Custom { .. },
                ..
            }
        )
    }

    /// Whether it reads doubles or computes with them.
    pub fn needs_doubles(&self) -> bool {
        let computes = match self.kind {
            ExprKind::Map { ty, .. } | ExprKind::Reduce { ty, .. } => ty.needs_doubles(),
            ExprKind::Product(_) | ExprKind::Concatenate { .. } => false,
        };
        computes
            || self
                .operands
                .iter()
                .any(|operand| operand.ty.needs_doubles())
    }

    /// How long it takes the host, in element-wise steps.
    pub fn work(&self) -> usize {
        let sizes = self.operands.iter().map(Operand::size);
        match &self.kind {
            ExprKind::Map { .. } | ExprKind::Reduce { .. } => self.operands[0].size(),
            ExprKind::Concatenate { .. } => sizes.fold(0, usize::saturating_add),
            ExprKind::Product(product) => {
                let results = size_of_shape(&product.batches) * product.m * product.n;
                let multiplications = results.saturating_mul(product.k);
                let reading = sizes.max().unwrap_or(0) / READS_PER_STEP;
                results
                    .max(reading)
                    .max(multiplications / MULTIPLICATIONS_PER_STEP)
            }
        }
    }

    /// Hashes what is the same each time that a program's text runs it: the operation, but no size or number.
    pub fn hash_operation(&self, hasher: &mut impl Hasher) {
        discriminant(&self.kind).hash(hasher);
        match &self.kind {
            ExprKind::Map { function, ty } => (function, ty).hash(hasher),
            ExprKind::Reduce {
                reducer, ty, kept, ..
            } => (reducer, ty, kept).hash(hasher),
            ExprKind::Product(_) | ExprKind::Concatenate { .. } => {}
        }
        for operand in &self.operands {
            (
                operand.node().is_some(),
                operand.shape().len(),
                operand.view.lists.len(),
            )
                .hash(hasher);
        }
    }
}
