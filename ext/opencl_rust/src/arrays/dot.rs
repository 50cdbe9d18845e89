//! Products of vectors and matrices.

use super::axes::Reduced;
use super::classes::{class_of, refusal};
use super::object::ArrayArg;
use super::session::with_session;
use crate::convert::values::FromRuby;
use crate::ruby::error::Result;
use crate::runtime::method::Defined;
use magnus::value::ReprValue;
use magnus::{Ruby, Value};
use opencl_arrays::{Array, Kind, Operand, Session, SmallVec, Type, broadcast_shapes};

/// An operand as matrices, in a stack of any shape.
#[derive(Clone, Copy)]
struct Matrices<'a> {
    stack: &'a [usize],
    rows: usize,
    columns: usize,
}

impl<'a> Matrices<'a> {
    /// A vector counts as one row.
    fn left(shape: &'a [usize]) -> Self {
        match *shape {
            [ref stack @ .., rows, columns] => Self {
                stack,
                rows,
                columns,
            },
            [] | [_] => Self {
                stack: &[],
                rows: 1,
                columns: shape.iter().product(),
            },
        }
    }

    /// A vector counts as one column.
    fn right(shape: &'a [usize]) -> Self {
        let mut matrices = Self::left(shape);
        if shape.len() < 2 {
            std::mem::swap(&mut matrices.rows, &mut matrices.columns);
        }
        matrices
    }

    fn shape(self) -> SmallVec<usize> {
        let mut shape = SmallVec::from(self.stack);
        shape.extend([self.rows, self.columns]);
        shape
    }

    /// The array's values as these matrices, broadcast to the `wanted` ones.
    fn read(
        self,
        session: &Session,
        array: &Array,
        wanted: Self,
    ) -> opencl_arrays::Result<Operand> {
        let mut operand = array.operand(session)?;
        if array.shape().len() < 2 {
            operand = session.reshape(&operand, &self.shape())?;
        }
        if (self.rows, self.columns) != (wanted.rows, wanted.columns) {
            operand = operand.broadcast(&wanted.shape())?;
        }
        Ok(operand)
    }
}

fn product(ruby: &Ruby, this: &ArrayArg, other: &Array) -> Result<Reduced> {
    let left_shape = this.array.shape();
    let right_shape = other.shape();
    let refuse = |reason: String| {
        let text = format!("dot of the shapes {left_shape:?} and {right_shape:?}: {reason}");
        Err(refusal(Kind::Shape, text))
    };
    if left_shape.contains(&0) || right_shape.contains(&0) {
        return refuse("an array is empty".into());
    }
    let left = Matrices::left(left_shape);
    let right = Matrices::right(right_shape);
    // As in Numo, a length of 1 is broadcast here too.
    if left.columns != right.rows && left.columns != 1 && right.rows != 1 {
        return refuse(format!(
            "the first has rows of length {}, and the second has columns of length {}",
            left.columns, right.rows
        ));
    }
    let Ok(mut shape) = broadcast_shapes(left.stack, right.stack) else {
        return refuse("the axes before the last two cannot be broadcast together".into());
    };
    if left_shape.len() > 1 {
        shape.push(left.rows);
    }
    if right_shape.len() > 1 {
        shape.push(right.columns);
    }
    let inner = left.columns.max(right.rows);
    with_session(ruby, |session| {
        let left = left.read(
            session,
            &this.array,
            Matrices {
                columns: inner,
                ..left
            },
        )?;
        let right = right.read(
            session,
            other,
            Matrices {
                rows: inner,
                ..right
            },
        )?;
        let product = session.product(&left, &right)?;
        if shape.is_empty() {
            return session.element(&product).map(Reduced::Number);
        }
        Array::new(session, &session.reshape(&product, &shape)?, product.ty).map(Reduced::Array)
    })
}

fn dot(ruby: &Ruby, this: ArrayArg, other: Value) -> Result<Reduced> {
    let ty = this.array.ty();
    let other = match ArrayArg::find(other)? {
        Some(other) => other,
        None => {
            let converted = class_of(ruby, ty).funcall("asarray", (other,))?;
            ArrayArg::from_ruby(converted, "the other operand")?
        }
    };
    if ty.promote(other.array.ty()) == Type::Bit {
        let text = "dot does not work on two Bit arrays; cast one to another type first";
        return Err(refusal(Kind::Type, text));
    }
    product(ruby, &this, &other.array)
}

pub fn define(ruby: &Ruby) -> Defined {
    array_methods!(ruby, class "NArray", "dot" => dot,)
}
