//! The same elements under another shape, or with their axes in another order.

use super::axes::axis_from_first;
use super::classes::{is_same, refusal};
use super::numbers::{describe, exact_integer, integer};
use super::object::{ArrayArg, RubyArray};
use super::ranges::Run;
use super::session::{compute, with_session};
use crate::convert::values::FromRuby;
use crate::ruby::error::{Error, Result};
use crate::runtime::method::{Defined, Variadic};
use magnus::value::ReprValue;
use magnus::{RArray, Ruby, Value};
use opencl_arrays::{Array, Kind, Part, SmallVec};
use std::sync::Arc;

fn whole_axes(array: &Array) -> SmallVec<Part> {
    let lengths = array.shape().iter();
    lengths.map(|length| Run::whole(*length).into()).collect()
}

fn view(ruby: &Ruby, this: ArrayArg) -> Result<Value> {
    this.view(ruby, this.array.slice(&whole_axes(&this.array))?)
}

fn inplace(ruby: &Ruby, this: ArrayArg) -> Result<Value> {
    let view = view(ruby, this)?;
    RubyArray::change_flags(view, |flags| flags.inplace = true)?;
    Ok(view)
}

fn expand_dims(ruby: &Ruby, this: ArrayArg, axis: Value) -> Result<Value> {
    let axis = integer(ruby, axis)?;
    let mut parts = whole_axes(&this.array);
    let ndim = parts.len() as i64;
    if !(-ndim - 1..=ndim).contains(&axis) {
        let text = format!("an array with {ndim} dimensions has no place {axis} for a new axis");
        return Err(refusal(Kind::Dimension, text));
    }
    parts.insert(axis.rem_euclid(ndim + 1) as usize, Part::New);
    this.view(ruby, this.array.slice(&parts)?)
}

fn reshaped_view(ruby: &Ruby, this: &ArrayArg, shape: &[usize]) -> Result<Array> {
    with_session(ruby, |session| this.array.reshape(session, shape))
}

fn flatten(ruby: &Ruby, this: ArrayArg) -> Result<Value> {
    let shape = this.array.shape();
    if shape.is_empty() {
        return view(ruby, this);
    }
    this.view(ruby, reshaped_view(ruby, &this, &[shape.iter().product()])?)
}

/// The arguments as a Ruby Array shows them.
#[cold]
fn describe_all(ruby: &Ruby, args: &[Value]) -> Result<String> {
    let texts = args.iter().map(|value| describe(ruby, *value));
    Ok(format!(
        "[{}]",
        texts.collect::<Result<Vec<_>>>()?.join(", ")
    ))
}

/// The shape for `reshape`, where nil or true stands for the length that remains. `None` if the size does not fit it.
fn completed_shape(ruby: &Ruby, size: usize, args: &[Value]) -> Result<Option<SmallVec<usize>>> {
    let mut shape = SmallVec::new();
    let mut open_axis = None;
    let mut known_size = 1_usize;
    for value in args {
        let is_open = value.is_nil() || is_same(*value, ruby.qtrue());
        if is_open && open_axis.is_none() {
            open_axis = Some(shape.len());
            shape.push(1);
            continue;
        }
        match exact_integer(ruby, *value)? {
            Some(length @ 1..) => {
                known_size = known_size.saturating_mul(length as usize);
                shape.push(length as usize);
            }
            Some(-1) => {
                let text = format!(
                    "{} is NumPy's spelling; write nil in place of -1, as in reshape(nil, 2)",
                    describe_all(ruby, args)?
                );
                return Err(refusal(Kind::Argument, text));
            }
            _ => return Ok(None),
        }
    }
    let fits = match open_axis {
        Some(axis) => {
            shape[axis] = size / known_size;
            size.is_multiple_of(known_size)
        }
        None => known_size == size && !shape.is_empty(),
    };
    Ok(fits.then_some(shape))
}

fn new_shape(ruby: &Ruby, this: &ArrayArg, args: &[Value]) -> Result<SmallVec<usize>> {
    let size = this.array.shape().iter().product();
    if size == 0 {
        return Err(refusal(Kind::Runtime, "cannot reshape an empty array"));
    }
    match completed_shape(ruby, size, args)? {
        Some(shape) => Ok(shape),
        None => {
            let text = format!(
                "cannot give {size} elements the shape {}",
                describe_all(ruby, args)?
            );
            Err(refusal(Kind::Argument, text))
        }
    }
}

fn reshape(ruby: &Ruby, this: Value, args: &[Value]) -> Result<Value> {
    let this = ArrayArg::from_ruby(this, "the receiver")?;
    let shape = new_shape(ruby, &this, args)?;
    let copy = with_session(ruby, |session| {
        let reshaped = session.reshape(&this.array.operand(session)?, &shape)?;
        Array::new(session, &reshaped, reshaped.ty)
    })?;
    Ok(RubyArray::create(
        this.class(ruby)?,
        copy,
        this.inherited_flags(),
    ))
}

fn reshape_in_place(ruby: &Ruby, this: Value, args: &[Value]) -> Result<Value> {
    let this = ArrayArg::from_ruby(this, "the receiver")?;
    if !this.array.is_contiguous() {
        let text = "cannot change the shape of a view that is not contiguous; use reshape";
        return Err(Error::new(ruby.exception_standard_error(), text));
    }
    let shape = new_shape(ruby, &this, args)?;
    RubyArray::replace(this.value, Arc::new(reshaped_view(ruby, &this, &shape)?))?;
    Ok(this.value)
}

/// The order of all axes, from that of the first ones or, if negative, of the last. `None` if it is neither.
fn axis_order(ruby: &Ruby, ndim: usize, args: &[Value]) -> Result<Option<SmallVec<usize>>> {
    if args.len() > ndim || ndim < 2 {
        return Ok(None);
    }
    let mut given = SmallVec::new();
    for value in args {
        let Some(axis) = exact_integer(ruby, *value)? else {
            return Ok(None);
        };
        given.push(axis);
    }
    let count = given.len();
    let are_first = (0..count as i64).all(|axis| given.contains(&axis));
    let are_last = (-(count as i64)..0).all(|axis| given.contains(&axis));
    let moved = given
        .iter()
        .map(|axis| axis.rem_euclid(ndim as i64) as usize);
    Ok(if are_first {
        Some(moved.chain(count..ndim).collect())
    } else if are_last {
        Some((0..ndim - count).chain(moved).collect())
    } else {
        None
    })
}

fn transpose(ruby: &Ruby, this: Value, args: &[Value]) -> Result<Value> {
    let this = ArrayArg::from_ruby(this, "the receiver")?;
    let ndim = this.array.shape().len();
    let order = if args.is_empty() {
        Some((0..ndim).rev().collect())
    } else {
        axis_order(ruby, ndim, args)?
    };
    let Some(order) = order else {
        let given = describe_all(ruby, args)?;
        let text =
            format!("{given} is not an order of the axes of an array with {ndim} dimensions");
        return Err(refusal(Kind::Argument, text));
    };
    this.view(ruby, this.array.transpose(&order)?)
}

/// Unlike a view, it may be a copy, which costs less than a list of positions.
fn reshape_copy(ruby: &Ruby, this: ArrayArg, shape: Vec<usize>) -> Result<Value> {
    compute(ruby, &this, |session, operand| {
        session.reshape(&operand, &shape)
    })
}

fn swapaxes(ruby: &Ruby, this: ArrayArg, one: Value, other: Value) -> Result<Value> {
    let ndim = this.array.shape().len();
    let one = axis_from_first(integer(ruby, one)?, ndim, Kind::Dimension)?;
    let other = axis_from_first(integer(ruby, other)?, ndim, Kind::Dimension)?;
    let mut order: SmallVec<_> = (0..ndim).collect();
    order.swap(one, other);
    this.view(ruby, this.array.transpose(&order)?)
}

/// The axes of the rows and of the columns: by default, the last two.
fn matrix_axes(ruby: &Ruby, ndim: usize, axes: Option<Value>) -> Result<[usize; 2]> {
    if ndim < 2 {
        let text = format!("a diagonal needs 2 dimensions, and this array has {ndim}");
        return Err(refusal(Kind::Dimension, text));
    }
    let Some(axes) = axes else {
        return Ok([ndim - 2, ndim - 1]);
    };
    if let Some(pair) = RArray::from_value(axes)
        && pair.len() == 2
        && let Some(rows) = exact_integer(ruby, pair.entry(0)?)?
        && let Some(columns) = exact_integer(ruby, pair.entry(1)?)?
    {
        let rows = axis_from_first(rows, ndim, Kind::Argument)?;
        let columns = axis_from_first(columns, ndim, Kind::Argument)?;
        if rows != columns {
            return Ok([rows, columns]);
        }
    }
    let text = format!("{} are not two different axes", describe(ruby, axes)?);
    Err(refusal(Kind::Argument, text))
}

/// Takes the offset and the axes in either order.
fn diagonal(
    ruby: &Ruby,
    this: ArrayArg,
    mut offset: Option<Value>,
    mut axes: Option<Value>,
) -> Result<Value> {
    if offset.and_then(RArray::from_value).is_some() {
        std::mem::swap(&mut offset, &mut axes);
    }
    let offset = offset.map_or(Ok(0), |offset| integer(ruby, offset))?;
    let shape = this.array.shape();
    let axes = matrix_axes(ruby, shape.len(), axes)?;
    let [rows, columns] = axes.map(|axis| shape[axis] as i64);
    if offset <= -rows || offset >= columns {
        let text = format!("a {rows} by {columns} matrix has no diagonal {offset}");
        return Err(refusal(Kind::Argument, text));
    }
    this.view(ruby, this.array.diagonal(offset as isize, axes)?)
}

pub fn define(ruby: &Ruby) -> Defined {
    array_methods!(ruby, class "NArray",
        "view" => view,
        "inplace" => inplace,
        "expand_dims" => expand_dims,
        "flatten" => flatten,
        "reshape" => Variadic(reshape),
        "reshape!" => Variadic(reshape_in_place),
        "transpose" => Variadic(transpose),
        "swapaxes" => swapaxes,
        "diagonal" => diagonal,
    )?;
    functions!(ruby,
        "transpose" => |ruby: &Ruby, this: ArrayArg, order: Vec<usize>| this.view(ruby, this.array.transpose(&order)?),
        "reshape" => |ruby: &Ruby, this: ArrayArg, shape: Vec<usize>| this.view(ruby, reshaped_view(ruby, &this, &shape)?),
        "reshape_copy" => reshape_copy,
    )
}
