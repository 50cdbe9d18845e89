//! `[]`, `[]=`, `slice` and `at`.

use super::classes::{call_internal, refusal};
use super::creation::copy;
use super::numbers::plain_element;
use super::object::{ArrayArg, RubyArray, check_frozen};
use super::ranges::Run;
use super::selectors::{Selector, Word};
use super::session::with_session;
use super::storing::store;
use crate::convert::values::{FromRuby, ToRuby};
use crate::ruby::error::{Error, Result};
use crate::runtime::method::{Defined, Variadic};
use magnus::value::ReprValue;
use magnus::{Fixnum, Ruby, Value};
use opencl_arrays::{Array, Index, Kind, Operand, Part, Session, SmallVec, Type};

#[inline]
fn check_not_empty(array: &Array) -> Result<()> {
    if array.shape().contains(&0) {
        return Err(refusal(Kind::Shape, "cannot index an empty array"));
    }
    Ok(())
}

#[cold]
fn wrong_count(given: usize, ndim: usize) -> Error {
    let text = format!("{given} indexes for {ndim} dimensions: give one for each, or one in all");
    refusal(Kind::Index, text)
}

/// Numo raises an IndexError for an element, and a RangeError for a view.
#[inline]
fn position(index: i64, length: usize, kind: Kind) -> Result<usize> {
    let from_start = index + if index < 0 { length as i64 } else { 0 };
    if !(0..length as i64).contains(&from_start) {
        let text = format!("index {index} is out of range for size {length}");
        return Err(refusal(kind, text));
    }
    Ok(from_start as usize)
}

/// Fills `coordinates` from one index for each axis, or from one flat index. They are not returned, since that copy
/// slows down loops over elements.
#[inline(always)]
fn fill_coordinates(
    shape: &[usize],
    mut numbers: impl ExactSizeIterator<Item = i64>,
    coordinates: &mut SmallVec<usize>,
) -> Result<()> {
    let count = numbers.len();
    if count == shape.len() {
        for (number, length) in numbers.zip(shape) {
            coordinates.push(position(number, *length, Kind::Index)?);
        }
    } else if count == 1
        && let Some(flat) = numbers.next()
    {
        let mut rest = position(flat, shape.iter().product(), Kind::Index)?;
        for length in shape.iter().rev() {
            coordinates.push(rest % length);
            rest /= length;
        }
        coordinates.reverse();
    } else {
        return Err(wrong_count(count, shape.len()));
    }
    Ok(())
}

/// The number of each item, if all have one. Asking twice is quicker than collecting them.
#[inline(always)]
fn all_numbers<T>(
    items: &[T],
    number: impl Fn(&T) -> Option<i64>,
) -> Option<impl ExactSizeIterator<Item = i64>> {
    let has_all = items.iter().all(|item| number(item).is_some());
    has_all.then(|| {
        items
            .iter()
            .map(move |item| number(item).unwrap_or_default())
    })
}

/// Loops over elements give only Integers, so those are read without a [`Selector`].
#[inline(always)]
fn fixnum(index: &Value) -> Option<i64> {
    Fixnum::from_value(*index).map(Fixnum::to_i64)
}

/// An array of positions or of bits, as the engine takes it.
fn array_index(session: &Session, index: &Array) -> opencl_arrays::Result<Index> {
    let operand = index.operand(session)?;
    if index.ty().is_complex() {
        return Err(refusal(Kind::Index, "a complex array is not an index").into());
    }
    if index.ty().is_float() {
        return session.cast(&operand, Type::Int64).map(Index::Array);
    }
    Ok(Index::Array(operand))
}

fn check_one_dimension(index: &Array) -> Result<()> {
    let ndim = index.shape().len();
    if ndim != 1 {
        let text = format!("an index for one axis must have 1 dimension, not {ndim}");
        return Err(refusal(Kind::Index, text));
    }
    Ok(())
}

fn check_axis_index(index: &Array, length: usize) -> Result<()> {
    check_one_dimension(index)?;
    let count = index.shape()[0];
    if index.ty() == Type::Bit && count != length {
        let text = format!("{count} bits for an axis of {length}");
        return Err(refusal(Kind::Index, text));
    }
    Ok(())
}

/// The number of axes that [`Word::Rest`] stands for.
fn rest_count(selectors: &[Selector], ndim: usize) -> Result<usize> {
    let is_rest = |selector: &&Selector| matches!(selector, Selector::Word(Word::Rest));
    let rests = selectors.iter().filter(is_rest).count();
    if rests > 1 {
        let text = "only one index may stand for the rest of the axes";
        return Err(refusal(Kind::Index, text));
    }
    let given = selectors.iter().filter(|it| it.takes_axis()).count();
    if given > ndim || (given < ndim && rests == 0) {
        return Err(wrong_count(given, ndim));
    }
    Ok(ndim - given)
}

struct Selection {
    view: Array,
    marked_axes: u64,
}

/// What a number does to its axis.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Numbers {
    DropAxis,
    KeepAxis,
}

/// Applies each selector to its own axis.
fn select_axes(
    session: &Session,
    array: &Array,
    selectors: SmallVec<Selector>,
    numbers: Numbers,
) -> Result<Selection> {
    let rest_count = rest_count(&selectors, array.shape().len())?;
    let mut lengths = array.shape().iter().copied();
    let mut next_length = || lengths.next().expect("the axes were counted");
    let mut parts = SmallVec::<Part>::new();
    // A list is applied after the slice, which keeps its axis whole.
    let mut lists = Vec::new();
    let mut marked_axes = 0;
    let mut dropped_axes = 0;
    for selector in selectors {
        let axis = parts.len() - dropped_axes;
        match selector {
            Selector::At(index) => {
                let position = position(index, next_length(), Kind::Range)?;
                if numbers == Numbers::KeepAxis {
                    parts.push(Run::single(position).into());
                } else {
                    parts.push(Part::At(position));
                    dropped_axes += 1;
                }
            }
            Selector::Range(range) => parts.push(range.on_axis(next_length())?.into()),
            Selector::Integers(integers) => {
                parts.push(Run::whole(next_length()).into());
                lists.push((axis, Index::Integers(integers)));
            }
            Selector::Array(index) => {
                let length = next_length();
                check_axis_index(&index, length)?;
                parts.push(Run::whole(length).into());
                lists.push((axis, array_index(session, &index)?));
            }
            Selector::Word(Word::Whole) => parts.push(Run::whole(next_length()).into()),
            Selector::Word(Word::Marked) => {
                parts.push(Run::whole(next_length()).into());
                marked_axes |= 1_u64.unbounded_shl(axis as u32);
            }
            Selector::Word(Word::Reverse) => parts.push(Run::reversed(next_length()).into()),
            Selector::Word(Word::New) => parts.push(Part::New),
            Selector::Word(Word::Rest) => {
                for _ in 0..rest_count {
                    parts.push(Run::whole(next_length()).into());
                }
            }
        }
    }
    let mut view = array.slice(&parts)?;
    for list in lists {
        view = view.index(session, vec![list])?;
    }
    Ok(Selection { view, marked_axes })
}

/// Whether the selectors are one that counts through all elements.
fn is_flat(selectors: &[Selector]) -> bool {
    matches!(selectors, [only] if only.takes_axis())
}

/// A flat index that is an array: a mask of the array's shape, or positions, which give the result their own.
fn select_by_array(session: &Session, array: &Array, index: &Array) -> Result<Array> {
    let is_mask = index.ty() == Type::Bit;
    if is_mask && index.shape() != array.shape() {
        let text = format!(
            "a mask of shape {:?} for an array of shape {:?}",
            index.shape(),
            array.shape()
        );
        return Err(refusal(Kind::Shape, text));
    }
    let flat = array.reshape(session, &[array.shape().iter().product()])?;
    let view = flat.index(session, vec![(0, array_index(session, index)?)])?;
    if is_mask || index.shape().len() == 1 {
        return Ok(view);
    }
    Ok(view.reshape(session, index.shape())?)
}

fn select(
    session: &Session,
    array: &Array,
    selectors: SmallVec<Selector>,
    numbers: Numbers,
) -> Result<Selection> {
    if let [Selector::Array(index)] = &*selectors {
        return Ok(Selection {
            view: select_by_array(session, array, index)?,
            marked_axes: 0,
        });
    }
    if is_flat(&selectors) && array.shape().len() != 1 {
        let flat = array.reshape(session, &[array.shape().iter().product()])?;
        return select_axes(session, &flat, selectors, numbers);
    }
    select_axes(session, array, selectors, numbers)
}

fn view(
    ruby: &Ruby,
    this: &ArrayArg,
    selectors: SmallVec<Selector>,
    numbers: Numbers,
) -> Result<Value> {
    let Selection { view, marked_axes } = with_session(ruby, |session| {
        Ok(select(session, &this.array, selectors, numbers)?)
    })?;
    let view = this.view(ruby, view)?;
    if marked_axes != 0 {
        RubyArray::change_flags(view, |flags| flags.marked_axes = marked_axes)?;
    }
    Ok(view)
}

#[inline(always)]
fn get_element(
    ruby: &Ruby,
    array: &Array,
    numbers: impl ExactSizeIterator<Item = i64>,
) -> Result<Value> {
    let mut coordinates = SmallVec::new();
    fill_coordinates(array.shape(), numbers, &mut coordinates)?;
    let number = with_session(ruby, |session| array.get(session, &coordinates))?;
    Ok(number.to_ruby(ruby))
}

fn get(ruby: &Ruby, this: Value, indexes: &[Value]) -> Result<Value> {
    let this = ArrayArg::from_ruby(this, "the receiver")?;
    check_not_empty(&this.array)?;
    if let Some(numbers) = all_numbers(indexes, fixnum) {
        return get_element(ruby, &this.array, numbers);
    }
    let selectors = Selector::parse_all(ruby, &this, indexes)?;
    if let Some(numbers) = all_numbers(&selectors, Selector::number) {
        return get_element(ruby, &this.array, numbers);
    }
    // Numo gives a copy for a flat index of several dimensions.
    let gives_copy = matches!(&*selectors, [Selector::Array(index)]
        if index.ty() != Type::Bit && index.shape().len() > 1);
    let view = view(ruby, &this, selectors, Numbers::DropAxis)?;
    if gives_copy {
        return copy(ruby, ArrayArg::from_ruby(view, "a view")?);
    }
    Ok(view)
}

fn set_element(
    ruby: &Ruby,
    this: &ArrayArg,
    numbers: impl ExactSizeIterator<Item = i64>,
    value: Value,
) -> Result<()> {
    let mut coordinates = SmallVec::new();
    fill_coordinates(this.array.shape(), numbers, &mut coordinates)?;
    if let Some(number) = plain_element(ruby, value, this.array.ty())? {
        return with_session(ruby, |session| {
            this.array.set(session, &coordinates, number)
        });
    }
    let source = call_internal(ruby, "Operands", "single", (this.value, value))?;
    let parts: SmallVec<_> = coordinates.iter().copied().map(Part::At).collect();
    let target = this.view(ruby, this.array.slice(&parts)?)?;
    store(ruby, ArrayArg::from_ruby(target, "a view")?, source)?;
    Ok(())
}

fn set_selected(ruby: &Ruby, this: ArrayArg, indexes: &[Value], value: Value) -> Result<()> {
    check_not_empty(&this.array)?;
    if let Some(numbers) = all_numbers(indexes, fixnum) {
        return set_element(ruby, &this, numbers, value);
    }
    let selectors = Selector::parse_all(ruby, &this, indexes)?;
    if let Some(numbers) = all_numbers(&selectors, Selector::number) {
        return set_element(ruby, &this, numbers, value);
    }
    // One number under a mask needs no positions, and so no wait.
    if let [Selector::Array(mask)] = &*selectors
        && mask.ty() == Type::Bit
        && mask.shape() == this.array.shape()
        && let Some(number) = plain_element(ruby, value, this.array.ty())?
    {
        return with_session(ruby, |session| {
            this.array.store_where(session, mask, number)
        });
    }
    let target = view(ruby, &this, selectors, Numbers::DropAxis)?;
    store(ruby, ArrayArg::from_ruby(target, "a view")?, value)?;
    Ok(())
}

fn set(ruby: &Ruby, this: Value, args: &[Value]) -> Result<Value> {
    let Some((value, indexes)) = args.split_last() else {
        let text = "wrong number of arguments (given 0, expected 1+)";
        return Err(refusal(Kind::Argument, text));
    };
    check_frozen(this)?;
    let this = ArrayArg::from_ruby(this, "the receiver")?;
    if indexes.is_empty() {
        store(ruby, this, *value)?;
    } else {
        set_selected(ruby, this, indexes, *value)?;
    }
    Ok(*value)
}

fn slice(ruby: &Ruby, this: Value, indexes: &[Value]) -> Result<Value> {
    if indexes.is_empty() {
        return Ok(this.funcall("dup", ())?);
    }
    let this = ArrayArg::from_ruby(this, "the receiver")?;
    check_not_empty(&this.array)?;
    let selectors = Selector::parse_all(ruby, &this, indexes)?;
    view(ruby, &this, selectors, Numbers::KeepAxis)
}

/// One of the lists of `at`, and its size.
fn coordinate_list(session: &Session, list: Selector, length: usize) -> Result<(Index, usize)> {
    match list {
        Selector::Integers(integers) => {
            let size = integers.len();
            Ok((Index::Integers(integers), size))
        }
        Selector::Range(range) => {
            let all = Operand::positions(Type::index_for(length), &[length]);
            let positions = all.slice(&[range.on_axis(length)?.into()])?;
            let size = positions.size();
            Ok((Index::Array(positions), size))
        }
        Selector::Array(index) => {
            check_one_dimension(&index)?;
            // Here, bits are the coordinates 0 and 1.
            let coordinates = if index.ty() == Type::Bit {
                Index::Array(session.cast(&index.operand(session)?, Type::Int32)?)
            } else {
                array_index(session, &index)?
            };
            Ok((coordinates, index.shape()[0]))
        }
        Selector::At(_) | Selector::Word(_) => {
            let text = "at takes an Array, a Range or an array for each axis";
            Err(refusal(Kind::Index, text))
        }
    }
}

fn at(ruby: &Ruby, this: Value, lists: &[Value]) -> Result<Value> {
    let this = ArrayArg::from_ruby(this, "the receiver")?;
    let shape = this.array.shape();
    if lists.len() != shape.len() || shape.is_empty() {
        let text = format!("{} lists for {} dimensions", lists.len(), shape.len());
        return Err(refusal(Kind::Argument, text));
    }
    let selectors = Selector::parse_all(ruby, &this, lists)?;
    let view = with_session(ruby, |session| {
        let mut indexes = Vec::new();
        let mut sizes = Vec::new();
        for (axis, list) in selectors.into_iter().enumerate() {
            let (index, size) = coordinate_list(session, list, shape[axis])?;
            indexes.push((axis, index));
            sizes.push(size);
        }
        if sizes.iter().any(|size| *size != sizes[0]) {
            let text = format!("the lists have different sizes: {sizes:?}");
            return Err(refusal(Kind::Shape, text).into());
        }
        this.array.index(session, indexes)
    })?;
    this.view(ruby, view)
}

pub fn define(ruby: &Ruby) -> Defined {
    array_methods!(ruby, class "NArray",
        "[]" => Variadic(get),
        "[]=" => Variadic(set),
        "slice" => Variadic(slice),
        "at" => Variadic(at),
    )
}
